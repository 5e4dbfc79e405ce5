/* A command's result files. A failure leaves none of them, and keeps those of an earlier run.
 * These functions print their own errors. */
#ifndef CUMD_OUTPUTS_H
#define CUMD_OUTPUTS_H

#include "tools/formats/npy/npy.h"

#include <sys/stat.h>

/* An output is a NumPy array, unless it has a function that writes it. */
typedef struct output {
    const char *name;
    npy_type type;
    npy_shape shape;
    const void *values;
    bool (*write)(FILE *stream, const void *values); /* false, with errno set, if it fails */
} output;

output output_of_text(const char *name, const char *text);

/* Fails if writing into `folder` would replace anything but a file, or a file of `input_folder`,
 * which may be NULL. Only the outputs' names are read, so this can come before the work. */
bool outputs_may_be_written(cbr_arena *arena, const char *folder, const output *outputs,
                            size_t count, const char *input_folder);

/* Creates `folder` and its parents if need be. */
bool outputs_make_folder(cbr_arena *arena, const char *folder);

/* Names those of the outputs that `folder` has already, if there are any. */
void outputs_announce_replacing(cbr_arena *arena, const char *folder, const output *outputs,
                                size_t count);

/* Each makes the folder first, and has every file on the disk before it replaces the last of its
 * name. The quiet one is for files that are meant to be replaced again and again. */
bool outputs_write(cbr_arena *arena, const char *folder, const output *outputs, size_t count);
bool outputs_write_quietly(cbr_arena *arena, const char *folder, const output *outputs,
                           size_t count);

/* Tells whether `folder` has a file of that name, with just the bytes that it would be given. */
bool output_is_written(const char *folder, const output *file);

bool same_file(const struct stat *a, const struct stat *b);

/* Tells whether `path` still leads to what the descriptor has open. */
bool names_open_file(const char *path, int descriptor);

/* Prints "wrote PATH" for each, and an array's shape. */
void outputs_list(cbr_arena *arena, const char *folder, const output *outputs, size_t count);

#endif
