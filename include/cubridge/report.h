/* Why a call did what it did: its diagnostics, and every library that it considered.
 *
 * Ownership: the caller creates and destroys a report. Calls append to it. Whatever a report
 * returns stays valid until it is cleared or destroyed. Every call that takes a report accepts
 * NULL, which discards the details.
 *
 * Thread safety: one thread at a time per report.
 *
 * Errors: a call that fails adds at least one error, and the first that it adds is the root cause
 * and carries the status it returned. A call that succeeds adds no error. */
#ifndef CUBRIDGE_REPORT_H
#define CUBRIDGE_REPORT_H

#include <cubridge/status.h>

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cubridge_report cubridge_report;

typedef enum cubridge_severity {
    CUBRIDGE_NOTE = 0,
    CUBRIDGE_WARNING = 1,
    CUBRIDGE_ERROR = 2
} cubridge_severity;

/* No string is NULL; one that does not apply is empty. Strings hold paths as they are on disk, so
 * escape them for a terminal or use cubridge_report_text(). Only a line break in a name that
 * `message` or `fix` quotes is escaped already, as \x0a. Later releases append fields. */
typedef struct cubridge_diagnostic {
    cubridge_status code;
    cubridge_severity severity;
    const char *library;
    const char *path;
    const char *message; /* one line, then any further lines of detail */
    const char *fix;     /* never empty in an error; one step or command a line */
} cubridge_diagnostic;

/* A file that could have served as a library. The rules for strings are the same. */
typedef struct cubridge_candidate {
    const char *name; /* such as "cublasLt" */
    const char *soname;
    const char *path;
    const char *version;  /* the library's own, such as "12.4.5"; empty if unknown */
    const char *found_by; /* the search rule, such as "LD_LIBRARY_PATH" */
    const char *reason;   /* why it lost; empty if selected */
    cubridge_status code; /* what rules it out; CUBRIDGE_OK if it would have worked */
    int cuda_major;       /* 0 if unknown, and for the driver */
    bool selected;
    bool verified; /* it is loaded, and `version` comes from its own version call */
} cubridge_candidate;

/* NULL if memory is short. */
cubridge_report *cubridge_report_create(void);
void cubridge_report_destroy(cubridge_report *report);
void cubridge_report_clear(cubridge_report *report);

/* Entry `index`, in the order added; NULL past the end. */
const cubridge_diagnostic *cubridge_report_diagnostic(const cubridge_report *report, size_t index);
const cubridge_candidate *cubridge_report_candidate(const cubridge_report *report, size_t index);

/* The first error, or NULL. */
const cubridge_diagnostic *cubridge_report_error(const cubridge_report *report);

/* The candidate most recently selected for `library`, or NULL. */
const cubridge_candidate *cubridge_report_selected(const cubridge_report *report,
                                                   const char *library);

/* The diagnostics of at least this severity, as lines that are safe to print on a terminal.
 * Empty if there are none. */
const char *cubridge_report_text(cubridge_report *report, cubridge_severity at_least);

#ifdef __cplusplus
}
#endif
#endif
