/* The choice itself. These functions touch no file and no library: the same question always gets
 * the same answer. */
#ifndef LOADER_SELECT_SELECT_H
#define LOADER_SELECT_SELECT_H

#include "loader/inspect/inspect.h"
#include "loader/select/requests.h"

typedef struct cbr_question {
    cbr_arena *arena;           /* for reasons */
    const cbr_list *candidates; /* by library */
    const cbr_wants *wants;
    cbr_set majors; /* those that the settings and the providers allow */
    cbr_set loaded_majors;
    int driver_version; /* 0 if unknown, which rules nothing out; likewise the GPUs */
    cbr_gpu_range gpus;
} cbr_question;

typedef struct cbr_choice {
    int cuda_major; /* 0 if there is no coherent set */
    cbr_candidate *chosen[CBR_LIBRARY_COUNT];
    cbr_set absent_companions;
} cbr_choice;

/* Reasons to prefer one thing to another, the weightiest first. The lower number wins. */
typedef struct cbr_rank {
    int keys[7];
} cbr_rank;

int cbr_rank_compare(cbr_rank a, cbr_rank b);

/* The best set of the best major. */
cbr_choice cbr_select(const cbr_question *question);

/* The best set of one major for these libraries, whether or not the machine can run it. */
cbr_choice cbr_select_within(const cbr_question *question, int cuda_major, cbr_set libraries);

/* As many libraries as the best major can supply together. The core decides which that is. */
cbr_choice cbr_select_most(const cbr_question *question);

/* Why the driver or a GPU cannot run this major. The reason is a whole sentence. */
cbr_verdict cbr_judge_major(const cbr_question *question, int cuda_major);

/* The same for a release, such as 10020, of any major. */
cbr_verdict cbr_judge_release(const cbr_question *question, int cuda);

/* The newest major that the driver and the GPUs can run, or 0. */
int cbr_newest_usable_major(const cbr_question *question);

/* Why a library's version does not suit one GPU. */
cbr_verdict cbr_judge_gpu(cbr_arena *arena, const cbr_candidate *candidate, int sm);

/* Why a candidate cannot be part of any set of this major. */
cbr_verdict cbr_judge(const cbr_question *question, const cbr_candidate *candidate, int cuda_major);

/* Why a usable candidate is a last resort. */
cbr_verdict cbr_drawback(const cbr_question *question, const cbr_candidate *candidate);

/* Why two libraries cannot be used together. The reason continues a sentence about `dependency`. */
cbr_verdict cbr_judge_pair(cbr_arena *arena, const cbr_candidate *user,
                           const cbr_candidate *dependency);

/* The driver is chosen on its own, and first: what it supports is part of the question. One that
 * has failed to start comes after the untried ones. `will_try` promises a start before it is used.
 */
cbr_candidate *cbr_select_driver(const cbr_question *question, const cbr_machine *machine,
                                 bool will_try);

/* Why a driver cannot be used at all. */
cbr_verdict cbr_judge_driver(const cbr_question *question, const cbr_candidate *driver);

/* The same two for a library that comes with the driver, such as NVML. */
cbr_candidate *cbr_select_of_driver(const cbr_question *question, const cbr_machine *machine,
                                    cbr_library_id library);
cbr_verdict cbr_judge_of_driver(const cbr_question *question, const cbr_machine *machine,
                                const cbr_candidate *library);

/* How a driver's release differs from the machine's. The second passes over a difference that
 * forward compatibility may bridge. Either is evidence, and no verdict. */
cbr_verdict cbr_driver_difference(cbr_arena *arena, const cbr_machine *machine,
                                  const cbr_candidate *driver);
cbr_verdict cbr_driver_doubt(cbr_arena *arena, const cbr_machine *machine,
                             const cbr_candidate *driver);

/* A driver's own code is often vague where its release is not. This gives the difference that lies
 * behind a failed start, or CUBRIDGE_OK if the files add nothing to what it `said`. */
cbr_verdict cbr_mismatch_behind(cbr_arena *arena, const cbr_machine *machine,
                                const cbr_candidate *driver, cubridge_status said);

/* True if the files speak for another driver too. */
bool cbr_driver_has_rival(const cbr_question *question, const cbr_machine *machine,
                          const cbr_candidate *driver);
bool cbr_driver_may_be_newer(const cbr_candidate *driver, int driver_version);

/* The first is true if the folder is named as a cuda-compat package's, which only serves for
 * wording. The second is true for such a driver that nobody has put on the library path. */
bool cbr_is_compat_driver(const cbr_candidate *driver);
bool cbr_driver_is_dormant(const cbr_candidate *driver);

#endif
