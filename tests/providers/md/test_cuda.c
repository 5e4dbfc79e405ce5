/* MD on a real GPU. */
#include "tests/providers/md/suite.h"

static int run_all(void)
{
    return run_quick_tests() + run_device_tests() + run_ensemble_tests();
}

int main(int argc, char **argv)
{
    return run_on_provider(PROVIDER, CUBRIDGE_MD, run_all, argc, argv);
}
