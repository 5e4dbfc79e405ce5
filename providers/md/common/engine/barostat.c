/* A barostat as the application describes it, turned into the moves that a backend tries. */
#include "providers/md/common/engine/engine.h"

#include <string.h>

#define ENERGY_PER_BAR 0.0602214076 /* kJ/mol/nm^3 */

static double temperature_of(const cubridge_md_dynamics *given)
{
    return given->barostat_temperature != 0 ? given->barostat_temperature : given->temperature;
}

static const char *fault_of_modes(const cubridge_md_dynamics *given)
{
    const uint32_t axes = CUBRIDGE_MD_FIXED_X | CUBRIDGE_MD_FIXED_Y | CUBRIDGE_MD_FIXED_Z;
    const uint32_t of_height = CUBRIDGE_MD_FIXED_Z | CUBRIDGE_MD_FIXED_VOLUME;
    const uint32_t allowed[] = {[CUBRIDGE_MD_ISOTROPIC] = 0,
                                [CUBRIDGE_MD_ANISOTROPIC] = axes,
                                [CUBRIDGE_MD_MEMBRANE] = of_height | CUBRIDGE_MD_XY_APART};
    if (given->barostat_modes & ~allowed[given->barostat])
        return "only modes of its own kind";
    if (given->barostat_modes == axes)
        return "an axis that is not fixed";
    if ((given->barostat_modes & of_height) == of_height)
        return "a fixed height or a fixed volume, and not both";
    return NULL;
}

cubridge_status cbr_md_check_barostat(const md_engine *self, const cubridge_md_dynamics *given,
                                      error_sink errors)
{
    const char *wanted = !self->model.uses_box        ? "a periodic system"
                         : temperature_of(given) == 0 ? "a temperature above 0"
                                                      : fault_of_modes(given);
    if (given->barostat_interval && wanted)
        return REFUSE(errors, "correct that, or set barostat_interval to 0", "a barostat needs %s",
                      wanted);
    return CUBRIDGE_OK;
}

/* A membrane's x and y each have a move even where both are the same, so that the area is tried
 * twice as often as the height, as in OpenMM. */
static void list_moves(const cubridge_md_dynamics *given, md_barostat *barostat)
{
    uint32_t modes = given->barostat_modes;
    bool is_membrane = given->barostat == CUBRIDGE_MD_MEMBRANE;
    if (given->barostat == CUBRIDGE_MD_ISOTROPIC) {
        barostat->moves[barostat->move_count++] =
            (md_volume_move){.axes = ALL_AXES,
                             .record = ISOTROPIC_RECORD,
                             .pressure = given->pressure * ENERGY_PER_BAR};
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        bool with_other = is_membrane && axis < 2 && !(modes & CUBRIDGE_MD_XY_APART);
        if (modes & CUBRIDGE_MD_FIXED_X << axis || (axis == 2 && barostat->keeps_volume))
            continue;
        barostat->moves[barostat->move_count++] = (md_volume_move){
            .axes = with_other ? X_AXIS | Y_AXIS : X_AXIS << axis,
            .record = with_other ? 0 : axis,
            .pressure =
                (is_membrane ? given->pressure : given->axis_pressures[axis]) * ENERGY_PER_BAR};
    }
}

cubridge_status cbr_md_plan_trials(md_engine *self, md_barostat *barostat, error_sink errors)
{
    const cubridge_md_dynamics *given = &self->dynamics;
    cubridge_status status = cbr_md_refresh_tails(&self->model, errors);
    *barostat = (md_barostat){
        .interval = given->barostat_interval,
        .keeps_volume = (given->barostat_modes & CUBRIDGE_MD_FIXED_VOLUME) != 0,
        .molecules = self->model.molecules.count,
        .tension =
            given->barostat == CUBRIDGE_MD_MEMBRANE ? given->surface_tension * ENERGY_PER_BAR : 0,
        .kt = CUBRIDGE_MD_BOLTZMANN * temperature_of(given),
        .energy_by_volume = cbr_md_energy_by_volume(&self->model),
        .cutoff = self->model.periodic_cutoff,
        .seed = given->seed,
    };
    list_moves(given, barostat);
    memcpy(barostat->records, self->volume_records, sizeof barostat->records);
    return status;
}

void cbr_md_take_trials(md_engine *self, const md_barostat *barostat)
{
    const vec3 rows[3] = {self->box.a, self->box.b, self->box.c};
    self->box = box_of(rows[0], rows[1], rows[2]);
    memcpy(self->box_rows, rows, sizeof rows);
    memcpy(self->volume_records, barostat->records, sizeof barostat->records);
}
