#include "providers/md/common/expression/power_sums.h"

/* Numbers this close are taken to differ only by rounding. */
#define ROUNDING 1e-13

static const md_power_sum no_sum = {.count = NO_SUM};

static md_power_sum one_power(double exponent, double coefficient)
{
    if (!isfinite(coefficient) || !isfinite(exponent))
        return no_sum;
    exponent = fabs(exponent - rint(exponent)) < ROUNDING ? rint(exponent) : exponent;
    return (md_power_sum){coefficient != 0, {{exponent, coefficient}}};
}

static bool is_number(const md_power_sum *sum)
{
    return sum->count == 0 || (sum->count == 1 && sum->powers[0].exponent == 0);
}

static double number_of(const md_power_sum *sum)
{
    return sum->count ? sum->powers[0].coefficient : 0;
}

static void add_power(md_power_sum *sum, md_power added)
{
    int at = 0;
    while (at < sum->count && sum->powers[at].exponent != added.exponent)
        at++;
    if (sum->count == NO_SUM || at == MAX_POWERS || !isfinite(added.coefficient)) {
        sum->count = NO_SUM;
        return;
    }
    if (at == sum->count)
        sum->powers[sum->count++] = (md_power){added.exponent, 0};
    sum->powers[at].coefficient += added.coefficient;
    if (fabs(sum->powers[at].coefficient) <= ROUNDING * fabs(added.coefficient))
        sum->powers[at] = sum->powers[--sum->count];
}

md_power_sum cbr_md_add_sums(md_power_sum a, const md_power_sum *b, double scale)
{
    for (int i = 0; i < b->count; i++)
        add_power(&a, (md_power){b->powers[i].exponent, scale * b->powers[i].coefficient});
    return b->count == NO_SUM ? no_sum : a;
}

/* Zero times anything is zero, which is how a table says that two types do not interact. */
static md_power_sum product(const md_power_sum *a, const md_power_sum *b)
{
    md_power_sum sum = {0};
    for (int i = 0; i < a->count; i++)
        for (int k = 0; k < b->count; k++)
            add_power(&sum, (md_power){a->powers[i].exponent + b->powers[k].exponent,
                                       a->powers[i].coefficient * b->powers[k].coefficient});
    return a->count && b->count && (a->count == NO_SUM || b->count == NO_SUM) ? no_sum : sum;
}

static md_power_sum raised(const md_power_sum *base, double exponent)
{
    if (base->count == 0)
        return one_power(0, power_of(0, exponent));
    if (base->count != 1)
        return no_sum;
    return one_power(base->powers[0].exponent * exponent,
                     power_of(base->powers[0].coefficient, exponent));
}

/* Returns `if_negative` or `otherwise`, by the sign of `sum` just beyond `from`. Two powers change
 * sign once at most, and that ends the range. More could do so anywhere. */
static md_power_sum by_sign(md_expander *self, md_power_sum sum, md_power_sum if_negative,
                            md_power_sum otherwise)
{
    if (sum.count == NO_SUM || sum.count > 2)
        return no_sum;
    double sign = number_of(&sum);
    if (sum.count == 2 && (sign < 0) != (sum.powers[1].coefficient < 0)) {
        bool ascends = sum.powers[0].exponent < sum.powers[1].exponent;
        md_power low = sum.powers[!ascends], high = sum.powers[ascends];
        double root = pow(-low.coefficient / high.coefficient, 1 / (high.exponent - low.exponent));
        bool is_ahead = root > self->from * (1 + ROUNDING);
        self->until = is_ahead ? fmin(self->until, root) : self->until;
        sign = is_ahead ? low.coefficient : high.coefficient;
    }
    return sign < 0 ? if_negative : otherwise;
}

static md_power_sum combine(md_expander *self, int operation, const md_power_sum *a,
                            const md_power_sum *b, const md_power_sum *c)
{
    const md_power_sum zero = {0};
    switch (operation) {
    case OP_MULTIPLY_ADD:
        return cbr_md_add_sums(product(a, b), c, 1);
    case OP_DIVIDE:
        return product(a, (md_power_sum[]){raised(b, -1)});
    case OP_POWER:
        return is_number(b) ? raised(a, number_of(b)) : no_sum;
    case OP_SQRT:
        return raised(a, 0.5);
    case OP_STEP:
        return by_sign(self, *a, zero, one_power(0, 1));
    case OP_ABS:
        return by_sign(self, *a, cbr_md_add_sums(zero, a, -1), *a);
    case OP_MIN:
        return by_sign(self, cbr_md_add_sums(*a, b, -1), *a, *b);
    case OP_MAX:
        return by_sign(self, cbr_md_add_sums(*a, b, -1), *b, *a);
    case OP_SELECT:
        return !is_number(a) ? no_sum : a->count ? *b : *c;
    default:
        return no_sum;
    }
}

static md_power_sum sum_of_node(md_expander *self, const md_node *node)
{
    if (node->operation == OP_CONSTANT)
        return one_power(0, node->value);
    if (node->operation == OP_PARAMETER)
        return one_power(0, self->rows[node->detail][node->index]);
    if (node->operation > OP_TABLE)
        return no_sum;
    const md_power_sum *a = &self->sums[node->operands[0]], *b = &self->sums[node->operands[1]],
                       *c = &self->sums[node->operands[2]];
    if (!is_number(a) || !is_number(b) || !is_number(c))
        return combine(self, node->operation, a, b, c);
    const double numbers[3] = {number_of(a), number_of(b), number_of(c)};
    return one_power(0, cbr_md_operate(self->graph->tables, *node, numbers));
}

md_power_sum cbr_md_expand(md_expander *self)
{
    self->until = INFINITY;
    for (md_node_id id = 0; id <= self->root; id++)
        if (self->live[id])
            self->sums[id] =
                id == self->distance ? one_power(1, 1) : sum_of_node(self, &self->graph->nodes[id]);
    return self->sums[self->root];
}
