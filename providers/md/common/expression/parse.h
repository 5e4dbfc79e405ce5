/* OpenMM's expression language. docs/expressions.md describes it. */
#ifndef PROVIDERS_MD_COMMON_EXPRESSION_PARSE_H
#define PROVIDERS_MD_COMMON_EXPRESSION_PARSE_H

#include "providers/md/common/expression/graph.h"

enum { MAX_TEXT = 100000, MAX_NESTING = 500, MAX_DEFINITIONS = 4000, MAX_ARGUMENTS = 12 };

/* Part of a text, with no NUL of its own. */
typedef struct md_word {
    const char *start;
    size_t length;
} md_word;

typedef struct md_symbol {
    md_word stem;
    int number; /* follows the stem, unless it is 0 */
    md_node_id node;
} md_symbol;

/* What a text may name. Of two symbols with one name, the later counts. */
typedef struct md_scope {
    md_graph *graph;
    md_symbol *symbols; /* with room for MAX_DEFINITIONS more */
    int32_t symbol_count;
    const cubridge_md_custom *custom; /* for its functions, and whether it is periodic */
} md_scope;

typedef struct md_syntax_error {
    const char *what; /* NULL if there is none */
    md_word where;    /* it is empty at the end of the text or of a definition */
} md_syntax_error;

/* The text is at most MAX_TEXT long. */
md_node_id cbr_md_parse(md_scope scope, const char *text, md_syntax_error *error);

/* calls.c. Returns what is wrong with a call, or sets `*result` and returns NULL. */
const char *cbr_md_call(const md_scope *scope, md_word name, const md_node_id *arguments, int count,
                        md_node_id *result);

#endif
