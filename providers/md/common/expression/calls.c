/* The functions that an expression may call. */
#include "providers/md/common/expression/parse.h"

#include <string.h>

#define WRONG_COUNT "the wrong number of arguments for"

#define BUILT_IN(operation, name, operands, value) {name, operands, operation, 1},
static const struct {
    const char *name;
    int arguments;
    md_operation operation; /* OP_CONSTANT stands for the argument as it is */
    double power;           /* of the operation's result */
} functions[] = {{"sec", 1, OP_COS, -1},      {"csc", 1, OP_SIN, -1},
                 {"cot", 1, OP_TAN, -1},      {"square", 1, OP_CONSTANT, 2},
                 {"cube", 1, OP_CONSTANT, 3}, {"recip", 1, OP_CONSTANT, -1},
                 MD_ARITHMETIC(BUILT_IN)};

static const struct measure {
    const char *name;
    int points;
    bool by_name; /* its arguments are the names of points, and not their coordinates */
    bool always_periodic;
} measures[] = {
    {"distance", 2, true},
    {"angle", 3, true},
    {"dihedral", 4, true},
    {"pointdistance", 2},
    {"pointangle", 3},
    {"pointdihedral", 4},
    {"periodicdistance", 2, false, true},
};

static bool is_named(md_word word, const char *name)
{
    return strncmp(name, word.start, word.length) == 0 && !name[word.length];
}

static md_node node_of(md_operation operation, const md_node_id *arguments, int count)
{
    md_node node = {.operation = (uint8_t)operation};
    memcpy(node.operands, arguments, (size_t)count * sizeof *arguments);
    return node;
}

static const char *call_measure(const md_scope *scope, const struct measure *measure,
                                const md_node_id *arguments, int count, md_node_id *result)
{
    md_graph *graph = scope->graph;
    if (count != measure->points * (measure->by_name ? 1 : 3))
        return WRONG_COUNT;
    md_point points[MAX_ARGUMENTS / 3];
    for (int i = 0; i < count; i++) {
        const md_node *argument = &graph->nodes[arguments[i]];
        if (!measure->by_name)
            points[i / 3].along[i % 3] = arguments[i];
        else if (argument->operation == OP_UNKNOWN && argument->index)
            points[i] = cbr_md_point(graph, argument->index - 1);
        else
            return "an argument that names none of the term's points, such as p1 or g1, in";
    }
    *result = cbr_md_measure_points(graph, points, measure->points,
                                    measure->always_periodic || scope->custom->periodic);
    return NULL;
}

const char *cbr_md_call(const md_scope *scope, md_word name, const md_node_id *arguments, int count,
                        md_node_id *result)
{
    md_graph *graph = scope->graph;
    const cubridge_md_custom *custom = scope->custom;
    const md_symbol *table = cbr_md_find_symbol(scope, name, true);
    if (table) {
        if (count != custom->functions[table->node].arguments)
            return WRONG_COUNT;
        md_node node = node_of(OP_TABLE, arguments, count);
        node.index = (uint16_t)table->node;
        *result = cbr_md_node(graph, node);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (!is_named(name, functions[i].name))
            continue;
        if (count != functions[i].arguments)
            return WRONG_COUNT;
        md_node_id value =
            functions[i].operation == OP_CONSTANT
                ? arguments[0]
                : cbr_md_node(graph, node_of(functions[i].operation, arguments, count));
        *result = to_the(graph, value, constant(graph, functions[i].power));
        return NULL;
    }
    for (size_t i = 0; custom->kind != CUBRIDGE_MD_CUSTOM_NONBONDED && i < COUNT_OF(measures); i++)
        if (is_named(name, measures[i].name))
            return call_measure(scope, &measures[i], arguments, count, result);
    return "an unknown function";
}
