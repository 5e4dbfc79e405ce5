/* Which of many files defines a symbol. Zero is an empty set of files. */
#ifndef PROBES_BINARY_DEFINERS_H
#define PROBES_BINARY_DEFINERS_H

#include "probes/binary/binary.h"

typedef struct definers {
    cbr_list files;
    string_map by_path;
    size_t symbols,
        searched; /* the symbols of the first `counted` files; the files ever searched */
    size_t counted, indexed;
    string_map first; /* by symbol, the first of the `indexed` files that has it */
} definers;

void definers_add(cbr_arena *arena, definers *set, binary *file, const char *path);

/* The path of the first file that defines the symbol, or NULL. */
const char *definers_find(cbr_arena *arena, definers *set, const char *symbol);

#endif
