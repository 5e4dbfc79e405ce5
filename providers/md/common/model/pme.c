/* The split, the window and the grid of a system's mesh.
 *
 * The usual choice is smooth PME, with OpenMM's parameters where the system leaves them open. The
 * fast mode takes prolate functions, with constants that are fitted to the force error in water. */
#include "providers/md/common/model/pme.h"

enum { MIN_GRID = PME_ORDER + 1, MAX_GRID = 4096, MAX_GRID_POINTS = 1 << 30 };

/* Up to this product of alpha and the cutoff, the long series reaches single precision. */
#define MAX_SCREENING 5.5

/* Single precision has nothing to gain from a tighter tolerance, nor speed from a looser one. */
#define TIGHTEST_TOLERANCE 1e-7
#define LOOSEST_TOLERANCE 2e-3

/* The next size with no prime factor above 7. It is even, as real transforms prefer. */
static int32_t smooth_size(int32_t least)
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

static double at_least(double points)
{
    points = ceil(points);
    return points <= MAX_GRID ? smooth_size(larger((int)points, MIN_GRID)) : points;
}

static bool take_grid(md_builder *builder, const double sizes[3], md_nonbonded *nonbonded)
{
    for (int axis = 0; axis < 3; axis++) {
        if (!(sizes[axis] >= PME_ORDER && sizes[axis] <= MAX_GRID))
            return REJECT(builder,
                          "PME's grid has %.0f points along %c; it must have from %d to %d",
                          sizes[axis], 'x' + axis, PME_ORDER, MAX_GRID);
        nonbonded->grid[axis] = (int32_t)sizes[axis];
    }
    double points = sizes[0] * sizes[1] * sizes[2];
    return points <= MAX_GRID_POINTS ||
           REJECT(builder, "PME's grid has %.0f points; the limit is %d", points, MAX_GRID_POINTS);
}

static bool check_tolerance(md_builder *builder, double tolerance)
{
    return (tolerance > 0 && tolerance < 0.5) ||
           REJECT(builder, "the Ewald tolerance is %g; it must be between 0 and 0.5", tolerance);
}

static bool choose_usual(md_builder *builder, md_nonbonded *nonbonded)
{
    const cubridge_md_nonbonded *given = &builder->nonbonded;
    const int32_t *grid = given->pme_grid;
    double alpha = given->ewald_alpha, tolerance = given->ewald_tolerance;
    if (!(alpha != 0 && grid[0] && grid[1] && grid[2]) && !check_tolerance(builder, tolerance))
        return false;
    if (alpha == 0)
        alpha = sqrt(-log(2 * tolerance)) / given->cutoff;
    if (!(alpha * given->cutoff >= 0.1 && alpha * given->cutoff <= MAX_SCREENING))
        return REJECT(builder, "Ewald's alpha is %g; times the cutoff it must be from 0.1 to %g",
                      alpha, MAX_SCREENING);
    cbr_md_split_by_gaussian(nonbonded, alpha, given->cutoff);
    nonbonded->window = b_spline_window();
    double sizes[3];
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] =
            grid[axis]
                ? grid[axis]
                : at_least(alpha * builder->system->box[axis][axis] / (1.5 * pow(tolerance, 0.2)));
    return take_grid(builder, sizes, nonbonded);
}

/* On a finer grid the waves are longer, and it is for those that smearing lessens the aliases. */
static md_window fast_window(double tolerance, double spacing)
{
    if (tolerance >= 1.5e-4)
        return cbr_md_window(PME_ORDER - 1, 11 - 9 * spacing);
    return tolerance >= 1.2e-5 ? cbr_md_window(PME_ORDER - 2, 8 - 6.5 * spacing)
                               : b_spline_window();
}

/* The spacing is in cutoffs, and along each box vector: only so does a slanted grid hold the whole
 * band. */
static bool choose_fast(md_builder *builder, md_nonbonded *nonbonded)
{
    const cubridge_md_nonbonded *given = &builder->nonbonded;
    if (!check_tolerance(builder, given->ewald_tolerance))
        return false;
    double tolerance = fmin(fmax(given->ewald_tolerance, TIGHTEST_TOLERANCE), LOOSEST_TOLERANCE);
    double spacing = 2.5 * pow(tolerance, 0.3);
    cbr_md_split_by_prolate(nonbonded, 1.45 - 1.25 * log(tolerance), given->cutoff,
                            0.1 * tolerance);
    nonbonded->window = fast_window(tolerance, spacing);
    double sizes[3];
    for (int axis = 0; axis < 3; axis++) {
        const double *edge = builder->system->box[axis];
        sizes[axis] = at_least(hypot(hypot(edge[0], edge[1]), edge[2]) / (spacing * given->cutoff));
    }
    return take_grid(builder, sizes, nonbonded);
}

bool cbr_md_build_pme(md_builder *builder, md_nonbonded *nonbonded)
{
    bool fast = builder->nonbonded.flags & CUBRIDGE_MD_FAST_PME;
    if (!(fast ? choose_fast : choose_usual)(builder, nonbonded))
        return false;
    for (int axis = 0; axis < 3; axis++)
        nonbonded->inverse_moduli[axis] =
            cbr_md_inverse_moduli(builder, &nonbonded->window, nonbonded->grid[axis], fast);
    return builder->status == CUBRIDGE_OK;
}
