/* A custom force's text becomes a program: its names, its cutoff, its gradient and its faults. */
#include "providers/md/common/model/custom/drafts.h"

#include <string.h>

static void declare(md_scope *scope, const char *stem, int number, md_node_id node)
{
    cbr_md_declare(scope, (md_word){stem, strlen(stem)}, number, node);
}

static bool refuse_syntax(md_builder *builder, const md_draft *draft, const char *whose,
                          const char *text, md_syntax_error error)
{
    int place = 1;
    for (const char *at = text; at < error.where.start; at++)
        place += (*at & 0xC0) != 0x80; /* in UTF-8, the other bytes go on with a character */
    bool at_end = !error.where.length;
    return FAIL_DRAFT(builder, draft, CUBRIDGE_INVALID_ARGUMENT,
                      "correct the expression; a definition must come after its uses",
                      "%.40s has %s %s%.*s%s, at character %d", whose, error.what,
                      at_end ? "the end" : "\"", smaller((int)error.where.length, 40),
                      error.where.start, at_end ? "" : "\"", place);
}

static bool refuse_size(md_builder *builder, const md_draft *draft)
{
    return FAIL_DRAFT(
        builder, draft, CUBRIDGE_UNSUPPORTED, "divide it among several terms or forces",
        "the expression is too long: the limits are %d characters and, with its derivatives, "
        "%d operations and %d values at once",
        MAX_TEXT, MAX_NODES, MAX_REGISTERS);
}

/* `whose` names the text. */
static bool parse(md_builder *builder, const md_draft *draft, md_scope scope, const char *whose,
                  const char *text, md_node_id *root)
{
    if (strnlen(text, MAX_TEXT + 1) > MAX_TEXT)
        return refuse_size(builder, draft);
    md_syntax_error error;
    *root = cbr_md_parse(scope, text, &error);
    if (scope.graph->is_full)
        return refuse_size(builder, draft);
    return !error.what || refuse_syntax(builder, draft, whose, text, error);
}

static md_scope global_scope(const md_builder *builder, const md_draft *draft)
{
    md_workshop *workshop = builder->workshop;
    md_graph *graph = &workshop->graph;
    md_scope scope = {.graph = graph, .symbols = &workshop->symbols, .custom = draft->given};
    cbr_md_clear_graph(graph, draft->tables);
    for (int32_t i = 0; i < builder->system->parameter_count; i++) {
        const cubridge_md_parameter *global = &builder->system->parameters[i];
        declare(&scope, global->name, 0,
                global->fixed ? constant(graph, global->value) : reading(graph, OP_GLOBAL, i, 0));
    }
    for (int32_t i = 0; i < draft->given->function_count; i++)
        declare(&scope, draft->given->functions[i].name, OF_FUNCTION, i);
    return scope;
}

/* `side` is 1 for a pair's second atom. */
static void declare_parameters(md_scope *scope, md_program_form form, int side, int number)
{
    int count = scope->custom->parameter_count;
    for (int i = 0; i < count; i++)
        declare(scope, scope->custom->parameter_names[i], number,
                form == AS_PAIR_TERM ? reading(scope->graph, OP_PARAMETER, side * count + i, 0)
                                     : reading(scope->graph, OP_PARAMETER, i, side));
}

static bool declare_atoms(md_builder *builder, const md_draft *draft, md_program_form form,
                          md_scope *scope)
{
    const cubridge_md_computed_value *values = draft->given->computed_values;
    int count = draft->given->computed_value_count;
    md_node_id computed[2][MAX_COMPUTED_VALUES];
    for (int side = 0; side < 2; side++) {
        md_scope of_atom = *scope;
        declare_parameters(&of_atom, form, side, 0);
        for (int i = 0; i < count; i++)
            if (!parse(builder, draft, of_atom, values[i].name, values[i].expression,
                       &computed[side][i]))
                return false;
    }
    for (int side = 0; side < 2; side++) {
        declare_parameters(scope, form, side, side + 1);
        for (int i = 0; i < count; i++)
            declare(scope, values[i].name, side + 1, computed[side][i]);
    }
    return true;
}

