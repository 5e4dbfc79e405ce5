/* A profile is what a check needs to know of a machine, so that it can be made on another. It is
 * taken on that machine and saved as JSON, or is stated in part by a driver and its GPUs.
 * docs/machines.md gives the format. */
#ifndef PROBES_PROFILE_PROFILE_H
#define PROBES_PROFILE_PROFILE_H

#include "probes/binary/sketch.h"
#include "probes/check/check.h"

#define PROFILE_KIND "cuprobe profile"
enum { PROFILE_SCHEMA = 1, PROFILE_LAST_MAJOR = 31 };

/* Where a stated driver's libraries lie, which no report shows. */
#define STATED_FOLDER "/stated"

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
    const driver_answer *started; /* for a libcuda other than the profile's driver; no GPUs */
} profiled_library;

/* What its ld.so finds under a name, without a run path. */
typedef struct profiled_name {
    const char *name;
    listing found;
} profiled_name;

typedef struct folder_link {
    const char *path, *target;
} folder_link;

typedef struct profile {
    const char *name; /* the host's; empty if the machine was only stated */
    const char *file; /* that it was read from, or NULL */
    const char *processor;
    bool wsl;

    const char *driver_release, *kernel_release; /* empty if unknown */
    const char *driver_path;                     /* the real one, or empty */
    driver_answer driver;

    /* A machine that was only stated has just the driver's libraries, and no glibc. */
    cbr_version glibc;
    interpreter ldso;   /* its path and its abilities */
    cbr_list libraries; /* of profiled_library: NVIDIA's, and the C and C++ runtimes */
    cbr_list names;     /* of profiled_name, for those and all others */
    cbr_list others;    /* the paths of the other libraries in the system's folders */
    cbr_list links;     /* of folder_link, in those folders */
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

/* system_folders.c knows the folders of which each machine has its own. The second lists all their
 * libraries, and adds to a list of folder_link. */
bool is_in_system_folder(const exam *state, const char *path);
cbr_list list_system_folders(const exam *state, cbr_list *links);

/* kinds.c says which libraries a profile describes in full. */
bool comes_with_driver(const char *name);
bool is_profiled(const char *name);

/* Words such as "driver 535.104.05 (CUDA 12.2)" and "sm_70, sm_80", from wording.c. */
const char *driver_in_words(cbr_arena *arena, const profile *machine);
const char *gpus_in_words(cbr_arena *arena, const profile *machine);

#endif
