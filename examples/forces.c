/* The forces on three atoms joined by springs, on the GPU if there is one.
 * Build with: cc forces.c -lcubridge -lm */
#include <cubridge/cubridge.h>

#include <math.h>
#include <stdio.h>

int main(void)
{
    const double x[3][3] = {{0, 0, 0}, {3, 0, 0}, {0, 4, 0}}, rest_length = 4;
    const int32_t nlist[3][2] = {{1, 2}, {0, 2}, {0, 1}};
    double de_dr[3][2], dr_dx[3][2][3], force[3][3];
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 2; k++) {
            const double *a = x[i], *b = x[nlist[i][k]];
            double r = hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
            de_dr[i][k] = (r - rest_length) / 2; /* each end owns half of a spring */
            for (int axis = 0; axis < 3; axis++)
                dr_dx[i][k][axis] = (a[axis] - b[axis]) / r;
        }
    }

    // clang-format off
    cubridge_assembler_config config = {sizeof config, CUBRIDGE_F64, .max_nall = 3};
    cubridge_assemble_args args = {
        sizeof args, CUBRIDGE_VARIANT_R, .nframes = 1, .nloc = 3, .nall = 3, .nnei = 2,
        .net_deriv = de_dr, .in_deriv = dr_dx, .nlist = *nlist, .force = force};
    // clang-format on

    cubridge_report *report = cubridge_report_create();
    cubridge_context *context = NULL;
    cubridge_assembler assembler = {0};
    bool ok = cubridge_open(NULL, NULL, &context, report) == CUBRIDGE_OK &&
              cubridge_assembler_create(context, &config, &assembler, report) == CUBRIDGE_OK &&
              cubridge_assemble(&assembler, &args, report) == CUBRIDGE_OK;

    /* Why it failed, or why it fell back to the CPU, and what to do about it. */
    fputs(cubridge_report_text(report, CUBRIDGE_WARNING), stderr);
    if (ok) {
        printf("forces from provider %s:\n", cubridge_context_info(context)->provider);
        for (int i = 0; i < 3; i++)
            printf("%6.2f %6.2f %6.2f\n", force[i][0], force[i][1], force[i][2]);
    }

    cubridge_assembler_destroy(&assembler);
    cubridge_close(context);
    cubridge_report_destroy(report);
    return !ok;
}
