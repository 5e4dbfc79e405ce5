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

/* As a symbol's number, this says that it is a tabulated function, whose index is its `node`. */
enum { OF_FUNCTION = -1 };

typedef struct md_symbol {
    md_word stem;
    int number; /* follows the stem, if it is above 0 */
    md_node_id node;
    int32_t bucket, earlier; /* the symbol before it in its bucket, plus one */
} md_symbol;

enum { MAX_SYMBOLS = 16384, SYMBOL_BUCKETS = 1 << 15 };

/* A stack of symbols with a hash table, so that a name costs the same however many there are. No
 * library's table has such scopes. Zero is an empty one. */
typedef struct md_symbols {
    int32_t count;
    md_symbol stack[MAX_SYMBOLS];
    int32_t latest[SYMBOL_BUCKETS]; /* a symbol plus one, or 0 */
} md_symbols;

/* What a text may name: the first symbols of the stack. Of two with one name, the later counts.
 * A copy may add symbols of its own, which last until the original is used again. */
typedef struct md_scope {
    md_graph *graph;
    md_symbols *symbols; /* with room for MAX_DEFINITIONS more */
    int32_t symbol_count;
    const cubridge_md_custom *custom; /* for its functions, and whether it is periodic */
} md_scope;

/* symbols.c. The second returns NULL for an unknown name. */
void cbr_md_declare(md_scope *scope, md_word stem, int number, md_node_id node);
const md_symbol *cbr_md_find_symbol(const md_scope *scope, md_word name, bool of_function);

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
