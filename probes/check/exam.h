/* What the stages of a check share: the subjects, their trials and problems, and NVIDIA's names.
 * check.h has the order of the stages. */
#ifndef PROBES_CHECK_EXAM_H
#define PROBES_CHECK_EXAM_H

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/internal.h"
#include "probes/binary/definers.h"
#include "probes/binary/ldso.h"
#include "probes/machine/driver.h"
#include "probes/packages/requirements.h"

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

    /* Who asks for the name or the symbol, and who should have defined the symbol; may be NULL. */
    const loaded *user, *provider;

    /* A file that can serve in place of `path`, where the catalog has no say. */
    const char *spare;

    bool is_loaders; /* the subject's own loader would say it, so its words and its fix stand */
} problem;

typedef struct trial {
    ldso_process process;
    loaded *root;
    loaded *driver;
    cbr_list uses, problems;
    int cuda_major; /* 0 if its libraries do not tell */
    bool uses_cuda;
    bool names_driver;  /* a package that the user named may open the driver, or do without it */
    int driver_version; /* 0 if unknown; likewise the GPUs */
    cbr_gpu_range gpus;
    const cbr_candidate *newer_driver; /* one that starts, where `driver` is too old */
    string_map homes;                  /* of families of symbols */

    cbr_set linked;        /* the libraries that it calls through cubridge's link libraries */
    cbr_set linked_majors; /* that those may come from */
} trial;

/* A folder of links, and what must be preloaded from it because an RPATH would win. */
typedef struct repair {
    string_map links;
    cbr_list names;      /* of the links, each after those that it needs */
    cbr_list neighbours; /* more links, for what those would find from their real places */
    string_map explored; /* the files whose neighbours are linked */
    cbr_list operands;   /* that it was planned for */
    cbr_list preloads;
    cbr_list on_demand; /* names that are not to be loaded until something asks for them */
    bool may_stand_in, has_stand_ins;
    int newer_major; /* that its stand-ins forward to; 0 until that is settled */
} repair;

/* Where a run has been watched, these take the place of a trial's predictions. */
struct subject;
typedef struct witness {
    loaded *(*link)(struct subject *item, const repair *plan, trial *out);
    void (*judge)(struct subject *item, trial *tried);
} witness;

typedef struct subject {
    struct exam *exam;
    const char *path;
    binary *file;
    const char *operand; /* what the user named: this file, or a folder above it */
    const char *site;    /* its site-packages, or NULL */
    const char *group;   /* its Python package, or else the operand */
    witness *witness;    /* or NULL */
    trial now;
    string_map wants;  /* what spares must offer, by major; made on first use */
    bool is_in_doubt;  /* its package is required by the one that was named, but may not be imported
                        */
    bool set_aside;    /* an optional back end, or a launcher */
    bool repairable;   /* cuprobe run would end its errors */
    bool shim_repairs; /* only cuprobe run --shim would */
} subject;

typedef enum inquiry {
    ASK_EVERYTHING,
    ASK_IF_IN_DOUBT, /* start only a driver whose name does not show that it fits */
    ASK_NO_DRIVER
} inquiry;

/* How far cubridge's own link libraries are followed. */
typedef enum link_weight {
    LINKS_CHOSEN, /* to the libraries that the subject's loader would choose on the machine */
    LINKS_NOTED,  /* to their names, which is all that holds on any machine */
    LINKS_IGNORED /* not at all: a repair leaves them to the subject's loader */
} link_weight;

/* What kin.c has worked out from the first `known` subjects. */
typedef struct kinship {
    size_t known;
    string_map groups, answers;
} kinship;

