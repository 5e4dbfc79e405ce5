/* The host's look at the device's progress, and its answer to each alarm. */
#include "providers/md/cuda/simulation.h"

/* A step leaves the sums of atoms that do not move, and an alarm leaves all. */
void cbr_md_clear_alarms(cuda_simulation *self)
{
    cbr_md_copy(self, &self->launch.progress->alarms, NULL, sizeof(md_alarms));
    cbr_md_zero_array(self, self->launch.term_sums);
}

static void call_for_search(cuda_simulation *self, bool wanted)
{
    int32_t *flag = &self->launch.progress->must_search;
    DRIVER(self, cuMemsetD8Async, as_address(flag), wanted, sizeof *flag,
           self->streams[MAIN_BRANCH]);
}

void cbr_md_let_gpu_choose_cells(cuda_simulation *self, bool chooses)
{
    self->generation += chooses != self->gpu_chooses_cells;
    self->gpu_chooses_cells = chooses;
}

static void grow_table(cuda_simulation *self)
{
    int32_t columns = grown_column_count(&self->base, self->model->atom_count, self->table.size);
    cbr_md_make_columns(self, columns, self->launch.list.row_capacity);
    cbr_md_copy(self, &self->launch.space->table, &self->table, sizeof self->table);
}

bool cbr_md_must_resume(cuda_simulation *self)
{
    const md_alarms *alarms = &self->progress.alarms;
    cbr_md_copy(self, &self->progress, self->launch.progress, sizeof self->progress);
    cbr_md_wait(self);
    if (!is_ok(&self->base) || !alarms->needed_row)
        return false;
    if (alarms->needed_row == BOX_IS_COARSE)
        cbr_md_let_gpu_choose_cells(self, true);
    else if (alarms->needed_row == TABLE_IS_FULL)
        grow_table(self);
    else
        cbr_md_make_rows(self, grown_row_capacity(alarms->needed_row));
    self->list_growths += alarms->needed_row != BOX_IS_COARSE;
    cbr_md_clear_alarms(self);
    call_for_search(self, true);
    self->progress.alarms = (md_alarms){0};
    return is_ok(&self->base);
}

md_fault cbr_md_last_fault(const cuda_simulation *self)
{
    const md_alarms *alarms = &self->progress.alarms;
    return fault_of(alarms->motion_fault ? alarms->motion_fault : alarms->force_fault,
                    self->progress.step);
}

void cbr_md_search_now(cuda_simulation *self)
{
    if (!self->model->nonbonded) {
        copy_vectors(self, self->launch.anchors, self->launch.positions);
        return;
    }
    call_for_search(self, true);
    do
        cbr_md_queue_search(self);
    while (cbr_md_must_resume(self));
    /* A position that is out of range holds the search back, and it stays due. */
    call_for_search(self, self->progress.alarms.motion_fault != 0);
}
