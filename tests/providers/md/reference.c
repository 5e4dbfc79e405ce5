#include "tests/providers/md/reference.h"

#include <stdlib.h>

typedef struct coefficients {
    double c6, c12;
} coefficients;

static vec3 box_vector(const sample *subject, int row)
{
    const double *numbers = subject->system.box[row];
    return vec3_of(numbers[0], numbers[1], numbers[2]);
}

static double volume_of(const sample *subject)
{
    return subject->system.box[0][0] * subject->system.box[1][1] * subject->system.box[2][2];
}

static bool is_periodic(const sample *subject)
{
    return subject->nonbonded.method >= CUBRIDGE_MD_CUTOFF_PERIODIC;
}

static vec3 nearest(const sample *subject, vec3 d)
{
    for (int row = 2; row >= 0; row--) {
        double along = row == 2 ? d.z : row == 1 ? d.y : d.x;
        d = vec3_add_scaled(d, box_vector(subject, row),
                            -round(along / subject->system.box[row][row]));
    }
    return d;
}

static coefficients coefficients_of(const sample *s, int32_t i, int32_t j)
{
    if (s->nonbonded.mixing == CUBRIDGE_MD_TYPE_TABLE)
        return (coefficients){s->c6[s->types[i]][s->types[j]], s->c12[s->types[i]][s->types[j]]};
    double sigma = s->nonbonded.mixing == CUBRIDGE_MD_GEOMETRIC ? sqrt(s->sigmas[i] * s->sigmas[j])
                                                                : (s->sigmas[i] + s->sigmas[j]) / 2;
    double depth = 4 * sqrt(s->epsilons[i] * s->epsilons[j]);
    return (coefficients){depth * pow(sigma, 6), depth * pow(sigma, 12)};
}

static double switch_at(const cubridge_md_nonbonded *rules, double r)
{
    if (rules->method == CUBRIDGE_MD_NO_CUTOFF || rules->switch_distance == 0 ||
        r < rules->switch_distance)
        return 1;
    double s = (r - rules->switch_distance) / (rules->cutoff - rules->switch_distance);
    return 1 - 10 * pow(s, 3) + 15 * pow(s, 4) - 6 * pow(s, 5);
}

static double lennard_jones(const cubridge_md_nonbonded *rules, coefficients c, double r)
{
    return switch_at(rules, r) * (c.c12 / pow(r, 12) - c.c6 / pow(r, 6));
}

static double coulomb(const cubridge_md_nonbonded *rules, double alpha, bool excluded, double r)
{
    double dielectric = rules->solvent_dielectric;
    if (rules->method == CUBRIDGE_MD_PME)
        return (excluded ? -erf(alpha * r) : erfc(alpha * r)) / r;
    if (excluded || rules->method == CUBRIDGE_MD_NO_CUTOFF)
        return excluded ? 0 : 1 / r;
    return 1 / r +
           ((dielectric - 1) * r * r / pow(rules->cutoff, 3) - 3 * dielectric / rules->cutoff) /
               (2 * dielectric + 1);
}

static void add_pair(const sample *subject, double alpha, int32_t i, int32_t j, bool excluded,
                     reference *sums)
{
    const cubridge_md_nonbonded *rules = &subject->nonbonded;
    vec3 apart = vec3_sub(subject->positions[i], subject->positions[j]);
    if (is_periodic(subject) && (!excluded || rules->periodic_exclusions))
        apart = nearest(subject, apart);
    double r = sqrt(vec3_dot(apart, apart));
    if (!excluded && rules->method != CUBRIDGE_MD_NO_CUTOFF && r >= rules->cutoff)
        return;

    const double h = 1e-6 * r;
    coefficients c = excluded ? (coefficients){0} : coefficients_of(subject, i, j);
    double charges = CUBRIDGE_MD_COULOMB * subject->charges[i] * subject->charges[j];
    double fall =
        lennard_jones(rules, c, r - h) - lennard_jones(rules, c, r + h) +
        charges * (coulomb(rules, alpha, excluded, r - h) - coulomb(rules, alpha, excluded, r + h));
    sums->lennard_jones += lennard_jones(rules, c, r);
    sums->coulomb += charges * coulomb(rules, alpha, excluded, r);
    sums->magnitude += fabs(lennard_jones(rules, c, r)) + fabs(charges / r);
    sums->forces[i] = vec3_add_scaled(sums->forces[i], apart, fall / (2 * h * r));
    sums->forces[j] = vec3_add_scaled(sums->forces[j], apart, -fall / (2 * h * r));
}

