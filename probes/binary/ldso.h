/* A model of glibc's ld.so: which file it would take for each name, and where it would give up.
 * Nothing is loaded or run. The tests compare it with the real one on random layouts. */
#ifndef PROBES_BINARY_LDSO_H
#define PROBES_BINARY_LDSO_H

#include "probes/binary/elsewhere.h"

typedef struct ldso_machine {
    cbr_arena *arena;
    binaries files;
    const cbr_machine *machine;
    const elsewhere *there;          /* the machine that is meant, if it is not this one */
    string_map interpreters, caches; /* by path */
    string_map noexec;               /* of each file that has been found, whether its mount is */
} ldso_machine;

void ldso_machine_read(cbr_arena *arena, const cbr_machine *machine, ldso_machine *out);

/* What a process is started with. */
typedef struct ldso_environment {
    const char *library_path, *preload; /* may be NULL */

    /* A folder of links that does not exist yet, first on the library path: name to target. Paths
     * below LDSO_PLANNED_FOLDER refer to it. */
    const string_map *planned_links;
} ldso_environment;

#define LDSO_PLANNED_FOLDER "/(planned)"

typedef struct loaded {
    binary *file;
    const char *name; /* by which it was first asked for */
    const char *path; /* as ld.so spells it */
    const char *found_by;
    struct loaded *loader; /* NULL for the first object and for preloads */
    bool linked;           /* its own dependencies have been looked for */
    bool at_start;         /* ld.so loads it with the program, and not for dlopen() */
    bool knows_run_path;
    cbr_list run_path;
    struct loaded *first;      /* the first in its chain of loaders, which may be itself */
    struct loaded *next_rpath; /* the nearest of its loaders whose RPATH adds to its own, or NULL */
    cbr_list uses;             /* the names that the process's owner has noted for it */
} loaded;

typedef enum ldso_fault_kind {
    LDSO_NOT_FOUND, /* `path`, if set, is a file of that name that was passed over */
    LDSO_BAD_FILE,  /* ld.so stops at `path`, though a good file may come later */
    LDSO_NO_VERSION,
    LDSO_NO_SYMBOL
} ldso_fault_kind;

typedef struct ldso_fault {
    ldso_fault_kind kind;
    loaded *user;
    const char *name; /* the soname, symbol version or symbol */
    const char *path, *found_by;
    cbr_verdict file;
    loaded *provider; /* that should have defined the version or symbol; may be NULL */
    bool lazy;        /* the symbol is only looked up when it is first called */
} ldso_fault;

typedef struct ldso_process {
    ldso_machine *machine;
    ldso_environment environment;
    loaded *program;              /* NULL if a library is linked without knowing its host */
    struct ldso_process *started; /* what a host has loaded before it opens the subject, or NULL */
    cbr_list objects;
    cbr_list faults;
    string_map by_name, by_file; /* the second goes by real paths */
    size_t linked;               /* the objects before this have been linked */
    string_map searches;         /* by symbol, the objects that are known not to define it */
    cbr_list library_folders;

    /* ldso_start() takes these from the program or the host. Without one, they are the system's. */
    struct ldso_rules *rules;
    const char *interpreter; /* the one that a library without a host was built for, or NULL */
    const char *privileges;  /* why ld.so distrusts the environment, as in "is setuid"; or NULL */

    /* Each may be NULL, and returns a file that the host loads under this name, or NULL. The first
     * is asked before ld.so searches, and the second if that finds nothing. */
    const char *(*host_preloads)(void *host, const loaded *user, const char *name);
    const char *(*host_supplies)(void *host, const loaded *user, const char *name);
    void *host;

    /* This may be NULL too. It gives what an earlier dlopen() has loaded under a name, or NULL. */
    const loaded *(*has_loaded)(void *history, const struct ldso_process *process,
                                const char *name);
    void *history;
} ldso_process;

/* Links a program, or a library as if `host` opened it. Of `host`, which may be NULL, the
 * RPATH, the ld.so, the privileges and the libraries count. Returns the subject. */
loaded *ldso_start(ldso_process *process, binary *subject, const char *path, binary *host);

/* dlopen() by `user`. Returns NULL and fills `fault` if the name does not resolve. Faults among the
 * library's own dependencies go to the process. */
loaded *ldso_open(ldso_process *process, loaded *user, const char *name, ldso_fault *fault);

bool ldso_has_loaded(const ldso_process *process, const binary *file);

/* False for what comes with the program, with the subject's host, or with a preload. */
bool ldso_is_opened_later(const ldso_process *process, const loaded *object);

/* The last value that GLIBC_TUNABLES gives a tunable within its bounds, or else `otherwise`. */
long ldso_tunable(const ldso_process *process, const char *name, long least, long most,
                  long otherwise);

void ldso_add_fault(ldso_process *process, ldso_fault fault);

/* Adds a fault for each symbol version, and the first symbol of each library, that is missing.
 * Without `unversioned_too`, symbols that a host could supply are not looked at. */
void ldso_bind(ldso_process *process, bool unversioned_too);

/* The names of those others, if nothing in the process defines them. */
cbr_list ldso_undefined(ldso_process *process, const loaded *user);

/* The folders of an object's RPATH or RUNPATH. */
cbr_list ldso_run_path(const ldso_process *process, const loaded *object);

/* ldso_search.c has the rest. */

/* The ld.so that links a process, and the cache that it reads. */
typedef struct ldso_rules {
    const interpreter *ldso;
    bool is_systems;
    const char *cache_path;
    const string_map *cache;
    string_map *subfolders; /* of each folder that has been searched, those that exist */
} ldso_rules;

const ldso_rules *ldso_rules_of(ldso_process *process);

bool ldso_is_in_default_folder(ldso_process *process, const char *path);

/* Whether a sound library at this path can be mapped. */
cbr_verdict ldso_judge_mount(ldso_machine *machine, const char *path);

/* Where a name leads, before asking whether that file is loaded already. */
binary *ldso_search(ldso_process *process, loaded *user, const char *name, ldso_fault *where);

#endif
