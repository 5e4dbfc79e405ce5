/* A cluster of 27 argon atoms: minimised, warmed, and run at constant energy.
 * Build with: cc dynamics.c -lcubridge */
#include <cubridge/cubridge.h>

#include <stdio.h>

enum { ATOMS = 27 };

static bool simulate(const cubridge_md *md, double positions[ATOMS][3], cubridge_report *report)
{
    cubridge_md_state state = {sizeof state, .positions = (double *)positions};
    cubridge_md_minimisation minimisation = {sizeof minimisation, .tolerance = 1};
    cubridge_md_dynamics dynamics = {sizeof dynamics, CUBRIDGE_MD_VERLET, .time_step = 0.005};
    if (cubridge_md_set_state(md, &state, report) ||
        cubridge_md_minimise(md, &minimisation, report) ||
        cubridge_md_draw_velocities(md, 30, 1, report) ||
        cubridge_md_set_dynamics(md, &dynamics, report))
        return false;

    for (int part = 1; part <= 3; part++) {
        cubridge_md_energies energies = {sizeof energies};
        double kinetic = 0;
        if (cubridge_md_step(md, 200, report) ||
            cubridge_md_measure(md, &energies, &kinetic, report))
            return false;
        printf("%d ps: potential %.2f, total %.2f kJ/mol\n", part, energies.potential,
               energies.potential + kinetic);
    }
    return true;
}

int main(void)
{
    double positions[ATOMS][3], masses[ATOMS], sigmas[ATOMS], epsilons[ATOMS], charges[ATOMS] = {0};
    for (int i = 0; i < ATOMS; i++) {
        for (int axis = 0, rest = i; axis < 3; axis++, rest /= 3)
            positions[i][axis] = 0.38 * (rest % 3);
        masses[i] = 39.95;
        sigmas[i] = 0.34;
        epsilons[i] = 0.996;
    }
    cubridge_md_nonbonded pairs = {sizeof pairs, CUBRIDGE_MD_NO_CUTOFF, .charges = charges,
                                   .sigmas = sigmas, .epsilons = epsilons};
    cubridge_md_system system = {sizeof system, ATOMS, .masses = masses, .nonbonded = &pairs};

    /* With these needs, a CUDA provider is chosen only if its cuFFT is there. */
    cubridge_needs needs = {sizeof needs, CUBRIDGE_MD, CUBRIDGE_MD_VERSION};
    cubridge_report *report = cubridge_report_create();
    cubridge_context *context = NULL;
    cubridge_md md = {0};
    bool ok = cubridge_open(NULL, &needs, &context, report) == CUBRIDGE_OK &&
              cubridge_md_create(context, &system, &md, report) == CUBRIDGE_OK &&
              simulate(&md, positions, report);
    fputs(cubridge_report_text(report, CUBRIDGE_WARNING), stderr);

    cubridge_md_destroy(&md);
    cubridge_close(context);
    cubridge_report_destroy(report);
    return !ok;
}
