/* Calls cuBLASLt without linking to it, so one binary runs on CUDA 11, 12 and 13.
 * Build with: cc cublas_version.c -lcubridge */
#include <cubridge/cubridge.h>

#include <stdio.h>

int main(void)
{
    size_t (*cublasLtGetVersion)(void) = NULL;
    cubridge_symbol symbol = {"cublasLtGetVersion", &cublasLtGetVersion};
    cubridge_request request = {sizeof request, "cublasLt", .symbols = &symbol, .symbol_count = 1};

    cubridge_report *report = cubridge_report_create();
    bool ok = cubridge_load(NULL, &request, 1, report) == CUBRIDGE_OK;
    fputs(cubridge_report_text(report, CUBRIDGE_WARNING), stderr);
    if (ok) {
        const cubridge_candidate *chosen = cubridge_report_selected(report, "cublasLt");
        printf("cuBLASLt %zu, from %s (found by %s)\n", cublasLtGetVersion(), chosen->path,
               chosen->found_by);
    }
    cubridge_report_destroy(report);
    return !ok;
}
