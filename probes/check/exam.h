/* The examination of someone else's binaries, which check, run and env share:
 *
 *     subjects --> trial --> triage --> repair --> verdict
 *
 * A trial links one subject as ld.so would, follows what it opens at run time, and lists its
 * problems. Triage sets optional back ends aside. A repair is a planned folder of links, and is
 * only offered once a second trial with it has passed. The verdict folds problems into causes.
 * With --shim, a repair may fill its gaps with stand-ins; shim.h has that part. */
#ifndef CUPROBE_EXAM_H
#define CUPROBE_EXAM_H

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/lookup.h"
#include "probes/binary/ldso.h"
#include "probes/packages/packages.h"
#include "tools/cuprobe/session.h"

/* A CUDA library that the subject's own code asks for. */
typedef struct use {
    cbr_library_id library;
    const char *name;
    loaded *user;
    loaded *object; /* NULL if it does not resolve */
    bool by_name;   /* opened at run time */
} use;

typedef struct problem {
    cubridge_status code;
    cubridge_severity severity;
    cbr_library_id library; /* CBR_NO_LIBRARY if it is not one of the catalog's */
    const char *path;       /* the file at fault, or the one that wants what is absent */
    const char *message;
    const char *fix; /* what ends it for good; NULL if a good copy of `library` does */

    /* Set if ld.so finds nothing under this name. The verdict then works out the code. */
    const char *absent;
} problem;

typedef struct trial {
    ldso_process process;
    loaded *root;
    loaded *driver;
    cbr_list uses, problems;
    int cuda_major; /* 0 if its libraries do not tell */
    bool uses_cuda;
    int driver_version; /* 0 if unknown; likewise the GPUs */
    cbr_gpu_range gpus;
} trial;

/* A folder of links, and what must be preloaded from it because an RPATH would win. */
typedef struct repair {
    string_map links;
    cbr_list names; /* of the links, each after those that it needs */
    cbr_list preloads;
    bool may_stand_in, has_stand_ins;
    int newer_major; /* that its stand-ins forward to; 0 until that is settled */
} repair;

typedef struct subject {
    struct exam *exam;
    const char *path;
    binary *file;
    const char *operand; /* what the user named: this file, or a folder above it */
    const char *site;    /* its site-packages, or NULL */
    const char *group;   /* its Python package, or else the operand */
    trial now;
    string_map wants;  /* what spares must offer, by major; made on first use */
    bool set_aside;    /* an optional back end, or a launcher */
    bool repairable;   /* cuprobe run would end its errors */
    bool shim_repairs; /* only cuprobe run --shim would */
} subject;

typedef enum inquiry {
    ASK_EVERYTHING,
    ASK_IF_IN_DOUBT, /* start only a driver whose name does not show that it fits */
    ASK_NO_DRIVER
} inquiry;

typedef struct exam {
    session *run;
    cbr_arena *arena;
    inquiry inquiry;
    cbr_lookup lookup; /* the loader's view of the machine, which supplies spares */
    ldso_machine ldso;
    cbr_list operands, subjects;
    string_map drivers, indexes, habits, packages, cudnns; /* what has been learned, by path */
    bool has_spares, has_spare_drivers;
} exam;

/* exam.c. Begin, add subjects, examine, and end, whatever the results. */
bool exam_begin(exam *state, session *run, inquiry how);
void exam_examine(exam *state);
bool exam_found_cuda(const exam *state);
void exam_end(exam *state);

/* subjects.c: takes a file, a folder or a command. Says why and returns false if it is none. */
bool exam_add_operand(exam *state, const char *operand);
const char *find_command_path(cbr_arena *arena, const char *command);
const char *package_folder(cbr_arena *arena, const char *site, const char *path);
bool is_python(const char *path);

/* command_line.c: adds the programs that a command starts. */
void exam_add_command(exam *state, const cbr_list *words);

/* The shared objects below a folder, from name to path. */
const string_map *library_index(exam *state, const char *folder);

/* python_host.c: the callbacks of ldso_process, for a subject in a package or a folder. */
const char *package_preloads(void *the_subject, const loaded *user, const char *name);
const char *package_supplies(void *the_subject, const loaded *user, const char *name);
binary *python_of(const subject *item);
bool preloading_is_opt_in(const subject *item);

/* trial.c, parts.c and judge_*.c. `plan` may be NULL. */
void trial_link(subject *item, const repair *plan, trial *out);
void trial_judge(subject *item, trial *tried);
void judge_libraries(subject *item, trial *tried);
void judge_identity(subject *item, trial *tried, const loaded *object);
void open_parts(subject *item, trial *tried);
void judge_parts(subject *item, trial *tried);
void judge_driver(subject *item, trial *tried);
void add_problem(const subject *item, trial *tried, problem found);
void add_link_problem(const subject *item, trial *tried, const ldso_fault *fault,
                      cubridge_severity severity);
bool is_in_use(const trial *tried, cbr_set libraries);
bool has_error(const trial *tried);
bool is_nvidia_library(const char *name);
bool is_nvidia_object(const loaded *object);
cbr_library_id owner_of(const char *name);

/* Its path, or its target if it is one of a planned folder's links. */
const char *shown_path(const loaded *object);

/* Such as "/usr/lib/libcufft.so.11 (11.2.1, through ld.so.cache)". */
const char *describe_object(cbr_arena *arena, const loaded *object);

/* What a driver said when it was started. */
typedef struct driver_answer {
    driver_facts facts;
    cubridge_diagnostic failure; /* its code is CUBRIDGE_OK if it started */
} driver_answer;

/* triage.c */
void set_optional_aside(exam *state);

/* spares.c: the loader's choice for some of a subject's libraries. One subject may use two majors;
 * a major of 0 leaves it to the loader. */
int major_for(const subject *item, const char *soname);
cbr_question question_for(subject *item, int cuda_major);
cbr_choice choose_spares(subject *item, int cuda_major, cbr_set libraries);
const cbr_edition *edition_wanted(subject *item, int cuda_major, cbr_library_id library);
cbr_candidate *choose_spare_driver(exam *state);

/* A file of exactly this name, for what the catalog does not have: cuTENSOR, or CUDA 10. */
bool is_outside_catalog(const char *soname);
const char *find_spare_file(const subject *item, const char *name);

/* Where there is a copy under this name but no spare: the file that is at fault, and why. */
const cbr_candidate *find_near_miss(subject *item, const char *soname, cbr_verdict *why);

/* repair.c. The first adds what the subject needs to a plan, and gives the trial with it. */
void plan_repair(subject *item, repair *plan, trial *repaired);
void plan_driver_alone(exam *state, repair *plan);
void try_with(subject *item, const repair *plan, trial *out);

/* Both link a library and its parts. The second adds the subject's other names for it. */
void link_with_parts(subject *item, repair *plan, const cbr_candidate *candidate);
void link_candidate(subject *item, repair *plan, const cbr_candidate *candidate, int cuda_major);

/* What a problem is about, as a soname. */
const char *name_of(const problem *found);

/* verdict.c and metadata.c: both add to the session's report. */
void report_verdict(exam *state);
void report_packages(exam *state);

/* Those of pip and conda in the environment around a path. */
const cbr_list *installed_packages(exam *state, const char *path);

/* The package that lists this library although the file is gone, or NULL. */
const package *package_that_lost(const subject *item, const char *name, const char **path);
const char *package_command(const exam *state, const package *installed, const char *verb);

#endif
