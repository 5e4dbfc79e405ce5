/* A repair is a planned folder of links. It is offered only once a second trial with it has passed.
 * With --shim it may fill its gaps with stand-ins: cubridge's own libraries that have an old
 * soname, and forward to a newer major. */
#ifndef PROBES_CHECK_REPAIR_REPAIR_H
#define PROBES_CHECK_REPAIR_REPAIR_H

#include "probes/check/trial/trial.h"

/* Adds what the subject needs to a plan, and gives the trial with that plan. */
void plan_repair(subject *item, repair *plan, trial *repaired);
void try_with(subject *item, const repair *plan, trial *out);

/* driver_links.c links a spare driver, with the libraries that it opens. */
void link_driver(subject *item, repair *plan);
bool other_driver_could_help(const problem *found);

/* The last resort where the driver is too old. Returns true if it has changed the plan. */
bool link_newer_driver(subject *item, const trial *tried, repair *plan);

/* Plans for a command in which nothing shows CUDA, such as Python code that opens the driver. */
void plan_driver_alone(exam *state, repair *plan);

/* links.c adds to a plan. A name that it has already keeps its target. */
void add_link(cbr_arena *arena, repair *plan, const char *name, const char *target);
void link_file(subject *item, repair *plan, const char *path);

/* Both link a library and its parts. The second adds the subject's other names for it. */
void link_with_parts(subject *item, repair *plan, const cbr_candidate *candidate);
void link_candidate(subject *item, repair *plan, const cbr_candidate *candidate, int cuda_major);

/* neighbours.c links what the plan's libraries would find from their real places. */
void link_neighbours(subject *item, repair *plan);

/* If a linked library finds the system's libstdc++ or the like too old, this links its own. */
void link_own_runtime(subject *item, repair *plan, const ldso_fault *fault);

/* shim_plan.c links stand-ins, and the real libraries behind them, for those of one major's
 * troubled libraries that have no spare. It returns the libraries that it has settled. */
cbr_set link_stand_ins(subject *item, repair *plan, int cuda_major, cbr_set troubled,
                       cbr_set with_spares);

/* Where this cubridge keeps its stand-ins; NULL if it has none. */
const char *stand_in_folder(cbr_arena *arena);

/* shim_cudnn.c finds a cuDNN 9 that can run here, with its companions. The majors in the question
 * may all serve; the two that are named are preferred, in that order. */
cbr_choice choose_cudnn_9(exam *state, cbr_question question, int first_major, int second_major);

/* link_folder.c writes a plan's links: to a private folder in the user's cache, or to a folder that
 * the user names. Each returns what went wrong, or else NULL with `*written` set to the folder. */
const char *write_cached_links(cbr_arena *arena, const repair *plan, const char **written);
const char *write_lasting_links(cbr_arena *arena, const repair *plan, const char *folder,
                                const char **written);

#endif
