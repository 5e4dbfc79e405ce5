/* y = a x + y. The program and its modules share this header. */
#pragma once
#include <cubridge/function.h>

CUBRIDGE_FUNCTION(saxpy, {
    int count;
    float a;
    const float *x;
    float *y;
});
