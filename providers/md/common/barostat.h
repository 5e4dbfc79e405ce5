/* The Monte Carlo barostats. A trial proposes another box, and moves each molecule with its centre.
 * Metropolis's rule then decides on the change of energy, which the backend computes. */
#ifndef PROVIDERS_MD_COMMON_BAROSTAT_H
#define PROVIDERS_MD_COMMON_BAROSTAT_H

#include "providers/md/common/layout.h"
#include "providers/md/common/random.h"

/* The axes have the first three records. */
enum { ISOTROPIC_RECORD = 3, VOLUME_RECORDS };
enum { X_AXIS = 1, Y_AXIS = 2, Z_AXIS = 4, ALL_AXES = 7 };

typedef struct md_volume_move {
    int32_t axes; /* that are scaled alike */
    int32_t record;
    double pressure; /* kJ/mol/nm^3 */
} md_volume_move;

typedef struct md_barostat {
    int32_t interval;
    int32_t move_count;
    md_volume_move moves[3]; /* a trial draws one of them */
    int32_t keeps_volume;    /* by scaling z against the area */
    int32_t molecules;
    double tension; /* kJ/mol/nm^2 */
    double kt;
    double energy_by_volume; /* the energies that need no kernel, times the volume */
    double cutoff;           /* which the box must hold twice, or 0 */
    uint64_t seed;
    cubridge_md_volume_record records[VOLUME_RECORDS]; /* a step is 0 before the first trial */
} md_barostat;

typedef struct md_proposal {
    vec3 scale;
    md_box box;
    md_fault_kind fault; /* if the box is out of range; the other two are then the old box's */
    int32_t record;
    double volume_step, old_volume;
    double allowance; /* the trial wins if the kernels' energies rise by less */
} md_proposal;

CBR_INLINE vec3 stretched(vec3 v, vec3 scale)
{
    return vec3_of(v.x * scale.x, v.y * scale.y, v.z * scale.z);
}

CBR_INLINE vec3 scale_of_move(const md_barostat *barostat, int32_t axes, double ratio)
{
    double factor = axes == ALL_AXES            ? cbrt(ratio)
                    : axes == (X_AXIS | Y_AXIS) ? sqrt(ratio)
                                                : ratio;
    vec3 scale =
        vec3_of(axes & X_AXIS ? factor : 1, axes & Y_AXIS ? factor : 1, axes & Z_AXIS ? factor : 1);
    if (barostat->keeps_volume)
        scale.z = 1 / (scale.x * scale.y);
    return scale;
}

CBR_INLINE md_fault_kind fault_of_box(const md_box *box, double cutoff)
{
    double narrowest = fmin(box->a.x, fmin(box->b.y, box->c.z));
    double widest = fmax(box->a.x, fmax(box->b.y, box->c.z));
    if (narrowest < fmax(2 * cutoff, MD_MIN_WIDTH))
        return MD_NARROW_BOX;
    bool is_wide =
        widest > MD_MAX_COORDINATE / 2 || (cutoff > 0 && widest > MD_MAX_ASPECT * narrowest);
    return is_wide ? MD_WIDE_BOX : MD_NO_FAULT;
}

/* This changes nothing, so a trial that was cut short can be made again. */
CBR_INLINE md_proposal propose_volume(const md_barostat *barostat, const md_box *old, int64_t step)
{
    md_random_bits bits = random_bits(barostat->seed, MD_FOR_BAROSTAT, step, 0);
    md_volume_move move = barostat->moves[(int)(uniform_of(bits.c) * barostat->move_count)];
    double volume = box_volume(old), known_step = barostat->records[move.record].step;

    md_proposal made;
    made.record = move.record;
    made.old_volume = volume;
    made.volume_step = known_step > 0 ? fmin(known_step, 0.9 * volume) : 0.01 * volume;
    made.scale = scale_of_move(barostat, move.axes,
                               1 + made.volume_step * (2 * uniform_of(bits.a) - 1) / volume);
    made.box = box_of(stretched(old->a, made.scale), stretched(old->b, made.scale),
                      stretched(old->c, made.scale));
    double new_volume = box_volume(&made.box);
    double work = move.pressure * (new_volume - volume) -
                  barostat->tension * (made.box.a.x * made.box.b.y - old->a.x * old->b.y) +
                  barostat->energy_by_volume * (1 / new_volume - 1 / volume);
    made.allowance =
        barostat->kt * (barostat->molecules * log(new_volume / volume) - log(uniform_of(bits.b))) -
        work;
    made.fault = fault_of_box(&made.box, barostat->cutoff);
    if (made.fault != MD_NO_FAULT) {
        made.scale = vec3_of(1, 1, 1);
        made.box = *old;
    }
    return made;
}

/* Keeps between a quarter and three quarters of the trials accepted. A step that followed the
 * volume would bias it, so one that is large enough stays as it is. */
CBR_INLINE void record_trial(md_barostat *barostat, const md_proposal *proposal, bool accepted)
{
    enum { FEWEST_TRIALS = 10, MOST_TRIALS = 1000000 };
    cubridge_md_volume_record *record = &barostat->records[proposal->record];
    record->step = proposal->volume_step;
    record->trials = smaller(record->trials, MOST_TRIALS) + 1;
    record->accepted = smaller(record->accepted, MOST_TRIALS) + accepted;
    double share = (double)record->accepted / record->trials;
    bool may_grow = record->step < 0.2 * proposal->old_volume;
    double change = share < 0.25 ? 1 / 1.1 : share > 0.75 && may_grow ? 1.1 : 1;
    if (record->trials >= (change == 1 ? MOST_TRIALS : FEWEST_TRIALS)) {
        record->step *= change;
        record->trials = record->accepted = 0;
    }
}

#endif
