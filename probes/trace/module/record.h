/* The log that the audit module writes and cuprobe reads. Every process appends to the one file, a
 * whole record in one system call: this header, and then two strings, each ended by a NUL. */
#ifndef PROBES_TRACE_MODULE_RECORD_H
#define PROBES_TRACE_MODULE_RECORD_H

#include <stdint.h>

typedef enum record_kind {
    RECORD_PROGRAM,    /* the path given to execve(), and the working directory */
    RECORD_NAME,       /* the kernel's short name for the process, and the program's real path */
    RECORD_VARIABLE,   /* NAME=VALUE, for those that bear on loading */
    RECORD_FORK,       /* `object` is the parent's `process` */
    RECORD_ASK,        /* `object` asks for a name, in a working directory */
    RECORD_TRY,        /* ld.so tries a file that exists; `detail` is its LA_SER_ rule */
    RECORD_OPEN,       /* `object` has been mapped from a path */
    RECORD_CONSISTENT, /* ld.so has no more to map for now */
    RECORD_CLOSE,      /* `object` is unmapped; `detail` is a relocation_state */
    RECORD_EXIT,       /* the process has called exit() */
    RECORD_KINDS
} record_kind;

typedef enum relocation_state { RELOCATION_UNKNOWN, RELOCATED, NOT_RELOCATED } relocation_state;

typedef struct record {
    uint32_t size; /* with the strings */
    uint16_t kind, detail;
    uint32_t pid;
    uint32_t requests; /* that the process has made so far, those before a fork included */
    uint64_t process;  /* new after each fork and exec, and distinct between PID namespaces */
    uint64_t object;   /* the address of a link map */
} record;

enum {
    LOG_MAX_BYTES = 64 << 20,
    LOG_PATH_BYTES = 256,

    /* A process that cannot write a record gives the log this mode, which takes neither a
     * descriptor nor space on the disk. */
    LOG_MODE = 0600,
    LOG_MODE_INCOMPLETE = 0700
};

/* cuprobe replaces this text with the log's path, in each copy of the module that it writes. */
#define LOG_PATH_PLACEHOLDER "(the path of the log)"

#endif
