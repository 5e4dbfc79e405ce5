/* Groups the atoms that constraints tie together. */
#include "providers/md/common/constraints.h"
#include "providers/md/common/model/builder.h"

#include <string.h>

enum { RECENT_SHAPES = 256, GROUP_CLASSES = MD_MAX_GROUP_ATOMS + 1 };

typedef struct grouping {
    md_builder *builder;
    md_csr partners;
    double *lengths; /* beside partners.items */
    md_group *groups;
    md_shape *shapes;
    int32_t recent[RECENT_SHAPES]; /* by hash: a shape's index plus one */
} grouping;

static int degree(const grouping *self, int32_t atom)
{
    return self->partners.starts[atom + 1] - self->partners.starts[atom];
}

static int32_t partner(const grouping *self, int32_t atom, int which)
{
    return self->partners.items[self->partners.starts[atom] + which];
}

static double *length_between(const grouping *self, int32_t from, int32_t to)
{
    for (int i = 0; i < degree(self, from); i++)
        if (partner(self, from, i) == to)
            return &self->lengths[self->partners.starts[from] + i];
    return NULL;
}

static bool refuse_network(const grouping *self, int32_t atom)
{
    return FAIL_BUILD(self->builder, CUBRIDGE_UNSUPPORTED,
                      "constrain only water and the bonds to hydrogen, as OpenMM's HBonds does",
                      "the constraints at atom %d form neither a triangle nor a star of up to %d",
                      atom, MD_MAX_BONDS);
}

static bool record_length(grouping *self, int32_t index)
{
    const cubridge_md_system *system = self->builder->system;
    const int32_t *ends = &system->constraints[2 * (size_t)index];
    double length = system->constraint_lengths[index];
    if (ends[0] == ends[1])
        return REJECT(self->builder, "constraint %d joins atom %d to itself", index, ends[0]);
    if ((system->masses[ends[0]] == 0) != (system->masses[ends[1]] == 0))
        return REJECT(self->builder,
                      "constraint %d joins atoms %d and %d, of which one has no mass", index,
                      ends[0], ends[1]);
    for (int end = 0; end < 2 && system->masses[ends[0]] != 0; end++) {
        if (degree(self, ends[end]) > MD_MAX_BONDS)
            return refuse_network(self, ends[end]);
        double *known = length_between(self, ends[end], ends[1 - end]);
        if (*known != 0 && *known != length)
            return REJECT(self->builder, "atoms %d and %d are constrained to both %g and %g nm",
                          ends[0], ends[1], *known, length);
        *known = length;
    }
    return true;
}

static bool is_in_triangle(const grouping *self, int32_t atom)
{
    return degree(self, atom) == 2 && degree(self, partner(self, atom, 0)) == 2 &&
           degree(self, partner(self, atom, 1)) == 2 &&
           length_between(self, partner(self, atom, 0), partner(self, atom, 1));
}

static bool is_apex(const grouping *self, int32_t atom)
{
    const double *masses = self->builder->model->masses;
    const double *lengths = &self->lengths[self->partners.starts[atom]];
    return lengths[0] == lengths[1] &&
           masses[partner(self, atom, 0)] == masses[partner(self, atom, 1)];
}

/* A triangle is led by its first apex, or failing that by its first atom. */
static bool leads_triangle(const grouping *self, int32_t atom)
{
    for (int i = 0; i < 2; i++) {
        int32_t other = partner(self, atom, i);
        int rank = (int)is_apex(self, other) - (int)is_apex(self, atom);
        if (rank > 0 || (rank == 0 && other < atom))
            return false;
    }
    return true;
}

/* Returns the class of the group that this atom leads: 0 for a triangle, and otherwise the star's
 * size. It is negative if the atom leads none. */
static int class_led_by(const grouping *self, int32_t atom)
{
    if (self->builder->model->masses[atom] == 0)
        return -1;
    if (is_in_triangle(self, atom))
        return leads_triangle(self, atom) ? 0 : -1;
    if (degree(self, atom) != 1)
        return degree(self, atom) + 1;
    int32_t other = partner(self, atom, 0);
    return degree(self, other) == 1 && atom < other ? 2 : -1;
}

