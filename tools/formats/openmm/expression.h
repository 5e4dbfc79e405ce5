/* Recognises the energy expression of a Custom force as one of a few fixed shapes.
 *
 * Nothing is compiled or differentiated. The text is parsed only so that spacing, brackets and the
 * names of parameters and intermediate values do not matter. A shape is written in the same
 * language, with the capitals A to F for coefficients: parts that hold no coordinate. */
#ifndef CUMD_EXPRESSION_H
#define CUMD_EXPRESSION_H

#include "loader/base/arena.h"

#include <stdint.h>

enum { EXPRESSION_COEFFICIENTS = 6, EXPRESSION_MAX_FACTORS = 8 };

typedef struct expression expression;

/* A Discrete2DFunction. */
typedef struct expression_table {
    const char *name;
    int32_t x_size, y_size;
    const double *values; /* [y_size][x_size] */
} expression_table;

/* What an expression may name, beside its own definitions. Each list may be empty. */
typedef struct expression_scope {
    cbr_list coordinates; /* of const char, such as "r" */
    cbr_list parameters;  /* of const char, in the order of the values that they are given */
    cbr_list tables;      /* of expression_table */
} expression_scope;

/* The expression is the product of the factors and the shape. */
typedef struct expression_match {
    const expression *coefficients[EXPRESSION_COEFFICIENTS];
    struct {
        const expression *value;
        bool divides;
    } factors[EXPRESSION_MAX_FACTORS];
    size_t factor_count;
} expression_match;

/* Returns NULL if the text is malformed, too long, or names something that the scope lacks. */
const expression *expression_parse(cbr_arena *arena, const expression_scope *scope,
                                   const char *text);

bool expression_has_shape(cbr_arena *arena, const expression_scope *scope, const expression *whole,
                          const char *shape, expression_match *match);

/* Returns the product of the factors, and gives A to F, for these values of the parameters. A
 * look-up outside a table gives NaN. */
double expression_coefficients(const expression_match *match, const double *parameters,
                               double coefficients[EXPRESSION_COEFFICIENTS]);

#endif
