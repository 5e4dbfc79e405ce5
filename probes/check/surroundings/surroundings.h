/* What lies around a subject: copies that ld.so does not take, package records, and the Python code
 * that loads it. */
#ifndef PROBES_CHECK_SURROUNDINGS_SURROUNDINGS_H
#define PROBES_CHECK_SURROUNDINGS_SURROUNDINGS_H

#include "probes/check/subjects/subjects.h"
#include "probes/packages/nvidia_wheels.h"

/* spares.c gives the loader's choice for some of a subject's libraries. One subject may use two
 * majors; a major of 0 leaves it to the loader. */
cbr_question question_for(subject *item, int cuda_major);
cbr_choice choose_spares(subject *item, int cuda_major, cbr_set libraries);
const cbr_edition *edition_wanted(subject *item, int cuda_major, cbr_library_id library);

/* spare_driver.c gives the loader's choice of driver, and the newest one that starts and supports a
 * later CUDA than `driver_version`. Either may be NULL. */
const cbr_candidate *choose_spare_driver(exam *state);
const cbr_candidate *choose_newer_driver(exam *state, int driver_version);

/* These go by the files alone. A driver is in doubt unless it has the kernel module's release. */
bool may_have_newer_driver(const exam *state, const binary *driver, int driver_version);
bool driver_is_in_doubt(const exam *state, binary *driver);

/* One of NVIDIA's files of exactly this name, for what the catalog does not have. The second gives
 * one that defines what a provider fails to, and all else that its user takes from it. */
const char *find_spare_file(const subject *item, const char *name);
const char *find_spare_provider(const subject *item, const ldso_fault *unbound);

/* nvidia_files.c says whether a library is NVIDIA's, by its name or by where it lies. */
bool is_nvidia_file(exam *state, const char *path);

/* True if it is NVIDIA's by its place, and no import of its own wheel would load it. */
bool is_in_library_wheel(exam *state, const char *path);

/* True if `path`, which may be NULL, is a real library of this soname that can be loaded. */
bool is_good_copy(exam *state, const char *path, const char *name);
bool is_stub(exam *state, binary *file);

/* Where there is a copy under this name but no spare, this is the file at fault, and why. */
const cbr_candidate *find_near_miss(subject *item, const char *soname, cbr_verdict *why);

/* installed.c gives the package that lists this library although the file is gone, or NULL. */
const package *package_that_lost(const subject *item, const char *name, const char **path);
const char *package_command(const exam *state, const package *installed, const char *verb);

/* required.c lists a package's requirements, with those that others' extras stand for. */
const cbr_list *all_requirements(exam *state, package *installed);

/* What a package always requires of another, or else in an extra; or NULL. */
const requirement *requirement_on(exam *state, package *user, const char *name);

/* The catalog's libraries of one major whose wheels the subject's package requires, in any extra.
 */
cbr_list declared_editions(const subject *item, int cuda_major);

/* What the subject's package requires of the wheel that holds this soname, or NULL. */
const requirement *own_requirement_for(const subject *item, const char *soname);

/* The same as pip takes it, narrowed to what an installed framework pins; or NULL. */
const char *requirement_for(const subject *item, const char *soname);

/* package_fixes.c gives the commands that meet requirements. The first gives a line for a message,
 * after a newline; it is empty if `wanted` is NULL or allows any version. */
const char *requirement_line(exam *state, const requirement *wanted);
const char *requirement_fix(exam *state, const requirement *wanted);
const char *reinstall_fix(exam *state, const package *installed);
const char *extra_fix(const subject *item, const trial *tried, const requirement *wanted);

/* NULL if all are installed. */
const char *missing_requirements_fix(exam *state, package *installed);

/* Whether the versions say that an extension is for this framework, and how to get one that is.
 * `wanted` is what it requires of the framework, and may be NULL. */
bool fits_framework(cbr_arena *arena, const package *extension, const package *framework,
                    const requirement *wanted);
const char *matching_build_fix(exam *state, const package *extension, const package *framework,
                               const requirement *wanted);

/* earlier.c has ldso_process's has_loaded(), for a subject in a package. Its history is one of
 * these, with only the subject set. */
typedef struct earlier_imports {
    const subject *item;
    const string_map *libraries;
} earlier_imports;

const loaded *loaded_by_earlier_import(void *the_history, const ldso_process *process,
                                       const char *name);

/* host_symbols.c says whether an interpreter, the C and C++ runtimes, or a program among the
 * operands defines a symbol. */
bool host_defines(const subject *item, ldso_process *process, const char *symbol);

/* True for a symbol of Python's API that the interpreter is seen not to have. */
bool is_lacking_from_python(const ldso_process *process, const char *symbol);

/* The first shared object below `folder` that lies within `within` and defines a symbol, or NULL.
 */
const char *library_that_defines(exam *state, const char *folder, const char *within,
                                 const char *symbol);

/* python_host.c has the callbacks of ldso_process, for a subject in a package or a folder. */
const char *package_preloads(void *the_subject, const loaded *user, const char *name);
const char *package_supplies(void *the_subject, const loaded *user, const char *name);
binary *python_of(const subject *item);
bool preloading_is_opt_in(const subject *item);

/* PyTorch opens these first, so that their run paths do the finding. */
cbr_list global_deps_in(cbr_arena *arena, const char *folder);

/* True if a top-level source of the subject's package imports this name, in any block. */
bool package_mentions(const subject *item, const char *name);

/* True if its Python code looks for the libraries, through cuda-pathfinder or cubridge. */
bool package_searches(const subject *item);

/* True if its Python code loads libraries from NVIDIA's wheels, by a search or by their folders. */
bool package_preloads_wheels(const subject *item);

/* Fills the exam's `spares`, the first time that they are needed. */
void take_stock(exam *state);

/* Adds the copies of an add-on to that stock, and lists them. */
const cbr_list *take_stock_of_add_on(exam *state, cbr_library_id library);

#endif
