/* An expression of one distance, multiplied out. With numbers for its parameters, many a law is a
 * sum of powers of r, or a few such sums over ranges of r. That form does not depend on how the law
 * is spelled. Unlike a sample of its values, it cannot miss a step or a wall between two of them.
 */
#ifndef PROVIDERS_MD_COMMON_EXPRESSION_POWER_SUMS_H
#define PROVIDERS_MD_COMMON_EXPRESSION_POWER_SUMS_H

#include "providers/md/common/expression/graph.h"

enum { MAX_POWERS = 8, NO_SUM = -1 };

typedef struct md_power {
    double exponent, coefficient;
} md_power;

/* No coefficient is zero, and no two exponents are equal. */
typedef struct md_power_sum {
    int count; /* or NO_SUM */
    md_power powers[MAX_POWERS];
} md_power_sum;

typedef struct md_expander {
    const md_graph *graph;
    md_node_id root, distance;
    const bool
        *live; /* for each node: whether the root needs it, other than through the distance */
    md_power_sum *sums; /* room for each node's */
    const double *rows[2];
    double from, until;
} md_expander;

/* Returns the sum that holds just beyond `from`, and sets `until` to where it may end. */
md_power_sum cbr_md_expand(md_expander *self);

/* Returns a + scale b. */
md_power_sum cbr_md_add_sums(md_power_sum a, const md_power_sum *b, double scale);

#endif
