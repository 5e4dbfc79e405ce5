/* Compares an expression with a shape, and works out the coefficients. */
#include "tools/formats/openmm/expression_tree.h"

#include "loader/base/text.h"

#include <math.h>

static bool same_node(const expression *a, const expression *b)
{
    return a->op == b->op && a->number == b->number && a->index == b->index && a->table == b->table;
}

static bool same_tree(const expression *a, const expression *b)
{
    bool same = same_node(a, b);
    for (size_t i = 0; same && i < a->operand_count; i++)
        same = same_tree(a->operands[i], b->operands[i]);
    return same;
}

/* A shape's parameters are its capitals. */
static bool fits(const expression *shape, const expression *node, expression_match *match)
{
    if (shape->op == OP_PARAMETER) {
        const expression **bound = &match->coefficients[shape->index];
        if (!*bound)
            *bound = node;
        return !node->varies && same_tree(*bound, node);
    }
    bool same = same_node(shape, node);
    for (size_t i = 0; same && i < shape->operand_count; i++)
        same = fits(shape->operands[i], node->operands[i], match);
    return same;
}

/* Moves one constant factor of `node` into the match, and returns the rest; or else NULL. */
static const expression *without_factor(const expression *node, expression_match *match)
{
    if ((node->op != OP_MULTIPLY && node->op != OP_DIVIDE) ||
        match->factor_count == EXPRESSION_MAX_FACTORS)
        return NULL;
    size_t constant = node->op == OP_MULTIPLY && !node->operands[0]->varies ? 0 : 1;
    if (node->operands[constant]->varies)
        return NULL;
    match->factors[match->factor_count].value = node->operands[constant];
    match->factors[match->factor_count++].divides = node->op == OP_DIVIDE;
    return node->operands[1 - constant];
}

bool expression_has_shape(cbr_arena *arena, const expression_scope *scope, const expression *whole,
                          const char *shape, expression_match *match)
{
    expression_scope capitals = {scope->coordinates, cbr_split(arena, "A B C D E F", " ")};
    const expression *pattern = expression_parse(arena, &capitals, shape);
    expression_match factors = {0};
    for (const expression *rest = whole; pattern && rest; rest = without_factor(rest, &factors)) {
        *match = factors;
        if (fits(pattern, rest, match))
            return true;
    }
    return false;
}

static double table_value(const expression_table *table, double x, double y)
{
    x = round(x);
    y = round(y);
    if (x >= 0 && x < table->x_size && y >= 0 && y < table->y_size)
        return table->values[(size_t)y * (size_t)table->x_size + (size_t)x];
    return NAN;
}

static double value_of(const expression *node, const double *parameters)
{
    double a = node->operand_count > 0 ? value_of(node->operands[0], parameters) : 0;
    double b = node->operand_count > 1 ? value_of(node->operands[1], parameters) : 0;
    switch (node->op) {
    case OP_NUMBER:
        return node->number;
    case OP_PARAMETER:
        return parameters[node->index];
    case OP_TABLE:
        return table_value(node->table, a, b);
    case OP_NEGATE:
        return -a;
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_POWER:
        return pow(a, b);
    case OP_SQRT:
        return sqrt(a);
    case OP_ABS:
        return fabs(a);
    case OP_COS:
        return cos(a);
    case OP_ACOS:
        return acos(a);
    case OP_STEP:
        return a >= 0;
    case OP_MIN:
        return a < b ? a : b;
    case OP_COORDINATE:
    case OP_PERIODIC_DISTANCE:
        break;
    }
    return NAN;
}

double expression_coefficients(const expression_match *match, const double *parameters,
                               double coefficients[EXPRESSION_COEFFICIENTS])
{
    for (size_t i = 0; i < EXPRESSION_COEFFICIENTS; i++)
        coefficients[i] = match->coefficients[i] ? value_of(match->coefficients[i], parameters) : 0;
    double product = 1;
    for (size_t i = 0; i < match->factor_count; i++) {
        double factor = value_of(match->factors[i].value, parameters);
        product = match->factors[i].divides ? product / factor : product * factor;
    }
    return product;
}
