/* A make-believe machine in a temporary folder, which CUBRIDGE_SYSROOT puts in place of the real
 * one. Paths given to these functions are as that machine sees them, such as "/usr/lib64". */
#ifndef TESTS_MACHINE_H
#define TESTS_MACHINE_H

#include "check.h"

#include <cubridge/cubridge.h>

/* Loading cannot be undone, so each test runs in a process of its own, with an empty machine, an
 * empty environment and a fresh `report`. */
#define MACHINE_TEST(name)           \
    static void name##_body(void);   \
    TEST(name)                       \
    {                                \
        on_new_machine(name##_body); \
    }                                \
    static void name##_body(void)

extern cubridge_report *report;

void on_new_machine(void (*body)(void));

/* Runs `body` in a child of the test, on the same machine, and requires that it passes. */
void in_child(void (*body)(void));

/* Strings that last until the test ends. */
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *at(const char *path);             /* where a path of the machine really is */
const char *built(const char *relative_path); /* a file of the build tree */

void put_bytes(const char *path, const void *bytes, size_t size);
void put_text(const char *path, const char *content);
void put_link(const char *path, const char *target);
void put_fixture(const char *path, const char *fixture); /* from tests/fixtures */
void remove_file(const char *path);
void set_path(const char *variable, const char *path);

/* Fake libraries, from a set such as "12.4" or "cudnn9-cu12": all of them, or those that `only`
 * names. A package has full names and soname links; a wheel has only sonames. */
void put_package(const char *folder, const char *set, const char *only);
void put_sonames(const char *folder, const char *set, const char *only);
void put_wheels(const char *site_packages, const char *set, const char *only);

/* /usr/local/cuda-RELEASE, as NVIDIA lays it out. Returns its library folder. */
const char *put_toolkit(const char *release);

/* `settings` are those of fake_driver.c. */
void put_driver_library(const char *folder, const char *release, const char *settings);
void put_kernel_module(const char *release);
void put_driver(const char *release, const char *settings); /* both, in /usr/lib64 */

/* Counts the libraries of a fake toolkit, without their parts. */
size_t libraries_in(const char *set);

/* Runs the real ldconfig over these folders, which are joined by newlines. */
void put_cache(const char *folders);

/* `names` are libraries joined by spaces, each optionally with a range: "cudnn:8:8". */
cubridge_status find(const cubridge_options *options, const char *names);
cubridge_status load(const cubridge_options *options, const char *names);
cubridge_status save(const cubridge_options *options, const char *names, const char *file);

/* Runs a command of /bin/sh on the machine, where $BIN is the build's programs and $ROOT the
 * machine. Returns its exit status; `output` has both of its streams. */
extern const char *output;
int shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

const cubridge_candidate *candidate_in(const char *library, const char *path_part);
bool is_loaded(const char *soname);
bool driver_started(void);

const char *selected_path(const char *library);
void check_status(cubridge_status actual, cubridge_status expected, const char *file, int line);

#define assert_selected(library, path_part) assert_contains(selected_path(library), path_part)
#define assert_ok(call) check_status(call, CUBRIDGE_OK, __FILE__, __LINE__)
#define assert_exits(status, ...)                             \
    do {                                                      \
        int actual_ = shell(__VA_ARGS__);                     \
        if (actual_ != (status))                              \
            fail_msg("exited with %d:\n%s", actual_, output); \
    } while (0)
#define assert_prints(part) assert_contains(output, part)
#define assert_says(part) assert_contains(cubridge_report_text(report, CUBRIDGE_NOTE), part)

/* The call fails with this code, and the first error agrees and has a message and a fix. */
#define assert_fails(call, code) check_status(call, code, __FILE__, __LINE__)

#endif
