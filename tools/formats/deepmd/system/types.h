/* From a system's numbers for its types to the model's. These functions print their own errors. */
#ifndef CUMD_INFER_TYPES_H
#define CUMD_INFER_TYPES_H

#include "tools/cumd/infer/model.h"
#include "tools/formats/deepmd/system/raw.h"

typedef struct type_matcher {
    const loaded_model *model;
    cbr_list names; /* the system's; empty if types go by number */
} type_matcher;

bool types_prepare(cbr_arena *arena, const char *folder, const loaded_model *model,
                   type_matcher *matcher);

/* `path` is the file that the numbers came from. */
bool types_match(cbr_arena *arena, const type_matcher *matcher, const char *path, numbers given,
                 const int32_t **types);

#endif
