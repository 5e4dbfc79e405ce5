/* The application that runs in each cell of the matrix. It prints what it was given, one
 * "key value" to a line, and judges nothing.
 *
 *     application load    loads cuBLAS, cuBLASLt, cuFFT and NVRTC
 *     application open    opens a provider that needs them */
#include <cubridge/cubridge.h>

#include <link.h>
#include <stdio.h>
#include <string.h>

static int (*cublasGetVersion_v2)(void *handle, int *version);
static size_t (*cublasLtGetVersion)(void);
static int (*cufftGetVersion)(int *version);
static int (*nvrtcVersion)(int *major, int *minor);

static const cubridge_symbol blas = {"cublasGetVersion_v2", &cublasGetVersion_v2};
static const cubridge_symbol blas_lt = {"cublasLtGetVersion", &cublasLtGetVersion};
static const cubridge_symbol fft = {"cufftGetVersion", &cufftGetVersion};
static const cubridge_symbol rtc = {"nvrtcVersion", &nvrtcVersion};

static const cubridge_request requests[] = {
    {sizeof *requests, "cublas", .symbols = &blas, .symbol_count = 1},
    {sizeof *requests, "cublasLt", .symbols = &blas_lt, .symbol_count = 1},
    {sizeof *requests, "cufft", .symbols = &fft, .symbol_count = 1},
    {sizeof *requests, "nvrtc", .symbols = &rtc, .symbol_count = 1},
};

enum { REQUEST_COUNT = sizeof requests / sizeof *requests };

/* These are not the calls with which the loader verifies, but for NVRTC, which has no other. */
static void print_versions(void)
{
    int packed = 0;
    int minor = 0;
    if (cublasGetVersion_v2(NULL, &packed) == 0)
        printf("version cublas %d.%d.%d\n", packed / 10000, packed / 100 % 100, packed % 100);
    packed = (int)cublasLtGetVersion();
    printf("version cublasLt %d.%d.%d\n", packed / 10000, packed / 100 % 100, packed % 100);
    if (cufftGetVersion(&packed) == 0)
        printf("version cufft %d.%d.%d\n", packed / 1000, packed / 100 % 10, packed % 100);
    if (nvrtcVersion(&packed, &minor) == 0)
        printf("version nvrtc %d.%d\n", packed, minor);
}

static int print_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    printf("loaded %s\n", object->dlpi_name);
    return 0;
}

static void print_diagnostics(cubridge_report *report)
{
    const cubridge_diagnostic *said = NULL;
    for (size_t i = 0; (said = cubridge_report_diagnostic(report, i)); i++)
        if (said->severity != CUBRIDGE_NOTE)
            printf("%s %s\n", said->severity == CUBRIDGE_ERROR ? "error" : "warning",
                   cubridge_status_name(said->code));
    fputs(cubridge_report_text(report, CUBRIDGE_WARNING), stderr);
}

int main(int argc, char **argv)
{
    bool opens = argc == 2 && strcmp(argv[1], "open") == 0;
    if (!opens && (argc != 2 || strcmp(argv[1], "load") != 0)) {
        fputs("usage: application load|open\n", stderr);
        return 2;
    }
    cubridge_report *report = cubridge_report_create();
    cubridge_context *context = NULL;
    cubridge_needs needs = {sizeof needs, CUBRIDGE_ASSEMBLE, CUBRIDGE_ASSEMBLE_VERSION, requests,
                            REQUEST_COUNT};
    cubridge_status status = opens ? cubridge_open(NULL, &needs, &context, report)
                                   : cubridge_load(NULL, requests, REQUEST_COUNT, report);
    if (context)
        printf("provider %s\n", cubridge_context_info(context)->provider);
    if (cublasLtGetVersion)
        print_versions();
    dl_iterate_phdr(print_object, NULL);
    print_diagnostics(report);
    cubridge_close(context);
    cubridge_report_destroy(report);
    return status != CUBRIDGE_OK;
}
