/* A trial links one subject as ld.so would, follows what it opens at run time, and lists its
 * problems. */
#ifndef PROBES_CHECK_TRIAL_TRIAL_H
#define PROBES_CHECK_TRIAL_TRIAL_H

#include "probes/check/surroundings/surroundings.h"

/* Links the subject with the links of `plan`, which may be NULL, and then finds the problems. */
void trial_link(subject *item, const repair *plan, trial *out);
void trial_judge(subject *item, trial *tried);

/* ask.c runs between the two, once for all subjects. */
void ask_libraries(exam *state);

/* judge_exec.c goes first. False if the subject's ld.so is lost or is not glibc's, so that nothing
 * more can be said. */
bool judge_exec(subject *item, trial *tried);

/* opened.c opens what the subject's code names, and declared.c what its package requires. */
void open_named_libraries(subject *item, trial *tried);
void open_declared_libraries(subject *item, trial *tried);

/* linked.c finds the subject's link libraries, and opens what the loader would choose for them. */
void note_link_libraries(subject *item, trial *tried);
void open_link_libraries(subject *item, trial *tried);

/* The fix that replaces such a choice with another major's, which needs no other build; or NULL. */
const char *linked_major_fix(subject *item, const trial *tried, const cbr_candidate *library);

/* judge_symbols.c explains one fault of binding, and looks for those that a library's host cannot
 * mend. */
void judge_unbound(subject *item, trial *tried, const ldso_fault *given);
void judge_undefined(subject *item, trial *tried);

/* judge_packages.c has these. The first is true if the subject fails for being built for another
 * release of its framework, which makes its other needs moot. */
bool judge_framework(subject *item, trial *tried);
void judge_requirements(subject *item, trial *tried);

void judge_module(subject *item, trial *tried);
void judge_not_elf(subject *item, trial *tried);

/* judge_wheel.c turns the libraries that a wheel lacks into a doubt, if a package that it needs
 * and that was not given may have them. */
struct absent_package;
void judge_absent_packages(subject *item, trial *tried);
problem doubt_of_package(exam *state, const struct absent_package *other);

/* These are the steps of a trial, from parts.c and judge_*.c. */
void open_given_names(subject *item, trial *tried);
void open_parts(subject *item, trial *tried);
void judge_libraries(subject *item, trial *tried);
void judge_identity(subject *item, trial *tried, const loaded *object);
void judge_parts(subject *item, trial *tried);
void judge_stubs(subject *item, trial *tried);
void judge_elsewhere(subject *item, trial *tried);
void judge_stack(subject *item, trial *tried);
void judge_mapping(subject *item, trial *tried);
void judge_tls(subject *item, trial *tried);
void judge_intruders(subject *item, trial *tried);
void judge_stand_ins(subject *item, trial *tried);
void judge_driver(subject *item, trial *tried);
void judge_driver_parts(subject *item, trial *tried, bool needs_jit);
bool is_for_want_of_newer_driver(const problem *found);

/* judge_release.c has this. It is false if the subject's CUDA release cannot run here. */
bool judge_major(subject *item, trial *tried);

/* judge_gpu.c has these. The first is true if the driver must compile PTX. The second is true if
 * another copy of a library might suit the GPUs better, so that they are worth asking for. */
bool judge_gpus(subject *item, trial *tried);
bool depends_on_gpus(const trial *tried);

/* The objects of a trial that are cubridge's stand-ins. */
cbr_list stand_ins_of(cbr_arena *arena, const trial *tried);

/* What a stand-in forwards to. NULL for a real library, or if that does not resolve. */
const loaded *library_behind(const trial *tried, const loaded *object);

/* The newest CUDA major that stand-ins bring into a trial, or 0. */
int major_behind_stand_ins(const trial *tried);

/* Adds the functions that `user` imports from stand-ins, and that those refuse or lack. */
void add_unserved_imports(cbr_arena *arena, const cbr_list *stand_ins, const loaded *user,
                          cbr_list *refused, cbr_list *undefined);

#endif
