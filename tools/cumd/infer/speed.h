/* cumd infer --tiles: the speed of whole calls, on copies of a system's first frame. */
#ifndef CUMD_INFER_SPEED_H
#define CUMD_INFER_SPEED_H

#include "tools/cumd/infer/model.h"

enum { INFER_MAX_REPEATS = 10000, INFER_MAX_FRAMES = 100000 };

typedef struct speed_plan {
    cbr_list tiles;               /* of int */
    cubridge_precision precision; /* or zero, for both */
    uint32_t flags;               /* for f32 */
    int repeats;                  /* or zero, for as many as fit in about a second */
    int frames;                   /* copies of the frame in each call */
    bool on_device;               /* the arrays stay there */
} speed_plan;

/* Prints a Markdown table, or errors. A row that fails does not stop the others. */
bool infer_speed(const provider *opened, const loaded_models *models, const deepmd_system *system,
                 const speed_plan *plan);

#endif
