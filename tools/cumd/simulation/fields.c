#include "tools/cumd/simulation/fields.h"

#include "loader/base/text.h"
#include "tools/cumd/common/provenance.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *real_text(cbr_arena *arena, double value)
{
    const char *brief = cbr_format(arena, "%.15g", value);
    return strtod(brief, NULL) == value ? brief : cbr_format(arena, "%.17g", value);
}

const char *field_text(cbr_arena *arena, const field *which, const void *holder)
{
    const void *member = (const char *)holder + which->offset;
    switch (which->type) {
    case FIELD_INT32:
        return cbr_format(arena, "%" PRId32, *(const int32_t *)member);
    case FIELD_INT64:
        return cbr_format(arena, "%" PRId64, *(const int64_t *)member);
    case FIELD_UINT64:
        return cbr_format(arena, "%" PRIu64, *(const uint64_t *)member);
    case FIELD_REAL:
        return real_text(arena, *(const double *)member);
    case FIELD_BOOL:
        return *(const bool *)member ? "true" : "false";
    case FIELD_CHOICE:
        break;
    }
    return which->names[*(const unsigned *)member];
}

static bool parse_digits(const char *text, uint64_t *value)
{
    errno = 0;
    *value = strtoull(text, NULL, 10);
    return *text && !text[strspn(text, "0123456789")] && errno == 0;
}

static bool in_range(const field *which, double value)
{
    return value >= which->least && value <= which->most;
}

static const char *parse_count(cbr_arena *arena, const field *which, const char *text, void *member)
{
    uint64_t value = 0;
    if (!parse_digits(text, &value) || !in_range(which, (double)value))
        return cbr_format(arena, "a whole number from %.0f to %.0f", which->least, which->most);
    if (which->type == FIELD_INT32)
        *(int32_t *)member = (int32_t)value;
    else
        *(int64_t *)member = (int64_t)value;
    return NULL;
}

static const char *parse_real(cbr_arena *arena, const field *which, const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    if (end == text || *end || !in_range(which, *value))
        return cbr_format(arena, "a number from %g to %g", which->least, which->most);
    return NULL;
}

const char *field_parse(cbr_arena *arena, const field *which, const char *text, void *holder)
{
    void *member = (char *)holder + which->offset;
    switch (which->type) {
    case FIELD_INT32:
    case FIELD_INT64:
        return parse_count(arena, which, text, member);
    case FIELD_UINT64:
        return parse_digits(text, member) ? NULL : "a whole number below 2^64";
    case FIELD_REAL:
        return parse_real(arena, which, text, member);
    case FIELD_BOOL:
        *(bool *)member = cbr_equal(text, "true");
        break;
    case FIELD_CHOICE:
        for (unsigned i = 0; which->names[i]; i++)
            if (cbr_equal(text, which->names[i]))
                *(unsigned *)member = i;
        break;
    }
    return cbr_equal(text, field_text(arena, which, holder)) ? NULL : "a word that cumd knows";
}

void fields_write(cbr_arena *arena, const field *table, const void *holder, int format,
                  cbr_list *record)
{
    for (const field *each = table; each->key; each++)
        if (each->format <= format)
            provenance_set(arena, record, each->key, field_text(arena, each, holder));
}

const char *fields_read(cbr_arena *arena, const field *table, const cbr_list *record, void *holder)
{
    for (const field *each = table; each->key; each++) {
        const char *text = provenance_get(record, each->key);
        const char *wanted = text ? field_parse(arena, each, text, holder) : NULL;
        if (wanted)
            return cbr_format(arena, "its %s is '%s', which is not %s", each->key, text, wanted);
    }
    return NULL;
}
