#include "tests/providers/md/custom_sample.h"

cubridge_md_custom *add_custom(sample *self, cubridge_md_custom custom)
{
    int32_t index = self->system.custom_count++;
    assert_true(index < MAX_CUSTOMS);
    custom.size = sizeof custom;
    self->customs[index] = custom;
    self->custom_pointers[index] = &self->customs[index];
    self->system.customs = self->custom_pointers;
    return &self->customs[index];
}

cubridge_md_custom *add_custom_pairs(sample *self, const char *energy)
{
    static const char *const names[] = {"q"};
    cubridge_md_method method = self->nonbonded.method;
    return add_custom(self,
                      (cubridge_md_custom){
                          .energy = energy,
                          .kind = CUBRIDGE_MD_CUSTOM_NONBONDED,
                          .periodic = method >= CUBRIDGE_MD_CUTOFF_PERIODIC,
                          .count = self->system.atom_count,
                          .parameter_count = 1,
                          .parameter_names = names,
                          .parameters = self->charges,
                          .cutoff = method == CUBRIDGE_MD_NO_CUTOFF ? 0 : self->nonbonded.cutoff,
                          .exclusion_count = self->nonbonded.exclusion_count,
                          .exclusions = self->exclusions[0],
                      });
}

int32_t add_global(sample *self, const char *name, double value)
{
    assert_true(self->system.parameter_count < MAX_GLOBALS);
    self->system.parameters = self->globals;
    self->globals[self->system.parameter_count] = (cubridge_md_parameter){name, value};
    return self->system.parameter_count++;
}

void add_offset(sample *self, int32_t global, int32_t list, int32_t index, const double scales[3])
{
    assert_true(self->system.offset_count < MAX_OFFSETS);
    self->system.offsets = self->offsets;
    self->offsets[self->system.offset_count++] =
        (cubridge_md_offset){global, list, index, {scales[0], scales[1], scales[2]}};
}

static void add_restraints(sample *self)
{
    static const int32_t held[] = {1, 5, 21}, chain[] = {0, 2, 4, 6}, groups[] = {0, 1};
    static const int32_t waters[] = {24, 25, 26, 27};
    static const double heights[] = {0.1, 0, 0.7};
    static const char *const names[] = {"z0"};
    static const cubridge_md_atom_set sets[] = {{4, chain}, {4, waters}};
    add_custom(self, (cubridge_md_custom){.energy = "k*periodicdistance(0, 0, z, 0, 0, z0)^2",
                                          .kind = CUBRIDGE_MD_CUSTOM_EXTERNAL,
                                          .group = 3,
                                          .count = 3,
                                          .points = held,
                                          .parameter_count = 1,
                                          .parameter_names = names,
                                          .parameters = heights});
    add_custom(self, (cubridge_md_custom){.energy = "k/20*cos(dihedral(p1, p2, p3, p4))",
                                          .kind = CUBRIDGE_MD_CUSTOM_COMPOUND,
                                          .count = 1,
                                          .width = 4,
                                          .points = chain});
    add_custom(self, (cubridge_md_custom){.energy = "k*(distance(g1, g2) - 0.4)^2",
                                          .kind = CUBRIDGE_MD_CUSTOM_CENTROID,
                                          .group = 4,
                                          .periodic = true,
                                          .count = 1,
                                          .width = 2,
                                          .points = groups,
                                          .set_count = 2,
                                          .sets = sets});
}

sample *sample_that_changes(void)
{
    sample *self = sample_of_everything();
    add_global(self, "k", 100);
    add_global(self, "lambda", 0.25);
    add_restraints(self);
    cubridge_md_custom *pairs = add_custom_pairs(self, "lambda*(q1 + q2)/(0.02 + r^6)/50");
    pairs->group = 5;
    pairs->switch_distance = 0.45;
    pairs->long_range_correction = true;

    /* A carbon is charged, a hydrogen of water gets a depth, and an oxygen outgrows PME's scale. */
    add_offset(self, LAMBDA, CUBRIDGE_MD_ATOMS, 2, NUMBERS(0.3, 0.02, -0.1));
    add_offset(self, LAMBDA, CUBRIDGE_MD_ATOMS, 23, NUMBERS(0, 0.1, 0.1));
    add_offset(self, LAMBDA, CUBRIDGE_MD_ATOMS, 22, NUMBERS(-0.6, 0, 0));
    add_offset(self, LAMBDA, CUBRIDGE_MD_PAIR, 0, NUMBERS(0.05, 0.01, 0.1));
    add_offset(self, STIFFNESS, CUBRIDGE_MD_ATOMS, 2, NUMBERS(-1e-3, 0, 0));
    static const int32_t groups[KINDS] = {[CUBRIDGE_MD_ANGLE] = 1, [CUBRIDGE_MD_PAIR] = 31};
    self->system.term_groups = groups;
    self->nonbonded.group = 2;
    self->nonbonded.reciprocal_group = 6;
    return self;
}

const outcome *outcome_of(const cubridge_md *md, uint32_t skipped_groups)
{
    static outcome kept[4];
    static size_t calls;
    outcome *found = &kept[calls++ % COUNT_OF(kept)];
    cubridge_md_energies energies = {sizeof energies, .customs = found->customs};
    cubridge_md_evaluation request = {sizeof request, .energies = &energies,
                                      .skipped_groups = skipped_groups};
    assert_ok(cubridge_md_evaluate(md, &request, report));
    found->potential = energies.potential;
    /* Without energies, the forces come from the kernels that a step uses. */
    request.energies = NULL;
    request.forces = (double *)found->forces;
    assert_ok(cubridge_md_evaluate(md, &request, report));
    return found;
}

const outcome *outcome_of_sample(const sample *subject)
{
    cubridge_md md = start(subject);
    const outcome *found = outcome_of(&md, 0);
    cubridge_md_destroy(&md);
    return found;
}

void assert_same_outcome(const outcome *actual, const outcome *expected, int32_t atoms,
                         double tolerance)
{
    assert_near(actual->potential, expected->potential, tolerance * fabs(expected->potential));
    assert_near(relative_error(actual->forces, expected->forces, atoms), 0, tolerance);
}

void assert_forces_are_slopes(sample *subject, int32_t atoms)
{
    const double step = 1e-5;
    cubridge_md md = start(subject);
    const outcome *found = outcome_of(&md, 0);
    for (int i = 0; i < 3 * atoms; i++) {
        double *x = (double *)subject->positions + i, old = *x,
               force = ((const double *)found->forces)[i];
        *x = old + step;
        double above = evaluate(&md, subject->positions, NULL).potential;
        *x = old - step;
        double below = evaluate(&md, subject->positions, NULL).potential;
        *x = old;
        assert_near((below - above) / (2 * step), force, 2e-6 * (1 + fabs(force)));
    }
    cubridge_md_destroy(&md);
}

void assert_creation_fails(const sample *subject, cubridge_status status, const char *message)
{
    cubridge_md md;
    assert_fails(cubridge_md_create(provider, &subject->system, &md, report), status, message);
}
