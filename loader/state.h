/* What the stages of one look-up share. lookup.h runs them. */
#ifndef LOADER_STATE_H
#define LOADER_STATE_H

#include "loader/inspect/inventory.h"
#include "loader/load/starter.h"
#include "loader/select/select.h"

/* It holds pointers to its own fields, so it stays where it was begun. */
typedef struct cbr_lookup {
    cbr_arena arena;
    cubridge_report *report;
    size_t first_mark; /* where its diagnostics begin in the report */
    cbr_machine machine;
    cbr_settings settings;
    cbr_saved_selection saved;
    cbr_inventory inventory;
    cbr_wants wants;
    cbr_question question;
    const cbr_starter *starter; /* NULL unless every driver is to be started before it is chosen */

    cbr_candidate *driver; /* NULL if none is usable */
    cbr_choice choice;
    void *handles[CBR_LIBRARY_COUNT];
} cbr_lookup;

/* True if something other than a guess fixes the choice's CUDA major. */
static inline bool cbr_major_is_certain(const cbr_lookup *lookup)
{
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        if (lookup->choice.chosen[id] && lookup->choice.chosen[id]->cuda_major)
            return true;
    return cbr_only_member(lookup->question.majors) != 0;
}

#endif
