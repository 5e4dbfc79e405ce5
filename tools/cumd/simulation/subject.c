#include "tools/cumd/simulation/subject.h"

#include "tools/cumd/simulation/water_box.h"

bool subject_from_options(cli_call *call, subject *self)
{
    *self = (subject){0};
    if (!cli_number(call, "water", 1, MAX_WATER_CELLS, &self->water_cells))
        return false;
    if (call->operands.count != (self->water_cells ? 0 : 2)) {
        cli_bad_usage(call, "give either SYSTEM.xml and STATE.xml, or --water N");
        return false;
    }
    if (!self->water_cells) {
        self->system_path = call->operands.items[0];
        self->state_path = call->operands.items[1];
    }
    return true;
}

bool subject_read(cli_call *call, const subject *self, simulation *read)
{
    if (!self->water_cells)
        return simulation_read(call, self->system_path, self->state_path, read);
    provenance_set(&call->arena, &read->provenance, "water",
                   cbr_format(&call->arena, "%d", self->water_cells));
    const char *problem = water_box_make(self->water_cells, &read->inputs);
    return !problem || cli_fail("--water %d: %s", self->water_cells, problem);
}
