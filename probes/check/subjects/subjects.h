/* From what the user named to the ELF files that are worth a trial. */
#ifndef PROBES_CHECK_SUBJECTS_SUBJECTS_H
#define PROBES_CHECK_SUBJECTS_SUBJECTS_H

#include "probes/check/exam.h"
#include "probes/packages/imports.h"

/* Adds the subjects of a file, a folder, a command or a Python module. False if it is none of
 * these. Of a wheel it only takes note: see exam_install_wheels(). */
bool exam_add_operand(exam *state, const char *operand);

/* Its parts add a package or module as an operand, one as part of another operand, and one file. */
void add_module(exam *state, const char *path);
void add_top_level(exam *state, const char *path, const char *operand);
void add_subject_at(exam *state, const char *path, const char *operand, const char *site);

/* wheels/install.c installs the wheels among the operands, and adds their subjects. Wheels depend
 * on each other, so call it after the last exam_add_operand(). */
void exam_install_wheels(exam *state);

/* command_line.c adds the programs that a command starts. */
void exam_add_command(exam *state, const cbr_list *words);

/* lone_subject.c makes a subject of exactly this file. It is not added to the exam. */
subject *lone_subject(exam *state, const char *given);

/* file_kinds.c has these. */
const char *find_command_path(cbr_arena *arena, const char *command);
const char *package_folder(cbr_arena *arena, const char *site, const char *path);
bool is_python(const char *path);

bool is_script(cbr_arena *arena, const char *path);
bool looks_like_library(const char *name);

/* The path with its folder resolved. A link in the last component is kept, since it decides a
 * library's $ORIGIN, a Python's venv, and which package a file belongs to. */
const char *in_real_folder(cbr_arena *arena, const char *path);

/* A file's first few bytes, up to any NUL. */
const char *start_of_file(cbr_arena *arena, const char *path);

/* walk.c lists the shared objects below a folder afresh, and its programs too if asked. */
cbr_list index_folder(exam *state, const char *folder, bool programs_too);

/* The shared objects, listed once: their paths, and the same from name to path. */
const cbr_list *libraries_below(exam *state, const char *folder);
const string_map *library_index(exam *state, const char *folder);

/* owners.c lists the packages of pip and conda in the environment around a path. */
const cbr_list *installed_packages(exam *state, const char *path);

/* The pip package of this name that the Python of a site-packages finds, and the one that a path
 * belongs to. */
package *package_named(exam *state, const char *site, const char *name);
package *package_of(exam *state, const char *path);

/* modules.c has the rest. */
#define MODULE_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* The path that the shell's python3 would import under a dotted name, or NULL. With `may_ask`,
 * python3 is started if its folders do not show it. */
const char *find_importable(exam *state, const char *name, bool may_ask);

/* The folders in which the Python of a site-packages finds packages, that one first. */
const cbr_list *sites_around(exam *state, const char *site);

/* What importing a package or a module reaches. NULL for a path that is neither. */
const imports *imports_of(exam *state, const char *folder);

bool is_python_module(const char *path);

/* Python passes over a module with another release's tag. It is left over if one for this release
 * lies beside it. */
bool is_for_another_python(cbr_arena *arena, const char *site, const char *path);
bool is_left_over(cbr_arena *arena, const char *site, const char *path);

/* True if the user named the subject's package or something in it, or else its whole environment.
 */
bool is_named_package(const subject *item);
bool is_in_named_environment(const subject *item);

/* True if importing its package, or the operand, is certain to load the subject. */
bool is_imported(const subject *item);

/* kin.c gives the subjects of a group, or of all if that is NULL, that pass a test. The answer is
 * kept, so a test must look at nothing that changes once the subjects are linked. */
typedef bool subject_test(const subject *item, const char *about);
const cbr_list *subjects_that(exam *state, const char *group, subject_test *test,
                              const char *about);
const cbr_list *subjects_of_group(exam *state, const char *group);

/* The test is about the subject's operand. */
bool any_of_its_group(const subject *item, subject_test *test);

/* Call this when subjects have been dropped. */
void forget_kin(exam *state);

#endif
