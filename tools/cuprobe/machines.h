/* The machines that check's options name, and its answers for them. */
#ifndef TOOLS_CUPROBE_MACHINES_H
#define TOOLS_CUPROBE_MACHINES_H

#include "probes/profile/profile.h"
#include "tools/cuprobe/session.h"

/* One machine's answer. It lasts as long as the session's arena, and then its report is to be
 * destroyed. */
typedef struct answer {
    cubridge_report *report;
    const char *settle_with;  /* NULL unless it cannot tell */
    const char *shim;         /* the member of the JSON */
    const char *without_cuda; /* an operand that has no CUDA support, or NULL */
} answer;

/* `machine` is NULL for this one. Says why and returns false if an operand names nothing, or
 * if that machine cannot be judged here. */
bool check_one(session *run, const profile *machine, answer *out);

/* True if the answer fails the command, with --strict if that was given. */
bool is_refused(const session *run, const answer *given);

/* The members that check adds to a report's JSON. */
cbr_list answer_members(cbr_arena *arena, const answer *given);

/* Applies --driver and --arch. Says why and returns false if one is bad. */
bool restate(session *run, cbr_arena *arena, profile *machine);

/* table.c answers for each profile of --on, and returns the exit status. */
int check_on_profiles(session *run);

#endif
