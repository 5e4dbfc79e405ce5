/* What lies around a subject: copies that ld.so does not take, package records, and the Python code
 * that loads it. */
#ifndef PROBES_CHECK_SURROUNDINGS_SURROUNDINGS_H
#define PROBES_CHECK_SURROUNDINGS_SURROUNDINGS_H

#include "probes/check/subjects/subjects.h"

/* spares.c gives the loader's choice for some of a subject's libraries. One subject may use two
 * majors; a major of 0 leaves it to the loader. */
cbr_question question_for(subject *item, int cuda_major);
cbr_choice choose_spares(subject *item, int cuda_major, cbr_set libraries);
const cbr_edition *edition_wanted(subject *item, int cuda_major, cbr_library_id library);
const cbr_candidate *choose_spare_driver(exam *state);

/* The loader's verdict on a driver, from its files alone. */
cbr_verdict judge_driver_by_name(const exam *state, const cbr_candidate *driver);

/* A file of exactly this name, for what the catalog does not have. */
const char *find_spare_file(const subject *item, const char *name);

/* Where there is a copy under this name but no spare, this is the file at fault, and why. */
const cbr_candidate *find_near_miss(subject *item, const char *soname, cbr_verdict *why);

/* installed.c lists the packages of pip and conda in the environment around a path. */
const cbr_list *installed_packages(exam *state, const char *path);

/* The package that lists this library although the file is gone, or NULL. */
const package *package_that_lost(const subject *item, const char *name, const char **path);
const char *package_command(const exam *state, const package *installed, const char *verb);

/* The virtual or conda environment that is activated, or NULL. */
const char *active_environment(void);

/* python_host.c has the callbacks of ldso_process, for a subject in a package or a folder. */
const char *package_preloads(void *the_subject, const loaded *user, const char *name);
const char *package_supplies(void *the_subject, const loaded *user, const char *name);
binary *python_of(const subject *item);
bool preloading_is_opt_in(const subject *item);

#endif
