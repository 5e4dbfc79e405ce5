/* Parses OpenMM's expression language, as far as the shapes need it. */
#include "tools/formats/openmm/expression_tree.h"

#include "loader/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The longest stock expression has 140 characters, and 40 nodes with its definitions put in. */
enum { MAX_LENGTH = 4096, MAX_NODES = 256, MAX_NESTING = 32 };

typedef struct definition {
    const char *name;
    const expression *value;
} definition;

typedef struct parser {
    cbr_arena *arena;
    const expression_scope *scope;
    cbr_list definitions;
    const char *at;
    int nesting;
} parser;

static const struct function {
    const char *name;
    operation op;
    size_t operand_count;
} functions[] = {
    {"sqrt", OP_SQRT, 1},
    {"abs", OP_ABS, 1},
    {"cos", OP_COS, 1},
    {"acos", OP_ACOS, 1},
    {"step", OP_STEP, 1},
    {"min", OP_MIN, 2},
    {"periodicdistance", OP_PERIODIC_DISTANCE, 6},
};

static const expression *parse_sum(parser *self);

/* The node is NULL if an operand is, so that a failure passes up the tree. */
static const expression *make(parser *self, expression node)
{
    node.size = 1;
    node.varies = node.op == OP_COORDINATE;
    for (size_t i = 0; i < node.operand_count; i++) {
        if (!node.operands[i])
            return NULL;
        node.size += node.operands[i]->size;
        node.varies |= node.operands[i]->varies;
    }
    expression *made = node.size <= MAX_NODES ? cbr_alloc(self->arena, 1, sizeof *made) : NULL;
    if (made)
        *made = node;
    return made;
}

static const expression *binary(parser *self, operation op, const expression *a,
                                const expression *b)
{
    return make(self, (expression){.op = op, .operand_count = 2, .operands = {a, b}});
}

static char peek(parser *self)
{
    while (isspace((unsigned char)*self->at))
        self->at++;
    return *self->at;
}

static bool take(parser *self, char symbol)
{
    bool there = peek(self) == symbol;
    self->at += there;
    return there;
}

static const char *take_name(parser *self)
{
    peek(self);
    const char *start = self->at;
    while (isalnum((unsigned char)*self->at) || *self->at == '_')
        self->at++;
    return cbr_copy_part(self->arena, start, (size_t)(self->at - start));
}

static const expression *parse_call(parser *self, const char *name)
{
    expression call = {.op = OP_TABLE};
    for (size_t i = 0; i < CBR_COUNT(functions); i++)
        if (cbr_equal(functions[i].name, name))
            call = (expression){.op = functions[i].op, .operand_count = functions[i].operand_count};
    CBR_FOR_EACH (const expression_table, table, self->scope->tables)
        if (cbr_equal(table->name, name))
            call = (expression){.op = OP_TABLE, .table = table, .operand_count = 2};
    for (size_t i = 0; i < call.operand_count; i++)
        if (!(call.operands[i] = parse_sum(self)) ||
            !take(self, i + 1 < call.operand_count ? ',' : ')'))
            return NULL;
    return call.operand_count ? make(self, call) : NULL;
}

static const expression *look_up(parser *self, const char *name)
{
    const expression *defined = NULL;
    CBR_FOR_EACH (const definition, each, self->definitions)
        if (cbr_equal(each->name, name))
            defined = each->value;
    if (defined)
        return defined;
    for (size_t i = 0; i < self->scope->coordinates.count; i++)
        if (cbr_equal(self->scope->coordinates.items[i], name))
            return make(self, (expression){.op = OP_COORDINATE, .index = i});
    for (size_t i = 0; i < self->scope->parameters.count; i++)
        if (cbr_equal(self->scope->parameters.items[i], name))
            return make(self, (expression){.op = OP_PARAMETER, .index = i});
    return NULL;
}

static const expression *parse_operand(parser *self)
{
    if (take(self, '(')) {
        const expression *inner = parse_sum(self);
        return take(self, ')') ? inner : NULL;
    }
    if (isdigit((unsigned char)peek(self)) || peek(self) == '.') {
        char *end = NULL;
        double number = strtod(self->at, &end);
        bool parsed = end != self->at;
        self->at = end;
        return parsed ? make(self, (expression){.op = OP_NUMBER, .number = number}) : NULL;
    }
    const char *name = take_name(self);
    if (!*name)
        return NULL;
    return take(self, '(') ? parse_call(self, name) : look_up(self, name);
}

/* A power binds more tightly than the minus before it, and groups from the right. */
static const expression *parse_power(parser *self)
{
    if (self->nesting == MAX_NESTING)
        return NULL;
    self->nesting++;
    const expression *value = NULL;
    if (take(self, '-'))
        value = make(
            self,
            (expression){.op = OP_NEGATE, .operand_count = 1, .operands = {parse_power(self)}});
    else if ((value = parse_operand(self)) && take(self, '^'))
        value = binary(self, OP_POWER, value, parse_power(self));
    self->nesting--;
    return value;
}

static const expression *parse_product(parser *self)
{
    const expression *value = parse_power(self);
    while (value && (peek(self) == '*' || peek(self) == '/')) {
        operation op = *self->at++ == '*' ? OP_MULTIPLY : OP_DIVIDE;
        value = binary(self, op, value, parse_power(self));
    }
    return value;
}

static const expression *parse_sum(parser *self)
{
    const expression *value = parse_product(self);
    while (value && (peek(self) == '+' || peek(self) == '-')) {
        operation op = *self->at++ == '+' ? OP_ADD : OP_SUBTRACT;
        value = binary(self, op, value, parse_product(self));
    }
    return value;
}

static const expression *parse_to_end(parser *self)
{
    const expression *value = parse_sum(self);
    return peek(self) ? NULL : value;
}

static bool parse_definition(parser *self, const char *text)
{
    self->at = text;
    if (!peek(self))
        return true;
    definition parsed = {.name = take_name(self)};
    if (!*parsed.name || !take(self, '=') || !(parsed.value = parse_to_end(self)))
        return false;
    definition *added = cbr_list_new(self->arena, &self->definitions, sizeof *added);
    if (added)
        *added = parsed;
    return added != NULL;
}

const expression *expression_parse(cbr_arena *arena, const expression_scope *scope,
                                   const char *text)
{
    if (strlen(text) > MAX_LENGTH)
        return NULL;
    parser self = {.arena = arena, .scope = scope};
    cbr_list parts = cbr_split(arena, text, ";");
    if (parts.count == 0)
        return NULL;
    /* Each part may use the definitions that follow it. */
    for (size_t i = parts.count - 1; i > 0; i--)
        if (!parse_definition(&self, parts.items[i]))
            return NULL;
    self.at = parts.items[0];
    return parse_to_end(&self);
}
