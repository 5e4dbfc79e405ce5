/* The isotropic Monte Carlo barostat. It moves whole molecules, and needs only energies. */
#include "providers/md/common/engine/engine.h"
#include "providers/md/common/random.h"

#define ENERGY_PER_BAR 0.0602214076 /* kJ/mol/nm^3 */

enum { FEWEST_TRIALS = 10, MOST_TRIALS = 1000000 };

/* Keeps between a quarter and three quarters of the trials accepted. A step that followed the
 * volume would bias it, so one that is large enough stays as it is. */
static void tune(md_barostat *barostat, bool accepted, double volume)
{
    barostat->trials = smaller(barostat->trials, MOST_TRIALS) + 1;
    barostat->accepted = smaller(barostat->accepted, MOST_TRIALS) + accepted;
    double share = (double)barostat->accepted / barostat->trials;
    double change = share < 0.25                                           ? 1 / 1.1
                    : share > 0.75 && barostat->volume_step < 0.2 * volume ? 1.1
                                                                           : 1;
    if (barostat->trials >= (change == 1 ? MOST_TRIALS : FEWEST_TRIALS))
        *barostat = (md_barostat){change * barostat->volume_step};
}

static cubridge_status potential_energy(md_engine *self, double *potential, md_fault *fault,
                                        error_sink errors)
{
    cubridge_md_energies energies = {.size = sizeof energies};
    cubridge_status status = cbr_md_compute(self, (md_request){0}, &energies, fault, errors);
    *potential = energies.potential;
    return status;
}

static cubridge_status scaled_box(const md_engine *self, double factor, md_box *box,
                                  error_sink errors)
{
    const md_box *old = &self->box;
    *box =
        box_of(vec3_scale(old->a, factor), vec3_scale(old->b, factor), vec3_scale(old->c, factor));
    double narrowest = fmin(box->a.x, fmin(box->b.y, box->c.z));
    if (narrowest < fmax(2 * self->model.periodic_cutoff, MD_MIN_WIDTH))
        return cbr_raise(
            errors, CUBRIDGE_UNSUPPORTED, "use a larger system, or a shorter cutoff",
            "at step %lld, the barostat would shrink the box to %g nm, less than twice "
            "the cutoff",
            (long long)self->step, narrowest);
    if (fmax(box->a.x, fmax(box->b.y, box->c.z)) > MD_MAX_COORDINATE / 2)
        return cbr_raise(errors, CUBRIDGE_UNSUPPORTED, "raise the pressure",
                         "at step %lld, the barostat is growing the box without bound",
                         (long long)self->step);
    return CUBRIDGE_OK;
}

/* Metropolis's rule. A trial whose forces are out of range has a NaN energy, and loses. */
static bool accepts(const md_engine *self, double energy_change, double volume, double new_volume,
                    double chance)
{
    double kt = CUBRIDGE_MD_BOLTZMANN * self->dynamics.temperature;
    double work = energy_change + self->dynamics.pressure * ENERGY_PER_BAR * (new_volume - volume) -
                  self->model.molecules.count * kt * log(new_volume / volume);
    return chance < exp(-work / kt);
}

static void record_box(md_engine *self)
{
    const vec3 rows[3] = {self->box.a, self->box.b, self->box.c};
    for (int i = 0; i < 3; i++) {
        self->box_rows[i][0] = rows[i].x;
        self->box_rows[i][1] = rows[i].y;
        self->box_rows[i][2] = rows[i].z;
    }
}

static cubridge_status run_trial(md_engine *self, const md_box *box, double factor, double chance,
                                 error_sink errors)
{
    md_box old_box = self->box;
    md_fault fault;
    double before = 0;
    double after = 0;
    cubridge_status status = potential_energy(self, &before, &fault, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_explain_fault(&fault, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_backend.rescale(self->backend, factor, box, errors);
    self->box = *box;
    if (status == CUBRIDGE_OK)
        status = potential_energy(self, &after, &fault, errors);

    bool accepted = accepts(self, after - before, box_volume(&old_box), box_volume(box), chance);
    if (status != CUBRIDGE_OK || !accepted)
        self->box = old_box;
    if (status == CUBRIDGE_OK && !accepted)
        status = cbr_md_backend.undo_rescale(self->backend, &old_box, errors);
    tune(&self->barostat, accepted, box_volume(&old_box));
    record_box(self);
    self->has_state = status == CUBRIDGE_OK;
    return status;
}

cubridge_status cbr_md_try_new_volume(md_engine *self, error_sink errors)
{
    double volume = box_volume(&self->box);
    md_barostat *barostat = &self->barostat;
    barostat->volume_step =
        barostat->volume_step > 0 ? fmin(barostat->volume_step, 0.9 * volume) : 0.01 * volume;
    md_random_bits bits = random_bits(self->dynamics.seed, MD_FOR_BAROSTAT, self->step, 0);
    double factor = cbrt(1 + barostat->volume_step * (2 * uniform_of(bits.a) - 1) / volume);
    md_box box;
    cubridge_status status = scaled_box(self, factor, &box, errors);
    return status == CUBRIDGE_OK ? run_trial(self, &box, factor, uniform_of(bits.b), errors)
                                 : status;
}
