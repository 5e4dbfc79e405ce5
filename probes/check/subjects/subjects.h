/* From what the user named to the ELF files that are worth a trial. */
#ifndef PROBES_CHECK_SUBJECTS_SUBJECTS_H
#define PROBES_CHECK_SUBJECTS_SUBJECTS_H

#include "probes/check/exam.h"

/* Adds the subjects of a file, a folder or a command. False if it is none of these. */
bool exam_add_operand(exam *state, const char *operand);

/* command_line.c adds the programs that a command starts. */
void exam_add_command(exam *state, const cbr_list *words);

/* lone_subject.c makes a subject of exactly this file. It is not added to the exam. */
subject *lone_subject(exam *state, const char *path);

const char *find_command_path(cbr_arena *arena, const char *command);
const char *package_folder(cbr_arena *arena, const char *site, const char *path);
bool is_python(const char *path);

/* The shared objects below a folder, from name to path. */
const string_map *library_index(exam *state, const char *folder);

#endif
