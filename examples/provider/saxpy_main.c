#include "saxpy.h"

#include <stdio.h>

int main(void)
{
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    cubridge_report *report = cubridge_report_create();
    cubridge_context *context = NULL;
    bool ok = CUBRIDGE_OPEN(saxpy_kernels, NULL, &context, report) == CUBRIDGE_OK &&
              saxpy(context, (saxpy_args){3, 2, x, y}, report) == CUBRIDGE_OK;
    fputs(cubridge_report_text(report, CUBRIDGE_WARNING), stderr);
    if (ok)
        printf("%s: %g %g %g\n", cubridge_context_info(context)->provider, y[0], y[1], y[2]);
    cubridge_close(context);
    cubridge_report_destroy(report);
    return !ok;
}
