/* The parser, by precedence climbing. A text is an energy and then definitions, with semicolons
 * between. Each part may use the definitions that follow it, so they are read from the last. */
#include "providers/md/common/expression/parse.h"

#include "loader/base/c_locale.h"

#include <stdlib.h>
#include <string.h>

#define SPACES " \t\n\v\f\r"
#define DIGITS "0123456789"
#define PUNCTUATION "+-*/^(),;="

enum { OF_SUM, OF_PRODUCT, OF_NEGATION, OF_POWER };

static const struct binary {
    char sign;
    md_node_id (*apply)(md_graph *graph, md_node_id left, md_node_id right);
    int precedence, of_right_side;
} binaries[] = {
    {'+', plus, OF_SUM, OF_PRODUCT},       {'-', minus, OF_SUM, OF_PRODUCT},
    {'*', times, OF_PRODUCT, OF_NEGATION}, {'/', over, OF_PRODUCT, OF_NEGATION},
    {'^', to_the, OF_POWER, OF_POWER},
};

/* After an error the rest of the text seems empty, so every loop ends. */
typedef struct parser {
    md_scope scope;
    const char *text, *at;
    int nesting;
    md_syntax_error *error;
} parser;

static md_node_id fail(parser *self, const char *what, md_word where)
{
    if (!self->error->what)
        *self->error = (md_syntax_error){what, where};
    self->at = "";
    return ZERO;
}

static bool starts_number(const char *at)
{
    return *at && strchr(DIGITS ".", *at);
}

static bool starts_name(const char *at)
{
    return !strchr(PUNCTUATION, *at) && !starts_number(at);
}

static md_word word_at(const char *start)
{
    size_t length = strcspn(start, PUNCTUATION SPACES);
    if (starts_number(start) && strchr("eE", start[length - 1]) && start[length] &&
        strchr("+-", start[length]))
        length += 1 + strspn(start + length + 1, DIGITS);
    return (md_word){start, length ? length : *start && *start != ';'};
}

static md_word peek(parser *self)
{
    self->at += strspn(self->at, SPACES);
    return word_at(self->at);
}

static bool takes(parser *self, char sign)
{
    self->at += strspn(self->at, SPACES);
    bool found = *self->at == sign;
    self->at += found;
    return found;
}

static void expect(parser *self, char sign, const char *what)
{
    if (!takes(self, sign))
        fail(self, what, peek(self));
}

/* A point has no value, so to all but the functions of points it is an unknown name. */
static md_node_id look_up(const parser *self, md_word name)
{
    md_graph *graph = self->scope.graph;
    md_node unknown = {.operation = OP_UNKNOWN, .value = (double)(name.start - self->text)};
    const md_symbol *symbol = cbr_md_find_symbol(&self->scope, name, false);
    if (symbol && graph->nodes[symbol->node].operation != OP_POINT)
        return symbol->node;
    if (symbol)
        unknown.index = (uint16_t)(graph->nodes[symbol->node].index + 1);
    return cbr_md_node(graph, unknown);
}

static md_node_id read_number(parser *self, md_word word)
{
    char *end = NULL;
    double value = strtod_l(word.start, &end, cbr_c_locale());
    if (end != word.start + word.length || strspn(word.start, DIGITS ".eE+-") < word.length ||
        !isfinite(value))
        return fail(self, "a bad number", word);
    return constant(self->scope.graph, value);
}

static md_node_id read_operations(parser *self, int precedence);

static md_node_id read_call(parser *self, md_word name)
{
    md_node_id arguments[MAX_ARGUMENTS], result = ZERO;
    int count = 0;
    do {
        if (count == MAX_ARGUMENTS)
            return fail(self, "too many arguments for", name);
        arguments[count++] = read_operations(self, OF_SUM);
    } while (takes(self, ','));
    expect(self, ')', "no \")\" before");
    const char *wrong = cbr_md_call(&self->scope, name, arguments, count, &result);
    return wrong ? fail(self, wrong, name) : result;
}

static md_node_id read_value(parser *self)
{
    if (takes(self, '-'))
        return minus(self->scope.graph, ZERO, read_operations(self, OF_NEGATION));
    if (takes(self, '(')) {
        md_node_id inner = read_operations(self, OF_SUM);
        expect(self, ')', "no \")\" before");
        return inner;
    }
    md_word word = peek(self);
    self->at += word.length;
    if (starts_number(word.start))
        return read_number(self, word);
    if (!starts_name(word.start))
        return fail(self, "no value before", word);
    return takes(self, '(') ? read_call(self, word) : look_up(self, word);
}

static const struct binary *take_binary(parser *self, int precedence)
{
    for (size_t i = 0; i < COUNT_OF(binaries); i++)
        if (binaries[i].precedence >= precedence && takes(self, binaries[i].sign))
            return &binaries[i];
    return NULL;
}

static md_node_id read_operations(parser *self, int precedence)
{
    if (self->nesting > MAX_NESTING)
        return fail(self, "more than 500 levels of nesting at", peek(self));
    self->nesting++;
    md_node_id left = read_value(self);
    for (const struct binary *binary; (binary = take_binary(self, precedence));) {
        md_node_id right = read_operations(self, binary->of_right_side);
        left = binary->apply(self->scope.graph, left, right);
    }
    self->nesting--;
    return left;
}

static md_node_id read_part(parser *self)
{
    md_node_id value = read_operations(self, OF_SUM);
    md_word rest = peek(self);
    return rest.length ? fail(self, "an unexpected", rest) : value;
}

static void read_definition(parser *self, int32_t most_symbols)
{
    md_word name = peek(self);
    if (!name.length)
        return;
    self->at += name.length;
    if (!starts_name(name.start))
        fail(self, "a definition that has no name, at", name);
    expect(self, '=', "no \"=\" before");
    md_node_id value = read_part(self);
    if (self->scope.symbol_count == most_symbols)
        fail(self, "more than 4,000 definitions, from", name);
    else
        cbr_md_declare(&self->scope, name, 0, value);
}

md_node_id cbr_md_parse(md_scope scope, const char *text, md_syntax_error *error)
{
    parser self = {.scope = scope, .text = text, .error = error};
    *error = (md_syntax_error){0};
    for (size_t end = strlen(text); end > 0 && !error->what; end--) {
        self.at = text + end;
        if (text[end - 1] == ';')
            read_definition(&self, scope.symbol_count + MAX_DEFINITIONS);
    }
    self.at = text;
    md_node_id root = error->what ? ZERO : read_part(&self);
    const md_node *node = &scope.graph->nodes[root];
    if (node->operation == OP_UNKNOWN)
        fail(&self, "an unknown name", word_at(text + (size_t)node->value));
    return root;
}
