/* Someone else's program, in the C that is also C++. It prints the module that it opened, the force
 * on one atom of a pair, and what a NaN in the input is refused with. */
#include <cubridge/cubridge.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static cubridge_status assemble_pair(const cubridge_assembler *assembler, double net_deriv,
                                     double force[6], cubridge_report *report)
{
    const double in_deriv[3] = {1, 2, 3};
    const int32_t neighbour = 1;
    cubridge_assemble_args args;
    memset(&args, 0, sizeof args);
    args.size = sizeof args;
    args.variant = CUBRIDGE_VARIANT_R;
    args.nframes = args.nloc = args.nnei = 1;
    args.nall = 2;
    args.net_deriv = &net_deriv;
    args.in_deriv = in_deriv;
    args.nlist = &neighbour;
    args.force = force;
    return cubridge_assemble(assembler, &args, report);
}

int main(void)
{
    const cubridge_assembler_config config = {sizeof config, CUBRIDGE_F64, 2, 1};
    cubridge_report *report = cubridge_report_create();
    cubridge_context *context = NULL;
    cubridge_assembler assembler = {NULL, NULL};
    double force[6] = {0};
    bool ok = cubridge_open(NULL, NULL, &context, report) == CUBRIDGE_OK &&
              cubridge_assembler_create(context, &config, &assembler, report) == CUBRIDGE_OK &&
              assemble_pair(&assembler, 0.5, force, report) == CUBRIDGE_OK;
    fputs(cubridge_report_text(report, CUBRIDGE_WARNING), stderr);
    if (ok) {
#ifdef __cplusplus
        puts("CXX");
#else
        puts("C");
#endif
        printf("%s\n%g %g %g\n", cubridge_context_info(context)->module, force[3], force[4],
               force[5]);
        puts(cubridge_status_name(assemble_pair(&assembler, NAN, force, NULL)));
    }
    cubridge_assembler_destroy(&assembler);
    cubridge_close(context);
    cubridge_report_destroy(report);
    return !ok;
}
