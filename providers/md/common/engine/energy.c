/* Forces and energies, outside a step. */
#include "providers/md/common/engine/engine.h"
#include "providers/md/common/geometry.h"

#include <stdlib.h>
#include <string.h>

cubridge_status cbr_md_explain_fault(const md_fault *fault, error_sink errors)
{
    static const char *const causes[] = {
        [MD_BAD_POSITION] = "has a position that is not finite, or is beyond a million nm",
        [MD_BAD_FORCE] = "feels a force that is not finite, or is above 8e9 kJ/mol/nm",
        [MD_BAD_MOVE] = "would move more than 1 nm in one step",
        [MD_BAD_CONSTRAINT] = "has constraints that cannot be satisfied",
        [MD_BAD_ENERGY] = "is in a custom force whose energy is not finite",
    };
    const char *fix =
        "look for overlapping atoms, minimise the energy first, or take shorter steps";
    if (fault->kind == MD_NO_FAULT)
        return CUBRIDGE_OK;
    if (fault->kind == MD_NARROW_BOX)
        return cbr_raise(
            errors, CUBRIDGE_UNSUPPORTED, "use a larger system, or a shorter cutoff",
            "at step %lld, the barostat would shrink the box to less than twice the cutoff",
            (long long)fault->step);
    if (fault->kind == MD_WIDE_BOX)
        return cbr_raise(errors, CUBRIDGE_UNSUPPORTED, "raise the pressure",
                         "at step %lld, the barostat is growing the box without bound",
                         (long long)fault->step);
    if (fault->kind == MD_BAD_CHARGE_DENSITY)
        return cbr_raise(errors, CUBRIDGE_BLOWN_UP, fix,
                         "at step %lld, one point of PME's grid has more charge than it can hold",
                         (long long)fault->step);
    return cbr_raise(errors, CUBRIDGE_BLOWN_UP, fix, "at step %lld, atom %d %s",
                     (long long)fault->step, fault->atom, causes[fault->kind]);
}

/* PME's sum includes each charge's energy with itself, and with a background that cancels them. */
static double self_energy(const md_nonbonded *nonbonded)
{
    return -CUBRIDGE_MD_COULOMB * nonbonded->alpha / sqrt(MD_PI) * nonbonded->all_charges.squares;
}

static double background_by_volume(const md_nonbonded *nonbonded)
{
    double net = nonbonded->all_charges.net;
    return -CUBRIDGE_MD_COULOMB * net * net * nonbonded->short_range_integral / 2;
}

double cbr_md_energy_by_volume(const md_model *model)
{
    double sum = model->nonbonded ? model->nonbonded->dispersion_by_volume : 0;
    for (int32_t i = 0; i < model->tail_count; i++)
        sum += model->tails[i].by_volume;
    return sum + (has_mesh(model) ? background_by_volume(model->nonbonded) : 0);
}

typedef struct ledger {
    cubridge_md_energies *energies;
    uint32_t skipped_groups;
    double total; /* of what has no member of its own in the energies */
} ledger;

/* `own` is where the energy goes unless a custom force has it, or NULL for a list of terms. */
static double book(ledger *self, md_booking booking, double energy, double *own)
{
    energy = is_skipped(self->skipped_groups, booking.group) ? 0 : energy;
    if (booking.custom != NO_CUSTOM && self->energies->customs)
        self->energies->customs[booking.custom] += energy;
    *(booking.custom == NO_CUSTOM && own ? own : &self->total) += energy;
    return energy;
}

static void book_nonbonded(ledger *self, const md_model *model, const md_sums *sums, double volume)
{
    const md_nonbonded *nonbonded = model->nonbonded;
    cubridge_md_energies *energies = self->energies;
    book(self, nonbonded->lennard_jones_booking, sums->lennard_jones, &energies->lennard_jones);
    book(self, nonbonded->lennard_jones_booking, nonbonded->dispersion_by_volume / volume,
         &energies->dispersion);
    book(self, nonbonded->coulomb_booking, sums->coulomb, &energies->coulomb);
    if (has_mesh(model))
        book(self, nonbonded->reciprocal_booking,
             sums->mesh + self_energy(nonbonded) + background_by_volume(nonbonded) / volume,
             &energies->reciprocal);
}

