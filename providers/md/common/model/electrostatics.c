/* The charges, and the constants of the reaction field or of PME. */
#include "providers/md/common/geometry.h"
#include "providers/md/common/model/builder.h"
#include "providers/md/common/spline.h"

/* The short series is used if it leaves out less than this, relative to its value at r = 0. */
#define SERIES_TOLERANCE 3e-7

/* In the fast mode the short series may also leave out this share of the Ewald tolerance. */
#define FAST_SERIES_SHARE 0.005

static bool build_reaction_field(md_builder *builder, const cubridge_md_nonbonded *given,
                                 md_pair_law *law)
{
    double dielectric = given->solvent_dielectric;
    if (!(dielectric > 0 && dielectric < 1e100))
        return REJECT(builder, "the solvent's dielectric constant is %g", dielectric);
    double field = (dielectric - 1) / ((2 * dielectric + 1) * pow(given->cutoff, 3));
    double half_square = given->cutoff * given->cutoff / 2;
    law->force_series[0] = (float)(2 * field);
    law->energy_series[0] = (float)(1 / given->cutoff + field * half_square);
    law->energy_series[1] = (float)(-field * half_square);
    return true;
}

/* The mesh's share of the energy of two unit charges, and of their force over their distance. */
static double mesh_potential(double alpha, double r)
{
    return erf(alpha * r) / r;
}

static double mesh_f_over_r(double alpha, double r)
{
    return (mesh_potential(alpha, r) - 2 * alpha / sqrt(MD_PI) * exp(-alpha * alpha * r * r)) /
           (r * r);
}

/* Fits by Chebyshev polynomials, and returns how many terms that took: `terms`, unless they would
 * leave out too much. */
static int fit_series(double (*share)(double, double), double alpha, double cutoff, int terms,
                      double tolerance, float *series)
{
    enum { NODES = 2 * MD_LONG_SERIES };
    double weights[MD_LONG_SERIES + 1] = {0};
    for (int node = 0; node < NODES; node++) {
        double angle = MD_PI * (node + 0.5) / NODES;
        double value = share(alpha, cutoff * cos(angle / 2));
        for (int n = 0; n <= MD_LONG_SERIES; n++)
            weights[n] += (n ? 2 : 1) * value * cos(n * angle) / NODES;
    }
    double at_zero = share(alpha, 0.01 * cutoff);
    if (fabs(weights[terms]) > tolerance * at_zero)
        terms = MD_LONG_SERIES;

    /* Each polynomial is expanded by T(n + 1) = 2 t T(n) - T(n - 1). A weight that is only rounding
     * error would be magnified by its polynomial's large coefficients. */
    double powers[MD_LONG_SERIES][MD_LONG_SERIES] = {{1}, {0, 1}};
    double sums[MD_LONG_SERIES] = {0};
    for (int n = 0; n < terms && fabs(weights[n]) > 1e-10 * at_zero; n++) {
        for (int k = 0; n > 1 && k <= n; k++)
            powers[n][k] = (k ? 2 * powers[n - 1][k - 1] : 0) - powers[n - 2][k];
        for (int k = 0; k <= n; k++)
            sums[k] += weights[n] * powers[n][k];
    }
    for (int k = 0; k < MD_LONG_SERIES; k++)
        series[k] = (float)sums[k];
    return terms;
}

static double spline_modulus(int frequency, int points)
{
    static const double at_knots[PME_ORDER - 1] = {1.0 / 24, 11.0 / 24, 11.0 / 24, 1.0 / 24};
    double real = 0;
    double imaginary = 0;
    for (int j = 0; j < PME_ORDER - 1; j++) {
        real += at_knots[j] * cos(2 * MD_PI * j * frequency / points);
        imaginary += at_knots[j] * sin(2 * MD_PI * j * frequency / points);
    }
    return real * real + imaginary * imaginary;
}

static const float *inverse_moduli(md_builder *builder, int points)
{
    float *inverses = cbr_md_keep(builder, (size_t)points, sizeof *inverses);
    for (int k = 0; inverses && k < points; k++) {
        double modulus = spline_modulus(k, points);
        /* A spline of odd order vanishes at the highest frequency. */
        if (modulus < 1e-7)
            modulus = (spline_modulus(k - 1, points) + spline_modulus(k + 1, points)) / 2;
        inverses[k] = (float)(1 / modulus);
    }
    return inverses;
}

static bool build_pme(md_builder *builder, const cubridge_md_nonbonded *given,
                      md_nonbonded *nonbonded)
{
    if (!cbr_md_choose_pme(builder, nonbonded))
        return false;
    double alpha = nonbonded->alpha;
    md_pair_law *law = &nonbonded->law;
    double tolerance = fmax(SERIES_TOLERANCE,
                            wants_fast_pme(given) ? FAST_SERIES_SHARE * given->ewald_tolerance : 0);
    law->force_terms = fit_series(mesh_f_over_r, alpha, given->cutoff, MD_SHORT_SERIES, tolerance,
                                  law->force_series);
    fit_series(mesh_potential, alpha, given->cutoff, MD_LONG_SERIES, 0, law->energy_series);
    fit_series(mesh_potential, alpha, given->cutoff, law->force_terms, INFINITY,
               nonbonded->trial_series);
    for (int axis = 0; axis < 3; axis++)
        nonbonded->inverse_moduli[axis] = inverse_moduli(builder, nonbonded->grid[axis]);
    return builder->status == CUBRIDGE_OK;
}

bool cbr_md_build_electrostatics(md_builder *builder, md_nonbonded *nonbonded)
{
    const cubridge_md_nonbonded *given = &builder->nonbonded;
    int32_t count = builder->model->atom_count;
    float *charges = cbr_md_keep(builder, (size_t)count, sizeof *charges);
    if (!charges || !cbr_md_check_numbers(builder, "charge", given->charges, count, 1, -INFINITY))
        return false;
    for (int32_t atom = 0; atom < count; atom++) {
        charges[atom] = kernel_charge(given->charges[atom]);
        if (!builder->offset_marks[atom])
            add_charge(&nonbonded->steady_charges, given->charges[atom]);
    }
    nonbonded->charges = charges;
    nonbonded->exact_charges =
        cbr_md_keep_copy(builder, given->charges, (size_t)count, sizeof(double));
    if (!nonbonded->exact_charges)
        return false;
    nonbonded->law.force_terms = MD_SHORT_SERIES;
    nonbonded->law.series_scale = 2 / nonbonded->law.cutoff_squared;
    if (given->method == CUBRIDGE_MD_PME)
        return build_pme(builder, given, nonbonded);
    if (given->method != CUBRIDGE_MD_NO_CUTOFF &&
        !build_reaction_field(builder, given, &nonbonded->law))
        return false;
    memcpy(nonbonded->trial_series, nonbonded->law.energy_series, sizeof nonbonded->trial_series);
    return true;
}
