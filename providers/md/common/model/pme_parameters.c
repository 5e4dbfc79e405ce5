/* Ewald's alpha and PME's grid, where the system leaves them open.
 *
 * The usual choice is OpenMM's. With splines of order 5, nearly all of its error comes from the
 * cutoff, and its grid is far finer than that warrants. The fast mode screens a little more and
 * spends the gain on a coarser grid. */
#include "providers/md/common/model/builder.h"
#include "providers/md/common/spline.h"

enum { MIN_GRID = PME_ORDER + 1, MAX_GRID = 4096, MAX_GRID_POINTS = 1 << 30 };

/* Up to this product of alpha and the cutoff, the long series reaches single precision. */
#define MAX_SCREENING 5.5

typedef struct pme_rule {
    double cutoff_share; /* exp(-(alpha cutoff)^2) is twice this share of the tolerance */
    double (*spacing)(double tolerance); /* the widest of the grid, times alpha */
    int32_t (*round_up)(int32_t points);
} pme_rule;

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

/* Cubes of these sizes are the ones that no larger cube beats, in cuFFT 12 on Hopper. The table is
 * fixed, since a timing at run time would decide the results' bits. */
static int32_t quick_size(int32_t least)
{
    static const int32_t sizes[] = {16,  20,  36,  40,  50,  64,  70,  80, 84,
                                    100, 108, 128, 144, 160, 192, 216, 256};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i] >= least)
            return sizes[i];
    return smooth_size(least);
}

static double usual_spacing(double tolerance)
{
    return 1.5 * pow(tolerance, 0.2);
}

/* The constants are fitted to water. The mesh's error grows as the fifth power of a fine spacing,
 * and as about the eighth of a coarse one. */
static double fast_spacing(double tolerance)
{
    return fmin(1.96 * pow(tolerance, 0.2), 1.11 * pow(tolerance, 0.125));
}

static const pme_rule usual_rule = {
    .cutoff_share = 1, .spacing = usual_spacing, .round_up = smooth_size};
static const pme_rule fast_rule = {
    .cutoff_share = 0.32, .spacing = fast_spacing, .round_up = quick_size};

static bool choose_alpha(md_builder *builder, const pme_rule *rule, md_nonbonded *nonbonded)
{
    double tolerance = builder->system->nonbonded->ewald_tolerance;
    const int32_t *grid = nonbonded->grid;
    bool pinned = nonbonded->alpha != 0 && grid[0] && grid[1] && grid[2];
    if (!pinned && !(tolerance > 0 && tolerance < 0.5))
        return REJECT(builder, "the Ewald tolerance is %g; it must be between 0 and 0.5",
                      tolerance);
    if (nonbonded->alpha == 0)
        nonbonded->alpha = sqrt(-log(2 * rule->cutoff_share * tolerance)) / nonbonded->cutoff;
    double screening = nonbonded->alpha * nonbonded->cutoff;
    if (!(screening >= 0.1 && screening <= MAX_SCREENING))
        return REJECT(builder, "Ewald's alpha is %g; times the cutoff it must be from 0.1 to %g",
                      nonbonded->alpha, MAX_SCREENING);
    return true;
}

static bool choose_grid(md_builder *builder, const pme_rule *rule, md_nonbonded *nonbonded)
{
    const cubridge_md_system *system = builder->system;
    double points = 1;
    for (int axis = 0; axis < 3; axis++) {
        double size = nonbonded->grid[axis];
        if (size == 0) {
            size = ceil(nonbonded->alpha * system->box[axis][axis] /
                        rule->spacing(system->nonbonded->ewald_tolerance));
            size = size > MAX_GRID ? size : rule->round_up(larger((int)size, MIN_GRID));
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

bool cbr_md_choose_pme(md_builder *builder, md_nonbonded *nonbonded)
{
    const cubridge_md_nonbonded *given = builder->system->nonbonded;
    bool fast = wants_fast_pme(given);
    nonbonded->alpha = fast ? 0 : given->ewald_alpha;
    for (int axis = 0; axis < 3; axis++)
        nonbonded->grid[axis] = fast ? 0 : given->pme_grid[axis];
    const pme_rule *rule = fast ? &fast_rule : &usual_rule;
    return choose_alpha(builder, rule, nonbonded) && choose_grid(builder, rule, nonbonded);
}