static bool prepare_triangle(const grouping *self, const md_group *group, md_shape *shape)
{
    const double *sides = shape->lengths;
    shape->lengths[2] = *length_between(self, group->atoms[1], group->atoms[2]);
    if (2 * fmax(sides[0], fmax(sides[1], sides[2])) >
        (1 - 1e-6) * (sides[0] + sides[1] + sides[2]))
        return REJECT(self->builder,
                      "the constraints at atom %d, of %g, %g and %g nm, are no triangle",
                      group->atoms[0], sides[0], sides[1], sides[2]);
    if (is_apex(self, group->atoms[0])) {
        double height = sqrt(sides[0] * sides[0] - sides[2] * sides[2] / 4);
        double share = shape->masses[1] / (shape->masses[0] + 2 * shape->masses[1]);
        shape->settle[SETTLE_APEX_HEIGHT] = 2 * share * height;
        shape->settle[SETTLE_BASE_DEPTH] = height - 2 * share * height;
        shape->settle[SETTLE_PER_APEX_HEIGHT] = 1 / (2 * share * height);
        shape->settle[SETTLE_BASE_SHARE] = share;
    }
    return true;
}

static bool same_shape(const md_shape *a, const md_shape *b)
{
    bool same = a->kind == b->kind && a->size == b->size;
    for (int i = 0; i < MD_MAX_GROUP_ATOMS; i++)
        same &= a->masses[i] == b->masses[i] && (i == 0 || a->lengths[i - 1] == b->lengths[i - 1]);
    return same;
}

/* Sharing only saves memory, so a clash in the table may store a shape twice. */
static int32_t share_shape(grouping *self, const md_shape *shape)
{
    double mix = shape->size;
    for (int i = 0; i < shape->size; i++)
        mix = 1.37 * mix + shape->masses[i] + 11 * shape->lengths[smaller(i, MD_MAX_BONDS - 1)];
    int32_t *recent = &self->recent[(int)fmod(mix * 7919, RECENT_SHAPES)];
    if (!*recent || !same_shape(&self->shapes[*recent - 1], shape)) {
        self->shapes[self->builder->model->shape_count] = *shape;
        *recent = ++self->builder->model->shape_count;
    }
    return *recent - 1;
}

static bool make_group(grouping *self, int32_t leader, int kind, md_group *group)
{
    md_model *model = self->builder->model;
    md_shape shape = {kind, degree(self, leader) + 1};
    group->atoms[0] = leader;
    for (int i = 1; i < shape.size; i++) {
        group->atoms[i] = partner(self, leader, i - 1);
        shape.lengths[i - 1] = *length_between(self, leader, group->atoms[i]);
        if (kind == MD_STAR && degree(self, group->atoms[i]) != 1)
            return refuse_network(self, leader);
    }
    for (int i = 0; i < shape.size; i++) {
        shape.masses[i] = model->masses[group->atoms[i]];
        shape.inverse_masses[i] = 1 / shape.masses[i];
    }
    if (kind == MD_TRIANGLE && !prepare_triangle(self, group, &shape))
        return false;
    group->shape = share_shape(self, &shape);
    model->degrees_of_freedom += 3 * shape.size - bond_count(kind, shape.size);
    return true;
}

static bool make_groups(grouping *self)
{
    md_model *model = self->builder->model;
    int32_t next[GROUP_CLASSES + 1] = {0};
    for (int32_t atom = 0; atom < model->atom_count; atom++) {
        int led = class_led_by(self, atom);
        if (led >= 0)
            next[led + 1]++;
    }
    for (int i = 0; i < GROUP_CLASSES; i++)
        next[i + 1] += next[i];
    model->group_count = next[GROUP_CLASSES];

    self->groups = cbr_md_keep(self->builder, (size_t)model->group_count, sizeof *self->groups);
    self->shapes = cbr_md_scratch(self->builder, (size_t)model->group_count, sizeof *self->shapes);
    if (!self->groups || !self->shapes)
        return false;
    for (int32_t atom = 0; atom < model->atom_count; atom++) {
        int led = class_led_by(self, atom);
        if (led >= 0 &&
            !make_group(self, atom, led ? MD_STAR : MD_TRIANGLE, &self->groups[next[led]++]))
            return false;
    }
    model->groups = self->groups;
    model->shapes = cbr_md_keep_copy(self->builder, self->shapes, (size_t)model->shape_count,
                                     sizeof *self->shapes);
    return model->shapes != NULL;
}

bool cbr_md_build_groups(md_builder *builder)
{
    const cubridge_md_system *system = builder->system;
    int32_t count = system->constraint_count;
    grouping self = {builder};
    if (!cbr_md_check_atoms(builder, "constraint", system->constraints, count, 2) ||
        !cbr_md_check_numbers(builder, "constraint", system->constraint_lengths, count, 1, 1e-6) ||
        !cbr_md_partners(builder, system->constraints, count, &self.partners))
        return false;
    builder->model->constrained = self.partners;
    self.lengths = cbr_md_scratch(builder, 2 * (size_t)count, sizeof *self.lengths);
    if (!self.lengths)
        return false;
    for (int32_t i = 0; i < count; i++)
        if (!record_length(&self, i))
            return false;
    return make_groups(&self);
}
