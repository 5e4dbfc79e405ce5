/* Python's version specifiers, as PEP 440 defines them for final releases. */
#include "probes/packages/requirements.h"

#include "loader/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *release_of(const char *version)
{
    const char *epoch = strchr(version, '!');
    return epoch ? epoch + 1 : version + (*version == 'v');
}

/* A release is padded with zeros, so this gives 0 once the numbers have ended. */
static unsigned long next_number(const char **release)
{
    char *end = NULL;
    if (!isdigit((unsigned char)**release))
        return 0;
    unsigned long number = strtoul(*release, &end, 10);
    *release = *end == '.' ? end + 1 : "";
    return number;
}

static size_t count_numbers(const char *release)
{
    size_t count = 0;
    for (; isdigit((unsigned char)*release); count++)
        next_number(&release);
    return count;
}

static int compare(const char *a, const char *b, size_t numbers)
{
    for (size_t i = 0; i < numbers; i++) {
        unsigned long first = next_number(&a);
        unsigned long second = next_number(&b);
        if (first != second)
            return first < second ? -1 : 1;
    }
    return 0;
}

static const char *bound_of(const char *clause)
{
    return release_of(clause + strspn(clause, "<>=!~"));
}

static bool satisfies_clause(const char *version, const char *clause)
{
    const char *bound = bound_of(clause);
    size_t stated = count_numbers(bound);
    size_t all = stated > count_numbers(version) ? stated : count_numbers(version);
    int order = compare(version, bound, cbr_ends_with(clause, "*") ? stated : all);
    bool or_equal = clause[0] && clause[1] == '=' && order == 0;
    switch (clause[0]) {
    case '<':
        return order < 0 || or_equal;
    case '>':
        return order > 0 || or_equal;
    case '!':
        return order != 0;
    case '~':
        return order >= 0 && compare(version, bound, stated ? stated - 1 : 0) == 0;
    default:
        return order == 0;
    }
}

bool version_satisfies(cbr_arena *arena, const char *version, const char *versions)
{
    cbr_list clauses = cbr_split(arena, versions, ",");
    CBR_FOR_EACH (const char, clause, clauses)
        if (!satisfies_clause(release_of(version), clause))
            return false;
    return true;
}

const char *oldest_allowed(cbr_arena *arena, const char *versions, bool *pinned)
{
    cbr_list clauses = cbr_split(arena, versions, ",");
    CBR_FOR_EACH (const char, clause, clauses) {
        *pinned = clause[0] == '=';
        if (strchr("=>~", clause[0]))
            return bound_of(clause);
    }
    return NULL;
}
