/* The nodes of a parsed expression. A definition is one node that its uses share. */
#ifndef CUMD_EXPRESSION_TREE_H
#define CUMD_EXPRESSION_TREE_H

#include "tools/formats/openmm/expression.h"

enum { EXPRESSION_MAX_OPERANDS = 6 };

typedef enum operation {
    OP_NUMBER,
    OP_COORDINATE,
    OP_PARAMETER,
    OP_TABLE,
    OP_NEGATE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_POWER,
    OP_SQRT,
    OP_ABS,
    OP_COS,
    OP_ACOS,
    OP_STEP,
    OP_MIN,
    OP_PERIODIC_DISTANCE
} operation;

struct expression {
    operation op;
    bool varies; /* with a coordinate */
    size_t size; /* in nodes, with each use of a definition counted */
    double number;
    size_t index; /* of a coordinate or a parameter */
    const expression_table *table;
    size_t operand_count;
    const expression *operands[EXPRESSION_MAX_OPERANDS];
};

#endif
