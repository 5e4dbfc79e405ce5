/* A custom nonbonded force that no tuned kernel has. Its pairs come from the pair list where they
 * can. Those that the list lacks become terms: all of them, if they are few or if only one of the
 * two is periodic, and otherwise those that the list excludes and this force does not. */
#include "providers/md/common/model/custom/drafts.h"

#include <string.h>

enum { MAX_PAIR_TERMS = 20000000 };

/* A walk over pairs. Without arrays it only counts the terms. */
typedef struct term_walk {
    const md_draft *draft;
    const md_pair_force *force;
    int64_t count;
    int32_t *points;
    double *parameters;
} term_walk;

static void add_term(term_walk *walk, int32_t first, int32_t second)
{
    size_t width = (size_t)walk->force->parameter_count, at = 2 * (size_t)walk->count++;
    if (!walk->points)
        return;
    walk->points[at] = first;
    walk->points[at + 1] = second;
    for (size_t side = at; side < at + 2; side++)
        memcpy(walk->parameters + side * width, parameters_of(walk->draft, walk->points[side]),
               width * sizeof(double));
}

static void add_pair(term_walk *walk, int32_t lower, int32_t higher)
{
    md_pair_counts counts =
        lower < higher ? counts_of_pair(walk->force, lower, higher) : (md_pair_counts){{0}};
    for (int i = 0; i < counts.times[0]; i++)
        add_term(walk, lower, higher);
    for (int i = 0; i < counts.times[1]; i++)
        add_term(walk, higher, lower);
}

static void add_excluded_pairs(term_walk *walk, const md_csr *excluded)
{
    for (int32_t atom = 0; atom < excluded->count; atom++)
        for (int32_t i = excluded->starts[atom]; i < excluded->starts[atom + 1]; i++)
            add_pair(walk, atom, excluded->items[i]);
}

static bool interact(md_pair_counts counts)
{
    return counts.times[0] || counts.times[1];
}

static void add_all_pairs(term_walk *walk, const md_csr *members)
{
    for (int32_t both = 0; both < members->count * members->count; both++) {
        if (!interact(walk->force->counts[both]))
            continue;
        const int32_t *a = members->starts + both / members->count;
        const int32_t *b = members->starts + both % members->count;
        for (int32_t i = a[0]; i < a[1] && walk->count <= MAX_PAIR_TERMS; i++)
            for (int32_t j = b[0]; j < b[1]; j++)
                add_pair(walk, members->items[i], members->items[j]);
    }
}

static bool add_pair_terms(md_builder *builder, term_walk walk,
                           void (*add)(term_walk *, const md_csr *), const md_csr *rows)
{
    add(&walk, rows);
    if (walk.count > MAX_PAIR_TERMS)
        return FAIL_DRAFT(builder, walk.draft, CUBRIDGE_UNSUPPORTED,
                          "make it periodic only if the other nonbonded forces are",
                          "it cannot share the pair list, and has more than %d pairs",
                          MAX_PAIR_TERMS);
    if (walk.count == 0)
        return true;
    int32_t width = 2 * walk.force->parameter_count;
    walk.points = cbr_md_keep(builder, (size_t)walk.count, sizeof(int32_t[2]));
    walk.parameters = cbr_md_keep(builder, (size_t)walk.count, (size_t)width * sizeof(double));
    if (!walk.points || !walk.parameters)
        return false;
    walk.count = 0;
    add(&walk, rows);
    md_custom_list *list = &builder->model->custom_lists[builder->model->custom_list_count++];
    *list = (md_custom_list){.booking = walk.draft->booking,
                             .count = (int32_t)walk.count,
                             .width = 2,
                             .parameter_count = width,
                             .points = walk.points,
                             .parameters = walk.parameters};
    return cbr_md_compile(builder, walk.draft, AS_PAIR_TERM, &list->program);
}

/* Of two kinds that interact, the one with fewer atoms is sought. */
static const uint8_t *mark_sought(md_builder *builder, const md_pair_kinds *kinds, int32_t atoms)
{
    const md_classes *classes = &kinds->classes;
    uint8_t *of_kinds = cbr_md_scratch(builder, (size_t)classes->count, 1);
    uint8_t *marks = of_kinds ? cbr_md_keep(builder, (size_t)atoms, 1) : NULL;
    for (int32_t both = 0; marks && both < classes->count * classes->count; both++) {
        int32_t a = both / classes->count, b = both % classes->count;
        if (interact(kinds->counts[both]))
            of_kinds[classes->sizes[a] < classes->sizes[b] ? a : b] = true;
    }
    for (int32_t atom = 0; marks && atom < atoms; atom++)
        marks[atom] = of_kinds[classes->of_rows[atom]];
    return marks;
}