static void add_wave(const sample *subject, double alpha, vec3 wave, reference *sums)
{
    double square = vec3_dot(wave, wave);
    if (square == 0 || square > 64 * alpha * alpha)
        return;
    double weight = CUBRIDGE_MD_COULOMB * 2 * M_PI / volume_of(subject) *
                    exp(-square / (4 * alpha * alpha)) / square;
    double cosines = 0;
    double sines = 0;
    for (int32_t i = 0; i < subject->system.atom_count; i++) {
        cosines += subject->charges[i] * cos(vec3_dot(wave, subject->positions[i]));
        sines += subject->charges[i] * sin(vec3_dot(wave, subject->positions[i]));
    }
    sums->reciprocal += weight * (cosines * cosines + sines * sines);
    for (int32_t i = 0; i < subject->system.atom_count; i++) {
        double phase = vec3_dot(wave, subject->positions[i]);
        sums->forces[i] = vec3_add_scaled(sums->forces[i], wave,
                                          2 * weight * subject->charges[i] *
                                              (cosines * sin(phase) - sines * cos(phase)));
    }
}

static void add_ewald_sum(const sample *subject, double alpha, reference *sums)
{
    enum { MOST = 10, SIDE = 2 * MOST + 1 };
    vec3 a = box_vector(subject, 0), b = box_vector(subject, 1), c = box_vector(subject, 2);
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        int h = i % SIDE - MOST, k = i / SIDE % SIDE - MOST, l = i / SIDE / SIDE - MOST;
        vec3 wave =
            vec3_add_scaled(vec3_add_scaled(vec3_scale(vec3_cross(b, c), h), vec3_cross(c, a), k),
                            vec3_cross(a, b), l);
        add_wave(subject, alpha, vec3_scale(wave, 2 * M_PI / volume_of(subject)), sums);
    }
    double net = 0;
    for (int32_t i = 0; i < subject->system.atom_count; i++) {
        net += subject->charges[i];
        sums->reciprocal -= CUBRIDGE_MD_COULOMB * alpha / sqrt(M_PI) * pow(subject->charges[i], 2);
    }
    sums->reciprocal -=
        CUBRIDGE_MD_COULOMB * M_PI * net * net / (2 * volume_of(subject) * alpha * alpha);
}

static double dispersion(const sample *subject)
{
    enum { SLICES = 20000 };
    const cubridge_md_nonbonded *rules = &subject->nonbonded;
    double atoms = subject->system.atom_count;
    coefficients mean = {0};
    for (int32_t i = 0; i < subject->system.atom_count; i++) {
        for (int32_t j = 0; j <= i; j++) {
            mean.c6 += coefficients_of(subject, i, j).c6 / (atoms * (atoms + 1) / 2);
            mean.c12 += coefficients_of(subject, i, j).c12 / (atoms * (atoms + 1) / 2);
        }
    }
    double integral =
        mean.c12 / (9 * pow(rules->cutoff, 9)) - mean.c6 / (3 * pow(rules->cutoff, 3));
    for (int i = 0; rules->switch_distance > 0 && i < SLICES; i++) {
        double width = (rules->cutoff - rules->switch_distance) / SLICES;
        double r = rules->switch_distance + (i + 0.5) * width;
        integral +=
            (1 - switch_at(rules, r)) * (mean.c12 / pow(r, 10) - mean.c6 / pow(r, 4)) * width;
    }
    return 2 * M_PI * atoms * atoms / volume_of(subject) * integral;
}

reference *reference_for(const sample *subject, double alpha)
{
    reference *sums = calloc(1, sizeof *sums);
    if (!sums)
        abort();
    for (int32_t i = 0; i < subject->system.atom_count; i++) {
        bool excluded[MAX_ATOMS] = {false};
        for (int32_t k = 0; k < subject->nonbonded.exclusion_count; k++)
            for (int end = 0; end < 2; end++)
                excluded[subject->exclusions[k][end]] |= subject->exclusions[k][1 - end] == i;
        for (int32_t j = 0; j < i; j++)
            add_pair(subject, alpha, i, j, excluded[j], sums);
    }
    if (subject->nonbonded.method == CUBRIDGE_MD_PME)
        add_ewald_sum(subject, alpha, sums);
    if (subject->nonbonded.dispersion_correction && is_periodic(subject))
        sums->dispersion = dispersion(subject);
    return sums;
}