static void declare_point(md_scope *scope, int index, int number)
{
    static const char *const axes[] = {"x", "y", "z"};
    md_point point = cbr_md_point(scope->graph, index);
    for (int axis = 0; axis < 3; axis++)
        declare(scope, axes[axis], number, point.along[axis]);
    if (number)
        declare(scope, scope->custom->kind == CUBRIDGE_MD_CUSTOM_CENTROID ? "g" : "p", number,
                reading(scope->graph, OP_POINT, index, 0));
}

/* Returns the distance or the angle that the kind has a name for, or ZERO. */
static md_node_id declare_geometry(const md_draft *draft, md_program_form form, md_scope *scope)
{
    cubridge_md_custom_kind kind = draft->given->kind;
    if (kind >= CUBRIDGE_MD_CUSTOM_EXTERNAL && kind <= CUBRIDGE_MD_CUSTOM_CENTROID) {
        for (int i = 0; i < draft->width; i++)
            declare_point(scope, i, kind == CUBRIDGE_MD_CUSTOM_EXTERNAL ? 0 : i + 1);
        return ZERO;
    }
    md_point points[4];
    for (int i = 0; i < draft->width; i++)
        points[i] = cbr_md_point(scope->graph, i);
    md_node_id measure =
        form == AS_LISTED_PAIR || form == AS_TAIL
            ? reading(scope->graph, OP_DISTANCE, 0, 0)
            : cbr_md_measure_points(scope->graph, points, draft->width, draft->given->periodic);
    declare(scope, draft->width == 2 ? "r" : "theta", 0, measure);
    return measure;
}

static bool read_energy(md_builder *builder, const md_draft *draft, md_program_form form,
                        md_node_id *energy, md_node_id *measure)
{
    md_scope scope = global_scope(builder, draft);
    if (form == AS_TERM)
        declare_parameters(&scope, form, 0, 0);
    else if (!declare_atoms(builder, draft, form, &scope))
        return false;
    *measure = declare_geometry(draft, form, &scope);
    return parse(builder, draft, scope, "the energy", draft->given->energy, energy);
}

bool cbr_md_begin_expanding(md_builder *builder, const md_draft *draft, md_expander *expander)
{
    md_workshop *workshop = builder->workshop;
    *expander =
        (md_expander){.graph = &workshop->graph, .live = workshop->live, .sums = workshop->sums};
    if (!read_energy(builder, draft, is_nonbonded(draft) ? AS_LISTED_PAIR : AS_TERM,
                     &expander->root, &expander->distance))
        return false;
    memset(workshop->live, 0, (size_t)workshop->graph.count * sizeof(bool));
    workshop->live[expander->root] = true;
    cbr_md_mark_live(&workshop->graph, expander->distance, workshop->live);
    return true;
}

/* The share of the energy that the switch removes: 10 s^3 - 15 s^4 + 6 s^5. */
static md_node_id switched_share(md_graph *graph, const md_draft *draft, md_node_id r)
{
    double start = draft->given->switch_distance, width = draft->cutoff - start;
    if (start == 0 || isinf(width))
        return ZERO;
    md_node_id past = minus(graph, r, constant(graph, start));
    md_node_id s = APPLY(graph, OP_MAX, ZERO, times(graph, past, constant(graph, 1 / width)));
    md_node_id sum = constant(graph, 6);
    sum = APPLY(graph, OP_MULTIPLY_ADD, sum, s, constant(graph, -15));
    sum = APPLY(graph, OP_MULTIPLY_ADD, sum, s, constant(graph, 10));
    return times(graph, sum, to_the(graph, s, constant(graph, 3)));
}

