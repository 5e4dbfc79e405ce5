/* A DeePMD-kit system folder. docs/model-files.md lists the layouts that are understood. */
#ifndef CUMD_INFER_FRAMES_H
#define CUMD_INFER_FRAMES_H

#include "tools/cumd/infer/model.h"

/* One set.* folder, or the .raw files. */
typedef struct frame_set {
    int32_t count;
    const double *coordinates; /* [count][atoms][3] */
    const double *cells;       /* [count][9], or NULL */
    const int32_t *types;      /* the model's: [atoms], or [count][atoms] if they vary */
    bool types_vary;
} frame_set;

typedef struct frames {
    int32_t atoms;
    size_t count;  /* in all sets */
    cbr_list sets; /* of frame_set; at least one, and none is empty */
} frames;

/* Prints its own errors. The arrays are in the arena. */
bool frames_read(cbr_arena *arena, const char *folder, const loaded_model *model, frames *system);

#endif
