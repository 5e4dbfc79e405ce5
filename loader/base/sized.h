/* Structs that begin with their size, as callers and providers of any release fill them.
 *
 * Such a struct is never used where it lies, since it may end before this release's does. It is
 * read into a whole one, and results are written back from that. Providers use this header too, so
 * it needs no library. */
#ifndef LOADER_BASE_SIZED_H
#define LOADER_BASE_SIZED_H

#include <cubridge/cubridge.h>
#include <cubridge/provider.h>

#include <string.h>

typedef struct cbr_layout {
    const char *name;
    size_t size;       /* in this release */
    size_t first_size; /* the least that any release has accepted */
} cbr_layout;

#define CBR_SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

/* Each struct, with the last field of its first layout. Appending a field changes no row. */
#define CBR_SIZED_STRUCTS(X)                         \
    X(cubridge_options, allocator)                   \
    X(cubridge_allocator, user)                      \
    X(cubridge_request, symbol_count)                \
    X(cubridge_needs, library_count)                 \
    X(cubridge_provider, close)                      \
    X(cubridge_capability, library_count)            \
    X(cubridge_functions_table, call)                \
    X(cubridge_assemble_table, wait)                 \
    X(cubridge_assembler_config, max_frames)         \
    X(cubridge_assemble_args, atom_virial)           \
    X(cubridge_infer_table, describe)                \
    X(cubridge_dp_model, energy_biases)              \
    X(cubridge_infer_config, flags)                  \
    X(cubridge_infer_args, atom_virial)              \
    X(cubridge_infer_facts, table_intervals)         \
    X(cubridge_md_table, describe)                   \
    X(cubridge_md_system, constraint_lengths)        \
    X(cubridge_md_nonbonded, periodic_exclusions)    \
    X(cubridge_md_custom, computed_values)           \
    X(cubridge_md_dynamics, centre_of_mass_interval) \
    X(cubridge_md_state, volume_accepted)            \
    X(cubridge_md_energies, terms)                   \
    X(cubridge_md_evaluation, energies)              \
    X(cubridge_md_minimisation, user)                \
    X(cubridge_md_facts, graph_builds)

// NOLINTBEGIN(bugprone-macro-parentheses): `type` names a type
#define CBR_LAYOUT_CASE(type, last)                       \
    , type : (cbr_layout)                                 \
    {                                                     \
#type, sizeof(type), CBR_SIZE_THROUGH(type, last) \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* The layout of the struct that `pointer` points to. The pointer is not evaluated. */
#define CBR_LAYOUT_AT(pointer) _Generic(*(pointer)CBR_SIZED_STRUCTS(CBR_LAYOUT_CASE))

static inline size_t cbr_size_at(const void *given)
{
    size_t size = 0;
    memcpy(&size, given, sizeof size);
    return size;
}

/* How many bytes both the other side and this release know. */
static inline size_t cbr_shared_size(cbr_layout layout, const void *given)
{
    return cbr_size_at(given) < layout.size ? cbr_size_at(given) : layout.size;
}

/* Copies `given` into `known`, which gets this release's size, and zeros for the fields that an
 * older struct lacks. Fails if `given` is NULL, or smaller than the first layout. */
static inline bool cbr_read_sized(cbr_layout layout, void *known, const void *given)
{
    memset(known, 0, layout.size);
    if (!given || cbr_size_at(given) < layout.first_size)
        return false;
    memcpy(known, given, cbr_shared_size(layout, given));
    memcpy(known, &layout.size, sizeof layout.size);
    return true;
}

/* The same, but it also fails if a newer struct sets a field that this release would ignore. */
static inline bool cbr_read_all_sized(cbr_layout layout, void *known, const void *given)
{
    enum { LARGEST_PLAUSIBLE = 4096 };
    if (!cbr_read_sized(layout, known, given) || cbr_size_at(given) > LARGEST_PLAUSIBLE)
        return false;
    for (size_t i = layout.size; i < cbr_size_at(given); i++)
        if (((const char *)given)[i])
            return false;
    return true;
}

/* Copies `known` back to the struct that it was read from. That keeps its size, and any fields that
 * are newer than this release. */
static inline void cbr_write_sized(cbr_layout layout, void *given, const void *known)
{
    memcpy((char *)given + sizeof(size_t), (const char *)known + sizeof(size_t),
           cbr_shared_size(layout, given) - sizeof(size_t));
}

#define CBR_READ_SIZED(known, given) cbr_read_sized(CBR_LAYOUT_AT(known), known, given)
#define CBR_READ_ALL_SIZED(known, given) cbr_read_all_sized(CBR_LAYOUT_AT(known), known, given)
#define CBR_WRITE_SIZED(given, known) cbr_write_sized(CBR_LAYOUT_AT(known), given, known)

#endif
