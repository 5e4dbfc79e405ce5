/* Stand-ins: cubridge's own libraries that have an old soname, and forward to a newer major. They
 * fill what no real library on the machine can, and only with --shim. */
#ifndef CUPROBE_SHIM_H
#define CUPROBE_SHIM_H

#include "probes/check/exam.h"

/* shim_plan.c: links stand-ins, and the real libraries behind them, for those of one major's
 * troubled libraries that have no spare. Returns the libraries that it has settled. */
cbr_set link_stand_ins(subject *item, repair *plan, int cuda_major, cbr_set troubled,
                       cbr_set with_spares);

/* Where this cubridge keeps its stand-ins; NULL if it has none. */
const char *stand_in_folder(cbr_arena *arena);

/* shim_cudnn.c: a cuDNN 9 that can run here, with its companions. The majors in the question may
 * all serve; the two that are named are preferred, in that order. */
cbr_choice choose_cudnn_9(exam *state, cbr_question question, int first_major, int second_major);

/* judge_stand_ins.c */
void judge_stand_ins(subject *item, trial *tried);
cbr_list stand_ins_of(cbr_arena *arena, const trial *tried);

/* What a stand-in forwards to. NULL for a real library, or if that does not resolve. */
const loaded *library_behind(const trial *tried, const loaded *object);

/* The newest CUDA major that stand-ins bring into a trial, or 0. */
int major_behind_stand_ins(const trial *tried);

/* Adds the functions that `user` imports from stand-ins, and that those refuse or lack. */
void add_unserved_imports(cbr_arena *arena, const cbr_list *stand_ins, const loaded *user,
                          cbr_list *refused, cbr_list *undefined);

/* How far stand-ins get one subject. */
typedef struct shim_verdict {
    const subject *item;
    trial tried;
    cbr_list stand_ins;          /* of `loaded`; the other lists hold strings */
    cbr_list refused, undefined; /* functions */
    cbr_list opened_by_name;     /* stand-ins of which the imports do not show what is called */
    cbr_list absent, obstacles;  /* libraries, and the other errors, that remain */
    bool works;
} shim_verdict;

/* shim_verdict.c. The first adds nothing, and returns NULL, for a trial without stand-ins. */
const shim_verdict *add_shim_verdict(cbr_list *verdicts, const subject *item, const trial *tried);
void report_shim_verdict(const shim_verdict *verdict);
void report_absent_stand_ins(exam *state);
const char *shim_json_member(cbr_arena *arena, const cbr_list *verdicts);

#endif
