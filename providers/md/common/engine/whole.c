/* Molecules that are split across the box, as when each atom has been wrapped into it. Constraints
 * and most terms take positions as they are, so for them a split bond is as long as the box. */
#include "providers/md/common/engine/engine.h"
#include "providers/md/common/engine/links.h"

#include <stdlib.h>

/* The atoms of a tree move together. A node's `cells` are relative to its parent. */
typedef struct tree_node {
    int32_t parent, size;
    vec3 cells;
} tree_node;

typedef struct survey {
    md_link_walk walk;
    tree_node *forest; /* a node for each atom, and one for the ground */
    bool has_culprit;
    md_link culprit;
} survey;

/* A torn bond is the worse fault, since no move can mend it. */
static void blame(void *user, const md_link *link)
{
    survey *self = user;
    if (!self->has_culprit || (link->is_torn && !self->culprit.is_torn))
        self->culprit = *link;
    self->has_culprit = true;
}

/* A restraint may be stretched on purpose, so another image has to fit it far better. */
static void blame_restraint(void *user, const md_link *link)
{
    survey *self = user;
    if (link->gain > half_width(&self->walk.box))
        blame(self, link);
}

/* Returns whether a bond is split or torn, and makes that the culprit. */
static bool find_split(md_engine *engine, const double rows[3][3], const vec3 *positions,
                       survey *self)
{
    const double wide = 4 * MD_MAX_COORDINATE; /* so that nothing crosses a box that is no box */
    *self = (survey){
        .walk = {.model = &engine->model,
                 .positions = positions,
                 .box = box_of(vec3_of(wide, 0, 0), vec3_of(0, wide, 0), vec3_of(0, 0, wide)),
                 .only_faulty = true,
                 .visit = blame,
                 .user = self}};
    cbr_md_refresh_rest_points(&engine->model);
    (void)cbr_md_take_box(rows, 0, &self->walk.box, errors_of(engine, NULL));
    cbr_md_visit_links(&self->walk, MD_CHEMICAL_BOND);
    return self->has_culprit;
}

static double culprit_length(const survey *self, vec3 cells)
{
    const vec3 *x = self->walk.positions;
    vec3 span = vec3_sub(x[self->culprit.to], x[self->culprit.from]);
    return length_of(moved_by_cells(&self->walk.box, span, cells));
}

#define TORN_FIX "give the box that the positions were wrapped into, in nm, or mend the structure"
#define TORN_MESSAGE                                                                               \
    "the bonded atoms %d and %d are %.3g nm apart, and the box cannot make their molecule whole: " \
    "it is split across another box, or broken"

static void warn_of_bond(const survey *self, error_sink errors)
{
    const md_link *bond = &self->culprit;
    double apart = culprit_length(self, (vec3){0});
    if (bond->is_torn)
        cbr_warn(errors, CUBRIDGE_SPLIT_MOLECULE, TORN_FIX, TORN_MESSAGE, bond->from, bond->to,
                 apart);
    else
        cbr_warn(errors, CUBRIDGE_SPLIT_MOLECULE,
                 "make the molecules whole first, as cubridge_md_make_whole() and cumd run do",
                 "a molecule is split across the box, so its forces are wrong: the bonded atoms %d "
                 "and %d are %.3g nm apart, and %.3g nm as nearest images",
                 bond->from, bond->to, apart, culprit_length(self, bond->cells));
}

static void warn_of_restraints(survey *self, error_sink errors)
{
    self->walk.visit = blame_restraint;
    cbr_md_visit_links(&self->walk, MD_POSITION_RESTRAINT);
    cbr_md_visit_links(&self->walk, MD_DISTANCE_RESTRAINT);
    if (self->has_culprit)
        cbr_warn(
            errors, CUBRIDGE_SPLIT_MOLECULE,
            "give positions that were not wrapped into the box, or make the restraint periodic",
            "a restraint on atom %d reaches across the box, and will drag it: another image "
            "of that atom fits better by %.3g nm",
            self->culprit.to, self->culprit.gain);
}

void cbr_md_warn_if_split(md_engine *self, const vec3 *positions, error_sink errors)
{
    survey look;
    self->was_split = true;
    if (!errors.report)
        return;
    if (find_split(self, self->box_rows, positions, &look))
        warn_of_bond(&look, errors);
    else if (self->model.uses_box)
        warn_of_restraints(&look, errors);
    self->was_split = look.has_culprit;
}

/* Adds to `cells` how far the node moves relative to its root. Trees are shallow, since the
 * smaller of two joins the larger. */
