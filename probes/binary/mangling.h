/* What a symbol's name says: how its author wrote it, and which library it is likely to be from. */
#ifndef PROBES_BINARY_MANGLING_H
#define PROBES_BINARY_MANGLING_H

#include "probes/binary/binary.h"

bool is_mangled(const char *symbol);

/* The outermost namespace of a C++ symbol, or the first word of a C one: "c10" or "nccl". */
const char *family_of_symbol(cbr_arena *arena, const char *symbol);

/* How many symbols of a family a file defines. */
size_t count_family(binary *file, const char *family);

/* The symbol as C++ spells it. It stays mangled on a machine that has no libstdc++. */
const char *demangled(cbr_arena *arena, const char *symbol);

#endif
