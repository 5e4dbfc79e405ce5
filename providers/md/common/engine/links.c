#include "providers/md/common/engine/links.h"

/* No covalent bond is longer or softer, in nm and kJ/mol/nm^2, and few restraints are like one. */
static const double LONGEST_COVALENT = 0.3, SOFTEST_COVALENT = 5e4;

/* A system with nothing periodic may have any box in its state. That box is believed only if it
 * brings a bond to within this many nm of its length. */
static const double TELLING_FIT = 0.05;

/* A span that is shorter than this is its own nearest image. */
static double half_width(const md_box *box)
{
    double least = box->a.x < box->b.y ? box->a.x : box->b.y;
    return (least < box->c.z ? least : box->c.z) / 2;
}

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

/* A span that is closer to its rest length than its nearest image is meant to be that long. */
static vec3 cells_to_rest(const md_link_walk *walk, vec3 span, double rest_length)
{
    vec3 cells = cells_to_image(&walk->box, span, (vec3){0});
    double misfit = fabs(length_of(moved_by_cells(&walk->box, span, cells)) - rest_length);
    bool better = misfit < fabs(length_of(span) - rest_length);
    return better && (walk->model->uses_box || misfit <= TELLING_FIT) ? cells : (vec3){0};
}

/* Returns whether the walk wants that link. */
static bool link_atoms(const md_link_walk *walk, int32_t from, int32_t to, double rest_length,
                       md_link *link)
{
    vec3 span = vec3_sub(walk->positions[to], walk->positions[from]);
    double reach = half_width(&walk->box);
    *link = (md_link){.kind = MD_CHEMICAL_BOND, .from = from, .to = to};
    if (vec3_dot(span, span) > reach * reach)
        link->cells = cells_to_rest(walk, span, rest_length);
    return !walk->only_crossing || !is_zero(link->cells);
}

static void visit_constraints(const md_link_walk *walk)
{
    const md_model *model = walk->model;
    md_link link;
    for (int32_t i = 0; i < model->group_count; i++) {
        const md_group *group = &model->groups[i];
        const md_shape *shape = &model->shapes[group->shape];
        for (int32_t k = 1; k < shape->size; k++)
            if (link_atoms(walk, group->atoms[0], group->atoms[k], shape->lengths[k - 1], &link))
                walk->visit(walk->user, &link);
    }
}

static bool is_excluded(const md_model *model, const md_link *link)
{
    return model->nonbonded && row_holds(&model->nonbonded->exclusions, link->from, link->to);
}

/* Force fields exclude a bonded pair from the nonbonded sum, and restraints do not. */
static md_link_kind kind_of_bond(const md_model *model, const md_link *link, double length,
                                 double k)
{
    bool covalent = length <= LONGEST_COVALENT && k >= SOFTEST_COVALENT;
    return covalent || is_excluded(model, link) ? MD_CHEMICAL_BOND : MD_DISTANCE_RESTRAINT;
}

/* Even a bond that takes the nearest image is a link, if PME's correction for it does not. */
static bool has_direct_correction(const md_model *model, const md_link *link)
{
    return has_mesh(model) && !model->term_lists[model->public_list_count].periodic &&
           model->nonbonded->charges[link->from] * model->nonbonded->charges[link->to] != 0 &&
           is_excluded(model, link);
}

static void visit_bonds(const md_link_walk *walk, const md_term_list *list, md_link_kind kind)
{
    md_link link;
    for (size_t i = 0; i < (size_t)list->count; i++) {
        double length = list->parameters[2 * i], k = list->parameters[2 * i + 1];
        if (!link_atoms(walk, list->atoms[2 * i], list->atoms[2 * i + 1], length, &link))
            continue;
        link.kind = kind_of_bond(walk->model, &link, length, k);
        if (link.kind == kind && (!list->periodic || has_direct_correction(walk->model, &link)))
            walk->visit(walk->user, &link);
    }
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
        vec3 rest = held_part(&link, moved_by_cells(&walk->box, span, link.cells));
        if (!is_zero(vec3_of(k[0], k[1], k[2])) && length_of(rest) < half_width(&walk->box) / 2)
            walk->visit(walk->user, &link);
    }
}

void cbr_md_visit_links(const md_link_walk *walk, md_link_kind kind)
{
    if (kind == MD_CHEMICAL_BOND)
        visit_constraints(walk);
    for (int32_t i = 0; i < walk->model->public_list_count; i++) {
        const md_term_list *list = &walk->model->term_lists[i];
        if (list->kind == CUBRIDGE_MD_BOND && kind != MD_POSITION_RESTRAINT)
            visit_bonds(walk, list, kind);
        if (list->kind == CUBRIDGE_MD_RESTRAINT && kind == MD_POSITION_RESTRAINT && !list->periodic)
            visit_restraints(walk, list);
    }
}
