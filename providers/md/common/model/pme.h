/* The two choices that make a particle mesh: how 1 / r is split between the pairs and the mesh, and
 * the window that takes a charge to the grid. pme.c makes them, and the others build their tables.
 */
#ifndef PROVIDERS_MD_COMMON_MODEL_PME_H
#define PROVIDERS_MD_COMMON_MODEL_PME_H

#include "providers/md/common/model/builder.h"
#include "providers/md/common/model/series.h"

/* splits.c. Each sets the law's series, the spectrum, alpha and the short-range integral. The
 * second may leave out of its series a share `slack` of the cloud. */
void cbr_md_split_by_gaussian(md_nonbonded *nonbonded, double alpha, double cutoff);
void cbr_md_split_by_prolate(md_nonbonded *nonbonded, double bandwidth, double cutoff,
                             double slack);

/* windows.c. This is a prolate function `width` spacings wide, smeared until it is PME_ORDER wide.
 */
md_window cbr_md_window(int width, double bandwidth);

static inline md_window b_spline_window(void)
{
    return cbr_md_window(1, 0);
}

/* Returns what undoes the window at each frequency of an axis. That is exact for a charge on a
 * point of the grid, as smooth PME has it, or with `on_average` for the mean over a cell. */
const float *cbr_md_inverse_moduli(md_builder *builder, const md_window *window, int points,
                                   bool on_average);

/* Of the functions that vanish beyond |s| = 1, the first prolate spheroidal one has the most of its
 * spectrum within the bandwidth. This is Kaiser's closed form for it, I0(bandwidth sqrt(1 - s^2)),
 * which does as well on a mesh. */
static inline double prolate_at(double bandwidth, double s_squared)
{
    double quarter = bandwidth * bandwidth * (1 - s_squared) / 4, sum = 0, term = 1;
    for (int n = 1; term > 1e-17 * sum; n++) {
        sum += term;
        term *= quarter / (n * n);
    }
    return sum;
}

#endif
