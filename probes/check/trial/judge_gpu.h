/* What judge_gpu.c asks of its neighbours. Where a function returns a truth value and says nothing
 * else, that is whether the driver must compile PTX. */
#ifndef PROBES_CHECK_TRIAL_JUDGE_GPU_H
#define PROBES_CHECK_TRIAL_JUDGE_GPU_H

#include "probes/check/trial/trial.h"

/* judge_nvidia_code.c has these. */
bool judge_nvidia_code(subject *item, trial *tried, const loaded *object, int sm);
problem doubt_of_gpu_code(cbr_arena *arena, const loaded *object);

/* True for one of NVIDIA's libraries that a framework links for a few features, as PyTorch links
 * cuSPARSELt on GPUs that cannot run it. */
bool is_incidental(const trial *tried, const loaded *object);

/* NULL if some version of the library suits this machine, for the verdict then pins one. */
const char *fix_without_version(subject *item, const trial *tried, const cbr_candidate *library);

/* judge_nvrtc.c has these. */
void judge_nvrtc_for_gpu(subject *item, trial *tried, int sm);
bool judge_nvrtc_for_driver(subject *item, trial *tried);

#endif
