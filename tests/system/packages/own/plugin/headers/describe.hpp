#pragma once
#include <cubridge/function.h>

#include <string>

/* Gives the module's GREETING, or throws as `fault` says. */
CUBRIDGE_FUNCTION(describe, {
    std::string *text;
    int fault = 0;
});
