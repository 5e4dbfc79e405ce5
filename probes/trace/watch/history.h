/* What each process asked ld.so for, read from the audit module's log. ld.so does not show a
 * request for a name that is loaded already. All paths here are absolute. */
#ifndef PROBES_TRACE_WATCH_HISTORY_H
#define PROBES_TRACE_WATCH_HISTORY_H

#include "probes/base/map.h"

typedef enum fate {
    FATE_NOT_FOUND,
    FATE_NOT_MAPPED, /* the file is unusable, or was only asked after, as with RTLD_NOLOAD */
    FATE_LOADED,
    FATE_UNDONE, /* mapped, and given up over a dependency, a symbol version or a symbol */
    FATE_CLOSED  /* loaded, and later unloaded */
} fate;

typedef struct request {
    const char *name;
    const char *directory;       /* the working directory at the time */
    const char *path, *found_by; /* NULL if no file was found */
    fate fate;
    struct request *asker; /* the request that brought in the object that asks */
    struct request *root;  /* the dlopen() that it is part of, or the program */
    const struct process *process;
    bool maybe_undone; /* it was closed at once, and the file has no RELRO to show why */
} request;

typedef struct process {
    int pid;
    const char *name;       /* the kernel's short one */
    const char *started_as; /* with its links kept, which decide a Python's environment */
    const char *library_path, *preload, *visible_devices; /* NULL if unset */
    const struct process *parent;                         /* NULL unless it was forked */
    request *program;
    cbr_list requests; /* in order; a forked process begins with its parent's */
    bool started;      /* ld.so got as far as running it */
    bool exited;       /* through exit(), and not by exec, _exit() or a signal */

    /* The reader's place. */
    string_map objects;
    request *asking, *adding;
} process;

typedef struct history {
    cbr_arena *arena;
    cbr_list processes; /* one for each exec, and for each fork that went on to load */
    const process *last_to_load;
    bool damaged; /* records are lost */

    string_map by_identity;
    size_t bytes_read;
} history;

/* Takes in what has been added to the log since the last call. */
void history_read(history *seen, const char *log);

/* True for a call of dlopen(), as against a dependency. */
bool is_dlopen(const request *asked);
bool was_mapped(const request *asked);
bool has_succeeded(const request *asked);

#endif
