/* A DeePMD-kit system folder. docs/model-files.md lists the layouts that are understood. */
#ifndef CUMD_DEEPMD_SYSTEM_H
#define CUMD_DEEPMD_SYSTEM_H

#include "loader/base/arena.h"

#include <stdint.h>

/* The types of the model that the system is read for. */
typedef struct deepmd_types {
    int32_t count;
    cbr_list names; /* empty if the model has none */
} deepmd_types;

/* The frames of one set.* folder, or of the .raw files. */
typedef struct deepmd_set {
    int32_t count;
    const double *coordinates; /* [count][atoms][3] */
    const double *cells;       /* [count][9], or NULL */
    const int32_t *types;      /* the model's: [atoms], or [count][atoms] if they vary */
    bool types_vary;
} deepmd_set;

typedef struct deepmd_system {
    int32_t atoms;
    size_t count;     /* of the frames in all sets */
    cbr_list sets;    /* of deepmd_set; at least one, and none is empty */
    const char *note; /* why types go by number, or NULL; it may be set even after a failure */
} deepmd_system;

/* Returns what is wrong, or NULL. That text and the arrays are in the arena. */
const char *deepmd_read_system(cbr_arena *arena, const char *folder, const deepmd_types *model,
                               deepmd_system *system);

#endif
