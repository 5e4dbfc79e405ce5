/* The names that an expression may use. */
#include "providers/md/common/expression/parse.h"

#include "providers/runtime/common/hash.h"

#include <stdio.h>
#include <string.h>

enum { SUFFIX_SIZE = 16 };

static md_word suffix_of(int number, char room[SUFFIX_SIZE])
{
    return (md_word){room, number > 0 ? (size_t)snprintf(room, SUFFIX_SIZE, "%d", number) : 0};
}

static cbr_word hashed(cbr_word hash, md_word word)
{
    for (size_t i = 0; i < word.length; i++)
        hash = (hash + (unsigned char)word.start[i]) * 1000003;
    return hash;
}

static bool is_symbol(const md_symbol *symbol, md_word name)
{
    char room[SUFFIX_SIZE];
    md_word stem = symbol->stem, suffix = suffix_of(symbol->number, room);
    return name.length == stem.length + suffix.length &&
           memcmp(name.start, stem.start, stem.length) == 0 &&
           memcmp(name.start + stem.length, suffix.start, suffix.length) == 0;
}

static void drop_inner_scopes(const md_scope *scope)
{
    md_symbols *symbols = scope->symbols;
    while (symbols->count > scope->symbol_count) {
        const md_symbol *last = &symbols->stack[--symbols->count];
        symbols->latest[last->bucket] = last->earlier;
    }
}

void cbr_md_declare(md_scope *scope, md_word stem, int number, md_node_id node)
{
    md_symbols *symbols = scope->symbols;
    char room[SUFFIX_SIZE];
    cbr_word hash = hashed(hashed(number == OF_FUNCTION, stem), suffix_of(number, room));
    int32_t bucket = hash_below(hash, SYMBOL_BUCKETS);
    drop_inner_scopes(scope);
    symbols->stack[symbols->count] =
        (md_symbol){stem, number, node, bucket, symbols->latest[bucket]};
    symbols->latest[bucket] = scope->symbol_count = ++symbols->count;
}

const md_symbol *cbr_md_find_symbol(const md_scope *scope, md_word name, bool of_function)
{
    drop_inner_scopes(scope);
    int32_t next = scope->symbols->latest[hash_below(hashed(of_function, name), SYMBOL_BUCKETS)];
    while (next) {
        const md_symbol *symbol = &scope->symbols->stack[next - 1];
        if ((symbol->number == OF_FUNCTION) == of_function && is_symbol(symbol, name))
            return symbol;
        next = symbol->earlier;
    }
    return NULL;
}