static int32_t root_of(const tree_node *forest, int32_t node, vec3 *cells)
{
    for (; forest[node].parent != node; node = forest[node].parent)
        *cells = vec3_add(*cells, forest[node].cells);
    return node;
}

/* A distance restraint that closes a ring gives way. Any other link must agree with the ring. */
static void join(void *user, const md_link *link)
{
    survey *self = user;
    vec3 wanted = link->cells, present = {0};
    tree_node *stays = &self->forest[root_of(self->forest, link->from, &wanted)];
    tree_node *moves = &self->forest[root_of(self->forest, link->to, &present)];
    vec3 cells = vec3_sub(wanted, present);
    if (stays == moves) {
        vec3 gap = held_part(link, moved_by_cells(&self->walk.box, (vec3){0}, cells));
        if (!is_zero(gap) && link->kind != MD_DISTANCE_RESTRAINT)
            blame(self, link);
        return;
    }
    if (stays->size < moves->size) {
        tree_node *larger_tree = moves;
        moves = stays;
        stays = larger_tree;
        cells = vec3_scale(cells, -1);
    }
    stays->size += moves->size;
    *moves = (tree_node){.parent = stays->parent, .cells = cells};
}

static cubridge_status refuse_ring(const md_link *link, error_sink errors)
{
    if (link->kind == MD_POSITION_RESTRAINT)
        return cbr_raise(errors, CUBRIDGE_SPLIT_MOLECULE,
                         "take the restraints' points from whole molecules, or make them periodic",
                         "a molecule is split across the box, and so are its position restraints: "
                         "making it whole would take atom %d from its point",
                         link->to);
    return cbr_raise(errors, CUBRIDGE_SPLIT_MOLECULE,
                     "check the box; an endless molecule needs periodic terms and exclusions",
                     "the link between atoms %d and %d goes across the box to an image of its own "
                     "molecule, which therefore cannot be made whole",
                     link->from, link->to);
}

static int32_t move_atoms(const survey *self, vec3 *positions)
{
    int32_t moved = 0;
    for (int32_t atom = 0; atom < self->walk.model->atom_count; atom++) {
        vec3 cells = {0};
        root_of(self->forest, atom, &cells);
        if (!is_zero(cells)) {
            positions[atom] = moved_by_cells(&self->walk.box, positions[atom], cells);
            moved++;
        }
    }
    return moved;
}

static cubridge_status join_pieces(survey *self, vec3 *positions, int32_t *moved, error_sink errors)
{
    int32_t atoms = self->walk.model->atom_count;
    size_t bytes = ((size_t)atoms + 1) * sizeof *self->forest;
    self->forest = malloc(bytes);
    if (!self->forest)
        return cbr_fail_to_allocate(errors, bytes, CUBRIDGE_HOST);
    /* The ground outweighs any molecule, so it never moves. */
    for (int32_t node = 0; node <= atoms; node++)
        self->forest[node] = (tree_node){.parent = node, .size = node < atoms ? 1 : atoms + 1};

    self->has_culprit = self->walk.only_faulty = false;
    self->walk.visit = join;
    cbr_md_visit_links(&self->walk, MD_CHEMICAL_BOND);
    cbr_md_visit_links(&self->walk, MD_POSITION_RESTRAINT);
    cbr_md_visit_links(&self->walk, MD_DISTANCE_RESTRAINT);
    if (!self->has_culprit)
        *moved = move_atoms(self, positions);
    free(self->forest);
    return self->has_culprit ? refuse_ring(&self->culprit, errors) : CUBRIDGE_OK;
}

cubridge_status cbr_md_make_whole(void *simulation, const double *box, double *positions,
                                  int32_t *moved, cubridge_report *report)
{
    md_engine *self = simulation;
    error_sink errors = errors_of(self, report);
    if (!box || !positions || !moved)
        return REFUSE(errors, "pass all three", "the box, the positions or `moved` is NULL");
    *moved = 0;
    cubridge_status status = cbr_md_check_vectors(self, "position", positions, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_check_box(self, box, &(md_box){0}, errors);
    survey look;
    if (status != CUBRIDGE_OK ||
        !find_split(self, (const double(*)[3])box, (const vec3 *)positions, &look))
        return status;
    if (look.culprit.is_torn)
        return cbr_raise(errors, CUBRIDGE_SPLIT_MOLECULE, TORN_FIX, TORN_MESSAGE, look.culprit.from,
                         look.culprit.to, culprit_length(&look, (vec3){0}));
    return join_pieces(&look, (vec3 *)positions, moved, errors);
}