typedef struct exam {
    cbr_arena *arena;
    cubridge_report *report;
    int seconds; /* that NVIDIA's code may take to answer */
    inquiry inquiry;
    cbr_survey survey; /* the loader's view of the machine */
    cbr_stock spares;  /* what it finds; empty until `has_spares` */
    ldso_machine ldso;
    cbr_list operands, subjects;
    cbr_list wheels, wheel_homes; /* subjects/wheels keeps these */
    string_map subject_files;     /* by their real paths */
    kinship kin;
    driver_probe *driver_probe;
    string_map driver_companions;
    string_map indexes, habits, packages, cudnns; /* what has been learned, by path */
    definers hosts; /* what the programs load, any of which could be the host of a plugin */
    string_map listed_for_sites, claimants, declarers, losses, choices;
    string_map sites, owners, requirements, imports, libraries, wheel_paths, earlier;
    string_map symbols;                                  /* demangled */
    string_map stubs, spare_files, definers, neighbours; /* likewise */
    bool has_spares;
    link_weight link_libraries;
    struct scratch *scratch;   /* scratch.c keeps this */
    cbr_list opens;            /* names that the subjects are known to open */
    const char *run_arguments; /* for cuprobe run, if the whole command is known; or NULL */
} exam;

/* The site-packages folder that a path lies in or is, or NULL. */
const char *site_around(exam *state, const char *path);

/* The Python packages that others build their GPU code on, by their names. It ends with NULL. */
extern const char *const gpu_frameworks[];

bool is_nvidia_library(const char *name);
bool is_nvidia_object(const loaded *object);

/* The catalog's library that a file is, or is a part of. */
cbr_library_id owner_of(const char *name);

/* True for a soname that the catalog's core does not have, such as cuTENSOR's or CUDA 10's. */
bool is_outside_catalog(const char *soname);

/* majors.c has these three. The first is the CUDA major of a linked trial; 0 if nothing tells. */
int major_of_uses(const trial *tried);

/* The CUDA major that a subject needs this soname from; 0 if nothing tells. */
int major_for(const subject *item, const char *soname);

/* The release of a cudart that is linked into an object, or 0. */
int static_runtime_of(const loaded *object);

/* Advises a build of `name` for the newest CUDA major that runs here; NULL if none does. */
const char *older_build_fix(const cbr_question *question, const char *name);

/* This is not a literal, which cuprobe would take for a library that it opens when it checks
 * itself. */
const char *cudnn_8_soname(cbr_arena *arena);

/* An object's path, or its target if it is one of a planned folder's links. */
const char *shown_path(const loaded *object);

/* An object in words, such as "/usr/lib/libcufft.so.11 (11.2.1, through ld.so.cache)". */
const char *describe_object(cbr_arena *arena, const loaded *object);

/* True for what ld.so finds in the system's folders or preloads, and for glibc and GCC's runtimes.
 */
bool is_system_object(const loaded *object);
bool is_system_runtime(const char *name);

/* True if an error has been laid on this file. */
bool is_blamed(const trial *tried, const char *path);

/* The fix for an object that a variable has put in front, or else NULL. */
const char *shadowing_fix(cbr_arena *arena, const loaded *object);

/* Advice, and below it the commands that preload this file. */
const char *preload_fix(cbr_arena *arena, const char *advice, const char *path);

void add_use(const subject *item, trial *tried, use wanted);
void add_problem(const subject *item, trial *tried, problem found);
#define ADD_PROBLEM(item, tried, ...) add_problem(item, tried, (problem){__VA_ARGS__})
void add_link_problem(const subject *item, trial *tried, const ldso_fault *fault,
                      cubridge_severity severity);

/* dlopen() by `user`, with its use and, if it fails, its problem. Returns NULL then. */
loaded *open_by_name(subject *item, trial *tried, loaded *user, const char *name,
                     cubridge_severity if_absent);

/* Turns the errors into warnings, from this index of the problems on. */
void doubt_errors(trial *tried, size_t from);

void add_driver_problem(subject *item, trial *tried, cubridge_status code, const char *message,
                        const char *fix);
bool has_error(const trial *tried);
bool is_in_use(const trial *tried, cbr_set libraries);

/* What a problem is about, as a soname. */
const char *name_of(const problem *found);

/* A trial's driver and GPUs, as the loader's judgements take them. */
cbr_question machine_of(const subject *item, const trial *tried);

/* True for a major of the catalog that the subject's driver and GPUs do not rule out. */
bool machine_runs_major(const subject *item, int cuda_major);

#endif