static bool holds_all(const md_csr *rows, const md_csr *others)
{
    for (int32_t atom = 0; atom < others->count; atom++)
        for (int32_t i = others->starts[atom]; i < others->starts[atom + 1]; i++)
            if (!row_holds(rows, atom, others->items[i]))
                return false;
    return true;
}

static bool add_listed_pairs(md_builder *builder, const md_draft *draft, const md_pair_kinds *kinds,
                             md_pair_force *force)
{
    md_model *model = builder->model;
    md_nonbonded *nonbonded = model->nonbonded;
    force->kinds =
        cbr_md_keep_copy(builder, force->kinds, (size_t)model->atom_count, sizeof(int32_t));
    force->is_sought = mark_sought(builder, kinds, model->atom_count);
    if (holds_all(&nonbonded->exclusions, &force->exclusions))
        force->exclusions = (md_csr){0};
    nonbonded->cutoff = fmax(nonbonded->cutoff, draft->cutoff);
    md_pair_force *kept = &model->pair_forces[model->pair_force_count++];
    *kept = *force;
    return cbr_md_compile(builder, draft, AS_LISTED_PAIR, &kept->program);
}

static bool is_symmetric_in(const md_draft *draft, const md_program *program, int32_t a, int32_t b,
                            md_register *registers)
{
    md_program_inputs inputs = {0};
    for (int lane = 0; lane < PROGRAM_LANES; lane++) {
        inputs.rows[lane][lane % 2] = parameters_of(draft, a);
        inputs.rows[lane][1 - lane % 2] = parameters_of(draft, b);
        inputs.distances[lane] = fmin(draft->cutoff, 1) * (0.23 + 0.11 * (lane - lane % 2));
    }
    cbr_md_run_program(program, &inputs, registers);
    double size = 0, difference = 0;
    for (int lane = 0; lane < PROGRAM_LANES; lane++) {
        double energy = program_result(program, registers, lane, ENERGY_RESULT, 0);
        size += fabs(energy);
        difference += fabs(energy - program_result(program, registers, lane ^ 1, ENERGY_RESULT, 0));
    }
    return !(difference > 1e-8 * size);
}

/* Without interaction groups, nothing says which atom is the first. With very many types, each is
 * compared with only some of the others. */
static bool check_symmetry(md_builder *builder, const md_draft *draft)
{
    const md_classes *types = &draft->types;
    md_program *program = cbr_md_keep(builder, 1, sizeof *program);
    if (!program || !cbr_md_compile(builder, draft, AS_LISTED_PAIR, program))
        return false;
    builder->model->programs = program->next;
    md_register *registers =
        cbr_md_scratch(builder, (size_t)program->register_count, sizeof *registers);
    if (!registers)
        return false;
    load_uniforms(program, registers);
    int32_t others = larger(1, (1 << 22) / types->count);
    for (int32_t a = 0; a < types->count; a++)
        for (int32_t b = larger(a - others, 0); b < a; b++)
            if (!is_symmetric_in(draft, program, types->firsts[a], types->firsts[b], registers))
                return REJECT_DRAFT(builder, draft,
                                    "the energy of atoms %d and %d depends on which is first",
                                    types->firsts[b], types->firsts[a]);
    return true;
}

bool cbr_md_build_custom_pairs(md_builder *builder, const md_draft *draft)
{
    const cubridge_md_custom *given = draft->given;
    const md_nonbonded *nonbonded = builder->model->nonbonded;
    bool needs_tail = given->long_range_correction && given->periodic && !draft->tail_is_tuned;
    md_pair_kinds kinds;
    if ((!given->set_count && !check_symmetry(builder, draft)) ||
        !cbr_md_find_kinds(builder, draft, &kinds) ||
        (needs_tail && !cbr_md_build_tail(builder, draft, &kinds)))
        return false;
    if (draft->is_tuned)
        return true;

    md_pair_force force = {.booking = draft->booking,
                           .cutoff_squared = draft->cutoff * draft->cutoff,
                           .parameter_count = given->parameter_count,
                           .kind_count = kinds.classes.count,
                           .parameters = draft->parameters,
                           .kinds = kinds.classes.of_rows,
                           .counts = kinds.counts,
                           .exclusions = draft->exclusions};
    term_walk walk = {.draft = draft, .force = &force};
    if (!cbr_md_has_few_pairs(builder, draft) && nonbonded->periodic == given->periodic)
        return add_pair_terms(builder, walk, add_excluded_pairs, &nonbonded->exclusions) &&
               add_listed_pairs(builder, draft, &kinds, &force);
    md_csr members;
    return cbr_md_list_members(builder, &kinds.classes, given->count, &members) &&
           add_pair_terms(builder, walk, add_all_pairs, &members);
}
