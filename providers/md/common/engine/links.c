#include "providers/md/common/engine/links.h"

#include "providers/md/common/bonded.h"

/* No covalent bond is longer or softer, in nm and kJ/mol/nm^2, and few restraints are like one. */
static const double LONGEST_COVALENT = 0.3, SOFTEST_COVALENT = 5e4;

/* A system with nothing periodic may have any box in its state. That box is believed only if it
 * brings a bond to within this many nm of its length. */
static const double TELLING_FIT = 0.05;

/* A covalent bond is torn if it is too long by this many nm. Less is forgiven where it crosses the
 * box, because that is how a wrong box shows. */
static const double TORN = 1, TORN_ACROSS = 0.3;

/* Atoms that are three bonds apart, or fewer, are within this many nm. */
static const double NEIGHBOURLY = 0.5;

static vec3 cells_to_image(const md_box *box, vec3 span, vec3 slack)
{
    vec3 cells;
    cells.z = (slack.z - 1) * rint(span.z / box->c.z);
    span = vec3_add_scaled(span, box->c, cells.z);
    cells.y = (slack.y - 1) * rint(span.y / box->b.y);
    span = vec3_add_scaled(span, box->b, cells.y);
    cells.x = (slack.x - 1) * rint(span.x / box->a.x);
    return cells;
}

/* Returns how much too long the link is. A span that is closer to its rest length than its nearest
 * image is meant to be that long. */
static double link_atoms(const md_link_walk *walk, int32_t from, int32_t to, double rest_length,
                         md_link *link)
{
    vec3 span = vec3_sub(walk->positions[to], walk->positions[from]);
    double length = length_of(span);
    *link = (md_link){.kind = MD_CHEMICAL_BOND, .from = from, .to = to};
    if (length <= half_width(&walk->box))
        return length - rest_length;
    vec3 cells = cells_to_image(&walk->box, span, (vec3){0});
    double excess = length_of(moved_by_cells(&walk->box, span, cells)) - rest_length;
    double gain = fabs(length - rest_length) - fabs(excess);
    if (gain <= 0 || (!walk->model->uses_box && fabs(excess) > TELLING_FIT))
        return length - rest_length;
    link->cells = cells;
    link->gain = gain;
    return excess;
}

static bool is_torn(const md_link *link, double excess)
{
    return excess > (link->gain > 0 ? TORN_ACROSS : TORN);
}

static bool is_wanted(const md_link_walk *walk, const md_link *link)
{
    return !walk->only_faulty || link->gain > 0 || link->is_torn;
}

static void visit_constraints(const md_link_walk *walk)
{
    const md_model *model = walk->model;
    md_link link;
    for (int32_t i = 0; i < model->group_count; i++) {
        const md_group *group = &model->groups[i];
        const md_shape *shape = &model->shapes[group->shape];
        for (int32_t k = 1; k < shape->size; k++) {
            double excess =
                link_atoms(walk, group->atoms[0], group->atoms[k], shape->lengths[k - 1], &link);
            link.is_torn = is_torn(&link, excess);
            if (is_wanted(walk, &link))
                walk->visit(walk->user, &link);
        }
    }
}

static bool is_excluded(const md_model *model, const md_link *link)
{
    return model->nonbonded && row_holds(&model->nonbonded->exclusions, link->from, link->to);
}

/* Force fields exclude a bonded pair from the nonbonded sum, and restraints do not. */
static void visit_bonds(const md_link_walk *walk, const md_term_list *list, md_link_kind kind)
{
    md_link link;
    for (size_t i = 0; i < (size_t)list->count; i++) {
        double length = list->parameters[2 * i], k = list->parameters[2 * i + 1];
        bool covalent = length <= LONGEST_COVALENT && k >= SOFTEST_COVALENT;
        double excess = link_atoms(walk, list->atoms[2 * i], list->atoms[2 * i + 1], length, &link);
        link.is_torn = covalent && is_torn(&link, excess);
        if (!is_wanted(walk, &link))
            continue;
        if (!covalent && !is_excluded(walk->model, &link))
            link.kind = MD_DISTANCE_RESTRAINT;
        if (link.kind == kind)
            walk->visit(walk->user, &link);
    }
}

/* The other terms, and PME's corrections, link each of their atoms to the next. */
static void visit_neighbours(const md_link_walk *walk, const md_term_list *list)
{
    size_t atoms = (size_t)term_atoms(list->kind);
    md_link link;
    for (size_t i = 0; i < (size_t)list->count * atoms; i++)
        if (i % atoms &&
            link_atoms(walk, list->atoms[i - 1], list->atoms[i], 0, &link) <= NEIGHBOURLY &&
            is_wanted(walk, &link) && is_excluded(walk->model, &link))
            walk->visit(walk->user, &link);
}

static void visit_restraints(const md_link_walk *walk, const md_term_list *list)
{
    for (size_t i = 0; i < (size_t)list->count; i++) {
        const double *point = list->parameters + 6 * i, *k = point + 3;
        md_link link = {.kind = MD_POSITION_RESTRAINT,
                        .from = walk->model->atom_count,
                        .to = list->atoms[i],
                        .slack = vec3_of(k[0] == 0, k[1] == 0, k[2] == 0)};
        vec3 span = vec3_sub(walk->positions[link.to], vec3_of(point[0], point[1], point[2]));
        link.cells = cells_to_image(&walk->box, span, link.slack);

        /* An atom that is far from its point in every image is not placed by it. */
        double rest = length_of(held_part(&link, moved_by_cells(&walk->box, span, link.cells)));
        link.gain = length_of(held_part(&link, span)) - rest;
        if (!is_zero(vec3_of(k[0], k[1], k[2])) && rest < half_width(&walk->box) / 2 &&
            is_wanted(walk, &link))
            walk->visit(walk->user, &link);
    }
}

/* A custom list stands here as the standard one that it is like. Returns NULL after the last. */
static const md_term_list *list_at(const md_model *model, int32_t index)
{
    if (index < model->term_list_count)
        return &model->term_lists[index];
    index -= model->term_list_count;
    return index < model->rest_list_count ? &model->rest_lists[index].terms : NULL;
}

static bool has_periodic_bonds(const md_model *model)
{
    const md_term_list *list = NULL;
    for (int32_t i = 0; (list = list_at(model, i)); i++)
        if (list->kind == CUBRIDGE_MD_BOND && list->periodic)
            return true;
    return false;
}

void cbr_md_visit_links(const md_link_walk *walk, md_link_kind kind)
{
    if (kind == MD_CHEMICAL_BOND)
        visit_constraints(walk);
    /* Bonds that are all links keep the other terms whole too. */
    bool needs_neighbours = kind == MD_CHEMICAL_BOND && has_periodic_bonds(walk->model);
    const md_term_list *list = NULL;
    for (int32_t i = 0; (list = list_at(walk->model, i)); i++) {
        if (list->periodic)
            continue;
        if (list->kind == CUBRIDGE_MD_BOND && kind != MD_POSITION_RESTRAINT)
            visit_bonds(walk, list, kind);
        else if (list->kind == CUBRIDGE_MD_RESTRAINT && kind == MD_POSITION_RESTRAINT)
            visit_restraints(walk, list);
        else if (needs_neighbours)
            visit_neighbours(walk, list);
    }
}
