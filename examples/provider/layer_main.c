#include "layer.h"

#include <stdio.h>

int main(void)
{
    const float weights[] = {1, -1, 2, 0, 3, 1}, x[] = {1, 2, 3, 4, 1, 0};
    float y[4];
    char blas[32] = "";
    layer_args args = {.inputs = 3, .outputs = 2, .batch = 2, .weights = weights, .x = x, .y = y};
    cubridge_report *report = cubridge_report_create();
    cubridge_context *context = NULL;
    bool ok = CUBRIDGE_OPEN(layer_kernels, NULL, &context, report) == CUBRIDGE_OK &&
              layer_blas(context, (layer_blas_args){blas, sizeof blas}, report) == CUBRIDGE_OK &&
              layer(context, args, report) == CUBRIDGE_OK;
    fputs(cubridge_report_text(report, CUBRIDGE_WARNING), stderr);
    if (*blas)
        printf("%s, with %s\n", cubridge_context_info(context)->provider, blas);
    if (ok)
        printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
    cubridge_close(context);
    cubridge_report_destroy(report);
    return !ok;
}
