/* The whole state, on its way to the host to be changed there, and back. */
#include "providers/md/common/engine/engine.h"

cubridge_status cbr_md_fetch_frame(const md_engine *self, md_frame *frame, error_sink errors)
{
    *frame = (md_frame){.step = self->step, .box = self->box};
    cubridge_status status = cbr_md_require_state(self, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_make_vectors(self, 3, &frame->positions, errors);
    if (status != CUBRIDGE_OK)
        return status;
    frame->velocities = frame->positions + self->model.atom_count;
    frame->anchors = frame->velocities + self->model.atom_count;
    return cbr_md_backend.store(self->backend, frame, errors);
}

cubridge_status cbr_md_load_frame(md_engine *self, const md_frame *frame, error_sink errors)
{
    cubridge_status status = cbr_md_backend.load(self->backend, frame, errors);
    self->has_state = status == CUBRIDGE_OK;
    return status;
}
