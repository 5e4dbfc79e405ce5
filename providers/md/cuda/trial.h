/* What the kernels of a barostat's trial share. trial.c says how one goes. */
#ifndef PROVIDERS_MD_CUDA_TRIAL_H
#define PROVIDERS_MD_CUDA_TRIAL_H

#include "providers/md/common/barostat.h"

/* The change of energy is summed as an integer, in these units to a kJ/mol. A part that is larger
 * than the limit, or is not finite, loses the trial. */
#define TRIAL_ENERGY_UNITS 0x1p20
#define TRIAL_ENERGY_LIMIT 1e9

/* A molecule's centre is summed likewise, from its first atom, in these units to a nm. */
#define CENTRE_UNITS 0x1p30

/* The space and the progress are arrays of two, and the list's posq is twice its capacity. The
 * second half of each is the trial's. */
enum { OF_TRIAL = 1 };

typedef struct md_trial {
    md_barostat barostat;
    md_proposal proposal;
    cbr_word energy_change;
    int32_t is_lost; /* whatever that change is */
    int32_t is_void; /* an alarm came before it, so it does not count */

    vec3 *positions;
    md_csr molecules;
    const int32_t *molecule_of;
    cbr_word *centre_sums; /* [molecules][3] */
} md_trial;

#endif
