/* The charges, and the constants of the reaction field or of PME. */
#include "common/md/geometry.h"
#include "common/md/model/builder.h"
#include "common/md/spline.h"

enum { MIN_GRID = PME_ORDER + 1, MAX_GRID = 4096, MAX_GRID_POINTS = 1 << 30 };

/* Of alpha times the cutoff. The long series still reaches single precision there. */
#define MAX_SCREENING 5.5

/* The short series is used if it leaves out less than this, relative to its value at r = 0. */
#define SERIES_TOLERANCE 3e-7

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

static double mesh_push(double alpha, double r)
{
    return (mesh_potential(alpha, r) - 2 * alpha / sqrt(MD_PI) * exp(-alpha * alpha * r * r)) /
           (r * r);
}

/* Fits by Chebyshev polynomials, and returns how many terms that took: `terms`, unless they would
 * leave out too much. */
static int fit_series(double (*share)(double, double), double alpha, double cutoff, int terms,
                      float *series)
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
    if (fabs(weights[terms]) > SERIES_TOLERANCE * at_zero)
        terms = MD_LONG_SERIES;

    /* Each polynomial in powers of t, from T(n + 1) = 2 t T(n) - T(n - 1). A weight that is only
     * rounding error would be magnified by its polynomial's large coefficients. */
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

/* The next size with no prime factor above 7. It is even, as real transforms prefer. */
static int32_t fast_size(int32_t least)
{
    for (int32_t size = least + least % 2;; size += 2) {
        int32_t rest = size;
        for (int factor = 2; factor <= 7; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return size;
    }
}

static bool choose_grid(md_builder *builder, const cubridge_md_nonbonded *given,
                        md_nonbonded *nonbonded)
{
    double points = 1;
    for (int axis = 0; axis < 3; axis++) {
        double size = given->pme_grid[axis];
        if (size == 0) {
            size = ceil(2 * nonbonded->alpha * builder->system->box[axis][axis] /
                        (3 * pow(given->ewald_tolerance, 0.2)));
            size = size > MAX_GRID ? size : fast_size(larger((int)size, MIN_GRID));
        }
        if (size < PME_ORDER || size > MAX_GRID)
            return REJECT(builder,
                          "PME's grid has %.0f points along %c; it must have from %d to %d", size,
                          'x' + axis, PME_ORDER, MAX_GRID);
        nonbonded->grid[axis] = (int32_t)size;
        points *= size;
    }
    return points <= MAX_GRID_POINTS ||
           REJECT(builder, "PME's grid has %.0f points; the limit is %d", points, MAX_GRID_POINTS);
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

static bool choose_alpha(md_builder *builder, const cubridge_md_nonbonded *given, double *alpha)
{
    double tolerance = given->ewald_tolerance;
    bool pinned =
        given->ewald_alpha != 0 && given->pme_grid[0] && given->pme_grid[1] && given->pme_grid[2];
    if (!pinned && !(tolerance > 0 && tolerance < 0.5))
        return REJECT(builder, "the Ewald tolerance is %g; it must be between 0 and 0.5",
                      tolerance);
    *alpha =
        given->ewald_alpha != 0 ? given->ewald_alpha : sqrt(-log(2 * tolerance)) / given->cutoff;
    if (!(*alpha * given->cutoff >= 0.1 && *alpha * given->cutoff <= MAX_SCREENING))
        return REJECT(builder, "Ewald's alpha is %g; times the cutoff it must be from 0.1 to %g",
                      *alpha, MAX_SCREENING);
    return true;
}

static bool build_pme(md_builder *builder, const cubridge_md_nonbonded *given,
                      md_nonbonded *nonbonded)
{
    if (!choose_alpha(builder, given, &nonbonded->alpha) || !choose_grid(builder, given, nonbonded))
        return false;
    double alpha = nonbonded->alpha;
    md_pair_law *law = &nonbonded->law;
    law->force_terms =
        fit_series(mesh_push, alpha, given->cutoff, MD_SHORT_SERIES, law->force_series);
    fit_series(mesh_potential, alpha, given->cutoff, MD_LONG_SERIES, law->energy_series);

    double net = 0;
    double squares = 0;
    for (int32_t atom = 0; atom < builder->model->atom_count; atom++) {
        net += given->charges[atom];
        squares += given->charges[atom] * given->charges[atom];
    }
    nonbonded->self_energy = -CUBRIDGE_MD_COULOMB * alpha / sqrt(MD_PI) * squares;
    nonbonded->background_by_volume =
        -CUBRIDGE_MD_COULOMB * MD_PI * net * net / (2 * alpha * alpha);
    for (int axis = 0; axis < 3; axis++)
        nonbonded->inverse_moduli[axis] = inverse_moduli(builder, nonbonded->grid[axis]);
    return builder->status == CUBRIDGE_OK;
}

bool cbr_md_build_electrostatics(md_builder *builder, md_nonbonded *nonbonded)
{
    const cubridge_md_nonbonded *given = builder->system->nonbonded;
    int32_t count = builder->model->atom_count;
    float *charges = cbr_md_keep(builder, (size_t)count, sizeof *charges);
    if (!charges || !cbr_md_check_numbers(builder, "charge", given->charges, count, 1, -INFINITY))
        return false;
    for (int32_t atom = 0; atom < count; atom++)
        charges[atom] = (float)(given->charges[atom] * sqrt(CUBRIDGE_MD_COULOMB));
    nonbonded->charges = charges;
    nonbonded->law.force_terms = MD_SHORT_SERIES;
    nonbonded->law.series_scale = 2 / nonbonded->law.cutoff_squared;
    if (given->method == CUBRIDGE_MD_PME)
        return build_pme(builder, given, nonbonded);
    return given->method == CUBRIDGE_MD_NO_CUTOFF ||
           build_reaction_field(builder, given, &nonbonded->law);
}