static void complete_energies(const md_engine *self, const md_request *request,
                              cubridge_md_energies *energies)
{
    const md_model *model = &self->model;
    const double *summed = request->sums->terms;
    double volume = box_volume(&self->box);
    ledger books = {.energies = energies, .skipped_groups = request->skipped_groups};
    energies->lennard_jones = energies->dispersion = energies->coulomb = energies->reciprocal = 0;
    for (int32_t i = 0; energies->customs && i < model->custom_count; i++)
        energies->customs[i] = 0;
    if (model->nonbonded)
        book_nonbonded(&books, model, request->sums, volume);
    if (has_mesh(model))
        book(&books, model->nonbonded->coulomb_booking, summed[model->term_list_count - 1],
             &energies->coulomb);

    books.total +=
        energies->lennard_jones + energies->dispersion + energies->coulomb + energies->reciprocal;
    for (int32_t i = 0; i < model->term_list_count - has_mesh(model); i++) {
        double energy = book(&books, model->term_lists[i].booking, summed[i], NULL);
        if (energies->terms && i < model->public_list_count)
            energies->terms[i] = energy;
    }
    summed += model->term_list_count;
    for (int32_t i = 0; i < model->custom_list_count; i++)
        book(&books, model->custom_lists[i].booking, *summed++, NULL);
    for (int32_t i = 0; i < model->pair_force_count; i++)
        book(&books, model->pair_forces[i].booking, *summed++, NULL);
    for (int32_t i = 0; i < model->tail_count; i++)
        book(&books, model->tails[i].booking, model->tails[i].by_volume / volume, NULL);
    energies->potential = books.total;
}

cubridge_status cbr_md_compute(md_engine *self, md_request request, cubridge_md_energies *energies,
                               md_fault *fault, error_sink errors)
{
    md_sums sums = {.terms = self->model.energies};
    request.sums = energies ? &sums : NULL;
    *fault = (md_fault){MD_NO_FAULT};
    cubridge_status status = cbr_md_backend.evaluate(self->backend, &request, fault, errors);
    self->has_state = status == CUBRIDGE_OK && fault->kind != MD_BAD_POSITION;
    if (status == CUBRIDGE_OK && energies)
        status = cbr_md_refresh_tails(&self->model, errors);
    if (status == CUBRIDGE_OK && energies)
        complete_energies(self, &request, energies);
    if (status == CUBRIDGE_OK && energies && fault->kind != MD_NO_FAULT)
        energies->potential = NAN;
    return status;
}

static cubridge_status check_evaluation(const md_engine *self, const cubridge_md_evaluation *given,
                                        error_sink errors)
{
    cubridge_status status = given->positions ? CUBRIDGE_OK : cbr_md_require_state(self, errors);
    if (status != CUBRIDGE_OK)
        return status;
    if (((uintptr_t)given->positions | (uintptr_t)given->forces) % sizeof(double))
        return REFUSE(errors, "pass arrays of double",
                      "the positions or the forces are misaligned");
    if (given->memory == CUBRIDGE_HOST)
        return cbr_md_check_vectors(self, "position", given->positions, errors);
    if (given->memory != CUBRIDGE_DEVICE || !cbr_md_backend.check_device_array)
        return REFUSE(errors, "use CUBRIDGE_HOST, or CUBRIDGE_DEVICE with a CUDA provider",
                      "this provider cannot use memory of kind %d", (int)given->memory);
    status =
        cbr_md_backend.check_device_array(self->backend, "positions", given->positions, errors);
    if (status != CUBRIDGE_OK)
        return status;
    return cbr_md_backend.check_device_array(self->backend, "forces", given->forces, errors);
}

static int64_t searches_so_far(const md_engine *self)
{
    cubridge_md_facts facts = {.size = sizeof facts};
    cbr_md_backend.describe(self->backend, &facts);
    return facts.searches;
}

/* An atom that jumps across the box brings on a search, so most calls need no look. Positions on
 * the device are looked at only when they are the first, to spare a copy. */
