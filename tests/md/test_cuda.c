/* MD on a real GPU. A pattern on the command line picks tests, since racecheck is too slow for all.
 */
#include "md/suite.h"

#include <stdio.h>

static bool machine_cannot_run_it(cubridge_status status)
{
    return status == CUBRIDGE_STUB_LIBRARY || status == CUBRIDGE_LIBRARY_MISSING ||
           status == CUBRIDGE_WRONG_MAJOR ||
           (status >= CUBRIDGE_DRIVER_MISSING && status <= CUBRIDGE_GPU_UNSUPPORTED);
}

int main(int argc, char **argv)
{
    cubridge_options options = {sizeof options, .provider = PROVIDER};
    cubridge_needs needs = {sizeof needs, CUBRIDGE_MD, CUBRIDGE_MD_VERSION};
    report = cubridge_report_create();
    cubridge_status status = cubridge_open(&options, &needs, &provider, report);
    int failed = 0;
    if (status == CUBRIDGE_OK) {
        failed = run_quick_tests(argc, argv);
        failed += run_device_tests() + run_ensemble_tests();
    } else {
        printf("%sskipped: %s\n", cubridge_report_text(report, CUBRIDGE_ERROR),
               cubridge_status_name(status));
    }
    cubridge_close(provider);
    cubridge_report_destroy(report);
    if (status != CUBRIDGE_OK)
        return machine_cannot_run_it(status) ? SKIPPED : 1;
    return failed != 0;
}
