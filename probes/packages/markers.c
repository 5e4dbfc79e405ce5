/* Environment markers, as PEP 508 defines them: platform_system == "Linux" and extra == "cuda". */
#include "probes/packages/requirements.h"

#include "loader/base/text.h"
#include "loader/internal.h"

#include <ctype.h>
#include <string.h>

enum { MAX_NESTING = 32 };

typedef struct reader {
    cbr_arena *arena;
    const char *rest;
    const char *python, *extra;
    cbr_list *named;
} reader;

static bool take(reader *in, const char *token)
{
    in->rest += strspn(in->rest, " \t");
    bool found = cbr_starts_with(in->rest, token);
    in->rest += found ? strlen(token) : 0;
    return found;
}

/* A string keeps its opening quote, which tells it from a variable. */
static const char *take_operand(reader *in)
{
    const char *start = in->rest + strspn(in->rest, " \t");
    bool quoted = *start == '"' || *start == '\'';
    const char *end =
        quoted ? strchrnul(start + 1, *start) : start + strcspn(start, " \t<>=!~()\"'");
    in->rest = end + (quoted && *end);
    return cbr_copy_part(in->arena, start, (size_t)(end - start));
}

static const char *value_of(const reader *in, const char *operand)
{
    const char *const variables[][2] = {{"os_name", "posix"},
                                        {"sys_platform", "linux"},
                                        {"platform_system", "Linux"},
                                        {"platform_machine", CBR_PROCESSOR},
                                        {"implementation_name", "cpython"},
                                        {"platform_python_implementation", "CPython"},
                                        {"python_version", in->python},
                                        {"python_full_version", in->python},
                                        {"extra", in->extra}};
    for (size_t i = 0; i < CBR_COUNT(variables); i++)
        if (cbr_equal(operand, variables[i][0]))
            return variables[i][1];
    return *operand == '"' || *operand == '\'' ? operand + 1 : NULL;
}

static const char *take_operator(reader *in)
{
    static const char *const operators[] = {"===", "==", "!=", "<=", ">=", "~=", "<", ">", "in"};
    if (take(in, "not"))
        return take(in, "in") ? "not in" : "";
    for (size_t i = 0; i < CBR_COUNT(operators); i++)
        if (take(in, operators[i]))
            return operators[i];
    return "";
}

static bool take_comparison(reader *in)
{
    const char *first = take_operand(in);
    const char *relation = take_operator(in);
    const char *second = take_operand(in);
    const char *left = value_of(in, first);
    const char *right = value_of(in, second);
    if (!left || !right || !*relation)
        return false;
    if (cbr_equal(first, "extra") || cbr_equal(second, "extra")) {
        left = canonical_name(in->arena, left);
        right = canonical_name(in->arena, right);
        if (in->named)
            cbr_list_add_once(in->arena, in->named, cbr_equal(first, "extra") ? right : left);
    } else if (isdigit((unsigned char)*left) && !cbr_ends_with(relation, "in")) {
        return version_satisfies(in->arena, left, cbr_format(in->arena, "%s%s", relation, right));
    }
    if (cbr_ends_with(relation, "in"))
        return (strstr(right, left) != NULL) == cbr_equal(relation, "in");
    return cbr_equal(left, right) == (*relation != '!');
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING
static bool take_expression(reader *in, int depth)
{
    bool any = false;
    do {
        bool all = true;
        do {
            if (depth < MAX_NESTING && take(in, "(")) {
                all &= take_expression(in, depth + 1);
                all &= take(in, ")");
            } else {
                all &= take_comparison(in);
            }
        } while (take(in, "and"));
        any |= all;
    } while (take(in, "or"));
    return any;
}

bool marker_holds(cbr_arena *arena, const char *marker, const char *python, const char *extra,
                  cbr_list *named)
{
    reader in = {.arena = arena, .rest = marker, .python = python, .extra = extra, .named = named};
    return take_expression(&in, 0);
}
