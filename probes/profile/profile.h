/* A profile is what a check needs to know of a machine, so that it can be made on another. It is
 * taken on that machine and saved as JSON, or is stated in part by a driver and its GPUs.
 * docs/machines.md gives the format. */
#ifndef PROBES_PROFILE_PROFILE_H
#define PROBES_PROFILE_PROFILE_H

#include "probes/binary/sketch.h"
#include "probes/check/check.h"

#define PROFILE_KIND "cuprobe profile"
enum { PROFILE_SCHEMA = 1, PROFILE_LAST_MAJOR = 31 };

/* Where a stated driver's libraries lie, which no report shows, and how they are found. */
#define STATED_FOLDER "/stated"
#define STATED_FOUND_BY "--driver"

typedef struct profiled_library {
    const char *path; /* the real one */
    cbr_list links;   /* the other paths that lead to it */
    sketch names;
    const char *presumed; /* as in `binary` */

    /* The rest is known for NVIDIA's libraries alone, and is as in `binary` and its candidate. */
    cbr_version version;
    int cuda_major, runtime;
    bool verified;
    cbr_list gpu_code, architectures, opens;
} profiled_library;

/* What its ld.so finds under a name, without a run path. */
typedef struct profiled_name {
    const char *name;
    listing found;
} profiled_name;

typedef struct profile {
    const char *name; /* the host's; empty if the machine was only stated */
    const char *file; /* that it was read from, or NULL */
    const char *processor;
    bool wsl;

    const char *driver_release, *kernel_release; /* empty if unknown */
    driver_answer driver;

    /* A machine that was only stated has just the driver's libraries, and no glibc. */
    cbr_version glibc;
    interpreter ldso;   /* its path and its abilities */
    cbr_list libraries; /* of profiled_library: NVIDIA's, and the C and C++ runtimes */
    cbr_list names;     /* of profiled_name, for those */
    cbr_list others;    /* the names of all else that its ld.so finds */
} profile;

/* take.c profiles this machine, with an exam that has been begun and has no subjects. */
profile take_profile(exam *state);

/* write.c and read.c turn it into JSON and back. The second reports why if it returns false. */
const char *profile_as_json(cbr_arena *arena, const profile *machine);
bool read_profile(cbr_arena *arena, const char *file, profile *machine, cubridge_report *report);

/* The members of an object that names the machine, its driver, its GPUs and its glibc. */
const char *profile_summary_as_json(cbr_arena *arena, const profile *machine);

/* stated.c has these. The first is a machine with this one's libraries, a driver of any age, and
 * GPUs that are not known. */
profile stated_machine(cbr_arena *arena);

/* `text` is a release such as 535 or 535.104.05, or a CUDA version such as 12.2. False if it is
 * neither. */
bool state_driver(cbr_arena *arena, profile *machine, const char *text);

/* `text` is a list such as 70,80. False if it is not. */
bool state_gpus(cbr_arena *arena, profile *machine, const char *text);

/* The first CUDA whose driver has a function, or 0 if none is known to. */
int driver_function_since(const char *name);

/* suppose.c has an exam judge for that machine. Call it before any subject is added. It reports why
 * if it returns false. */
bool exam_suppose(exam *state, const profile *machine);

/* kinds.c says which libraries a profile describes in full. */
bool comes_with_driver(const char *name);
bool is_profiled(const char *name);

/* Words such as "driver 535.104.05 (CUDA 12.2)" and "sm_70, sm_80", from wording.c. */
const char *driver_in_words(cbr_arena *arena, const profile *machine);
const char *gpus_in_words(cbr_arena *arena, const profile *machine);

#endif