static cubridge_status look_for_splits(md_engine *self, const md_request *request, bool searched,
                                       error_sink errors)
{
    if (request->positions && request->memory == CUBRIDGE_HOST) {
        if (searched || request->starts_anew || self->was_split || !self->model.nonbonded)
            cbr_md_warn_if_split(self, request->positions, errors);
        return CUBRIDGE_OK;
    }
    if (!request->starts_anew || !self->has_state || !errors.report)
        return CUBRIDGE_OK;
    md_frame frame = {0};
    cubridge_status status = cbr_md_make_vectors(self, 1, &frame.positions, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_backend.store(self->backend, &frame, errors);
    if (status == CUBRIDGE_OK)
        cbr_md_warn_if_split(self, frame.positions, errors);
    free(frame.positions);
    return status;
}

cubridge_status cbr_md_evaluate(void *simulation, const cubridge_md_evaluation *evaluation,
                                cubridge_report *report)
{
    md_engine *self = simulation;
    error_sink errors = errors_of(self, report);
    md_box box = self->box;
    cubridge_status status = check_evaluation(self, evaluation, errors);
    if (status == CUBRIDGE_OK && evaluation->box)
        status = cbr_md_check_box(self, evaluation->box, &box, errors);
    if (status != CUBRIDGE_OK)
        return status;

    md_request request = {
        .memory = evaluation->memory,
        .stream = evaluation->stream,
        .positions = (const vec3 *)evaluation->positions,
        .forces = (vec3 *)evaluation->forces,
        .skipped_groups = (uint32_t)evaluation->skipped_groups,
    };
    if (!self->has_state) {
        request.starts_anew = true;
        self->step = 0;
        memset(self->volume_records, 0, sizeof self->volume_records);
    }
    if (!self->has_state || !same_box(&box, &self->box))
        request.box = &box;
    self->box = box;
    if (evaluation->box)
        memcpy(self->box_rows, evaluation->box, sizeof self->box_rows);
    md_fault fault;
    int64_t searches = searches_so_far(self);
    status = cbr_md_compute(self, request, evaluation->energies, &fault, errors);
    if (status == CUBRIDGE_OK)
        status = look_for_splits(self, &request, searches_so_far(self) != searches, errors);
    return status == CUBRIDGE_OK ? cbr_md_explain_fault(&fault, errors) : status;
}

/* Leapfrog's velocities are half a step behind, which `forces` make up for if they are given. */
static double kinetic_energy(const md_engine *self, const md_frame *frame, const vec3 *forces)
{
    const md_model *model = &self->model;
    vec3 *velocities = frame->velocities;
    if (forces) {
        for (int32_t atom = 0; atom < model->atom_count; atom++)
            if (model->masses[atom] > 0)
                velocities[atom] =
                    vec3_add_scaled(velocities[atom], forces[atom],
                                    self->dynamics.time_step / 2 / model->masses[atom]);
        cbr_md_project_on_constraints(model, model->shapes, frame->positions, velocities);
    }
    double twice = 0;
    for (int32_t atom = 0; atom < model->atom_count; atom++)
        twice += model->masses[atom] * vec3_dot(velocities[atom], velocities[atom]);
    return twice / 2;
}

cubridge_status cbr_md_measure(void *simulation, cubridge_md_energies *energies, double *kinetic,
                               cubridge_report *report)
{
    md_engine *self = simulation;
    error_sink errors = errors_of(self, report);
    bool catches_up =
        kinetic && self->dynamics.size && self->dynamics.integrator == CUBRIDGE_MD_VERLET;
    vec3 *vectors = NULL;
    cubridge_status status = cbr_md_require_state(self, errors);
    if (status == CUBRIDGE_OK && kinetic)
        status = cbr_md_make_vectors(self, catches_up ? 3 : 1, &vectors, errors);
    if (status != CUBRIDGE_OK)
        return status;

    size_t atoms = (size_t)self->model.atom_count;
    md_frame frame = {.velocities = vectors, .positions = catches_up ? vectors + atoms : NULL};
    md_request request = {.forces = catches_up ? vectors + 2 * atoms : NULL};
    md_fault fault = {MD_NO_FAULT};
    if (energies || catches_up)
        status = cbr_md_compute(self, request, energies, &fault, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_explain_fault(&fault, errors);
    if (status == CUBRIDGE_OK && kinetic)
        status = cbr_md_backend.store(self->backend, &frame, errors);
    if (status == CUBRIDGE_OK && kinetic)
        *kinetic = kinetic_energy(self, &frame, request.forces);
    free(vectors);
    return status;
}
