/* What the parts of a system's reader share. A function that returns false has recorded why. */
#ifndef CUMD_DEEPMD_SYSTEM_READER_H
#define CUMD_DEEPMD_SYSTEM_READER_H

#include "tools/formats/deepmd/system/system.h"

typedef struct numbers {
    double *values;
    size_t count;
} numbers;

typedef struct system_reader {
    cbr_arena *arena;
    const char *problem;
    const deepmd_types *model;
    cbr_list names; /* from type_map.raw; empty if types go by number */
    const char *type_path;
    numbers given;        /* by type.raw */
    const int32_t *types; /* the same, as the model numbers them */
    bool periodic;
    deepmd_system *system;
} system_reader;

/* Records a failure, and is false. */
#define reader_fail(self, ...) ((self)->problem = cbr_format((self)->arena, __VA_ARGS__), false)

/* raw.c. All the numbers are finite. Unless `width` is 0, a line has that many, or none. */
bool raw_words(system_reader *self, const char *path, cbr_list *words);
bool raw_numbers(system_reader *self, const char *path, size_t width, numbers *read);

/* types.c. `path` is the file that the numbers came from. */
bool types_read_names(system_reader *self, const char *folder);
bool types_match(system_reader *self, const char *path, numbers given, const int32_t **types);

#endif
