/* Wheels as operands. They are installed into temporary Python environments, together with sketches
 * of the NVIDIA wheels that they require. The later stages then judge them as any installed
 * package, and only their words and fixes differ. */
#ifndef PROBES_CHECK_SUBJECTS_WHEELS_WHEELS_H
#define PROBES_CHECK_SUBJECTS_WHEELS_WHEELS_H

#include "probes/check/subjects/subjects.h"
#include "probes/packages/nvidia_wheels.h"
#include "probes/wheel/wheel.h"

typedef struct given_wheel {
    wheel_file file;
    cbr_list extras; /* that were named with it */
    bool is_installed;
} given_wheel;

/* A given wheel in one environment. */
typedef struct placed_wheel {
    given_wheel *given;
    struct wheel_home *home;
    package *record;
    cbr_list files;                   /* the paths of those that were unpacked */
    cbr_list extras;                  /* that the user or another wheel asks for */
    struct placed_wheel *required_by; /* NULL if it is examined for its own sake */
    const char *operand;              /* what its subjects have for that */
} placed_wheel;

/* One of NVIDIA's, which is required and was not given. */
typedef struct assumed_wheel {
    const char *name;
    const char *versions; /* all that is required of it */
    const placed_wheel *by;
    bool is_indirect;    /* only another of NVIDIA's wheels requires it */
    const char *version; /* as version_pip_takes() gives it; NULL if none is known to fit */
    cbr_list editions;   /* that it holds in that version; none if the catalog lacks it */
} assumed_wheel;

/* Any other package that a wheel requires or uses, and that was not given. */
typedef struct absent_package {
    const char *name;
    const char *versions;
    const placed_wheel *by;
    bool is_required, is_linked, is_imported;
    const package *borrowed; /* the one that the shell's python3 has, if that takes its place */
} absent_package;

typedef struct wheel_home {
    const char *root, *site;
    int python; /* the minor version of Python 3 */
    cbr_list wheels, assumed, absent;
} wheel_home;

/* operands.c takes note of a wheel, which may have extras as in app.whl[cuda], and of a folder's
 * wheels. Both are false if there is none. A wheel that cannot be used is reported. */
bool add_wheel(exam *state, const char *operand);
bool add_wheels_in(exam *state, const char *folder);
void report_refusal(exam *state, const given_wheel *wheel);

/* These give NULL for a path in no such environment, or for one of another package. */
const wheel_home *home_around(const exam *state, const char *path);
const placed_wheel *wheel_holding(const exam *state, const char *path);
const placed_wheel *wheel_named(const wheel_home *home, const char *name);
const assumed_wheel *assumed_named(const wheel_home *home, const char *name);

/* The assumed wheel that a library's file is a sketch of, or NULL. */
const assumed_wheel *assumed_holding(const exam *state, const char *path);

/* The paths of a wheel's sound ELF files, and of what it has at the top of site-packages. */
cbr_list binaries_of(exam *state, const placed_wheel *wheel);
cbr_list top_levels_of(cbr_arena *arena, const placed_wheel *wheel);

/* True if it is required in exactly one release. */
bool is_pinned(const assumed_wheel *wheel);

/* A wheel's path with its extras and one more, which may be NULL, as a word for pip or cuprobe. */
const char *wheel_word(cbr_arena *arena, const given_wheel *wheel, const char *extra);

/* resolve.c works out what the wheels of an environment require. */
void resolve_requirements(exam *state, wheel_home *home);

/* sketches.c installs the assumed wheels. It reports why and returns false if it cannot. */
bool install_assumed_wheels(exam *state, const wheel_home *home);

/* absent.c finds out which absent packages matter, and lets the shell's python3 supply them. */
void weigh_absent_packages(exam *state, wheel_home *home);

/* The minor version of that Python, or 0. */
int python_of_shell(exam *state);

/* True if its name suggests that the package has this library, or that it brings CUDA along. */
bool may_hold(cbr_arena *arena, const absent_package *other, const char *soname);
bool is_for_cuda_by_name(const absent_package *other);

/* contents.c adds the subjects of an environment. */
void add_wheel_subjects(exam *state, const wheel_home *home);

#endif
