/* What is compiled into an ld.so. Nix, Guix and EESSI bring their own, and distributions differ, so
 * it is read from the file's strings. The file is never run. */
#ifndef PROBES_BINARY_INTERPRETER_H
#define PROBES_BINARY_INTERPRETER_H

#include "probes/binary/binary.h"

#if defined(__x86_64__)
#define SYSTEM_INTERPRETER "/lib64/ld-linux-x86-64.so.2"
#else
#define SYSTEM_INTERPRETER "/lib/ld-linux-aarch64.so.1"
#endif

typedef struct interpreter {
    const char *path;
    binary *file;

    /* For any other ld.so, or one that cannot be read, the rest is as in a plain build of glibc. */
    bool is_glibc;
    cbr_version release; /* unknown before 2.33 */

    const char *cache_path, *preload_path; /* empty if it reads none */
    bool cache_is_per_program;             /* as in Guix, where it also comes before RUNPATH */
    cbr_list default_folders;
    cbr_list subfolder_names;      /* for this processor, in the order of the search; "" is last */
    const char *lib;               /* the value of $LIB */
    bool can_start_with_execstack; /* it knows glibc.rtld.execstack=2 */
    bool can_widen_static_tls;     /* it knows glibc.rtld.optional_static_tls */
    bool heeds_segment_alignment;  /* it holds a segment to its p_align, as before 2.35 */
} interpreter;

interpreter *interpreter_read(binaries *files, const cbr_machine *machine, const char *path);

/* True if it is glibc 2.`minor` or later. */
bool interpreter_is_at_least(const interpreter *ldso, int minor);

#endif