static md_node_id cut_off(md_graph *graph, const md_draft *draft, md_program_form form,
                          md_node_id energy, md_node_id r)
{
    md_node_id removed = times(graph, energy, switched_share(graph, draft, r));
    md_node_id kept = minus(graph, energy, removed);
    if (form == AS_LISTED_PAIR || isinf(draft->cutoff))
        return kept;
    md_node_id is_beyond = APPLY(graph, OP_STEP, minus(graph, r, constant(graph, draft->cutoff)));
    return form == AS_TAIL ? APPLY(graph, OP_SELECT, is_beyond, energy, removed)
                           : APPLY(graph, OP_SELECT, is_beyond, ZERO, kept);
}

/* Returns the number of results. */
static int list_results(md_workshop *workshop, const md_draft *draft, md_program_form form,
                        md_node_id energy, md_node_id r)
{
    md_graph *graph = &workshop->graph;
    md_point *results = workshop->results;
    results[ENERGY_RESULT] = (md_point){{energy}};
    if (form == AS_TAIL)
        return 1;
    cbr_md_differentiate(graph, energy, workshop->slopes);
    int count = form == AS_LISTED_PAIR ? 1 : draft->width;
    for (int i = 0; i < count; i++) {
        md_point by = form == AS_LISTED_PAIR ? (md_point){{r}} : cbr_md_point(graph, i);
        for (int axis = 0; axis < 3; axis++) {
            md_node_id input = by.along[axis];
            bool matters = input != ZERO && input <= energy;
            results[FIRST_GRADIENT + i].along[axis] = matters ? workshop->slopes[input] : ZERO;
        }
    }
    return FIRST_GRADIENT + count;
}

bool cbr_md_compile(md_builder *builder, const md_draft *draft, md_program_form form,
                    md_program *program)
{
    md_workshop *workshop = builder->workshop;
    md_model *model = builder->model;
    md_node_id energy = ZERO, r = ZERO;
    if (!read_energy(builder, draft, form, &energy, &r))
        return false;
    if (form != AS_TERM)
        energy = cut_off(&workshop->graph, draft, form, energy, r);
    int results = list_results(workshop, draft, form, energy, r);
    if (workshop->graph.is_full)
        return refuse_size(builder, draft);

    md_program made = cbr_md_emit(&workshop->emitter, &workshop->graph, workshop->results, results);
    if (made.register_count > MAX_REGISTERS)
        return refuse_size(builder, draft);
    made.table_count = draft->given->function_count;
    made.code = cbr_md_keep_copy(builder, made.code, (size_t)made.length + (size_t)results,
                                 sizeof *made.code);
    made.prologue = cbr_md_keep_copy(builder, made.prologue, (size_t)made.prologue_length,
                                     sizeof *made.prologue);
    made.outputs =
        cbr_md_keep_copy(builder, made.outputs, (size_t)made.uniform_count, sizeof *made.outputs);
    made.prologue_values = cbr_md_keep(builder, (size_t)made.prologue_length, sizeof(double));
    made.uniforms = cbr_md_scratch(builder, (size_t)made.uniform_count, sizeof(double));
    if (builder->status != CUBRIDGE_OK)
        return false;
    cbr_md_run_prologue(&made, model->globals.values);
    made.next = model->programs;
    *program = made;
    model->programs = program;
    model->register_count = larger(model->register_count, made.register_count);
    return true;
}

/* In one array, a change of the global parameters is one copy to a device. */
bool cbr_md_gather_uniforms(md_builder *builder)
{
    md_model *model = builder->model;
    for (const md_program *each = model->programs; each; each = each->next)
        model->uniform_count += each->uniform_count;
    double *next = cbr_md_keep(builder, (size_t)model->uniform_count, sizeof *next);
    model->uniforms = next;
    for (md_program *each = model->programs; next && each; each = each->next) {
        each->uniforms = memcpy(next, each->uniforms, (size_t)each->uniform_count * sizeof *next);
        next += each->uniform_count;
    }
    return model->uniforms != NULL;
}
