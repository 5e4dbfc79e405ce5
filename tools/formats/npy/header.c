/* The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } */
#include "tools/formats/npy/npy.h"

#include "loader/base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const char malformed[] = "its header is not the dictionary that NumPy writes";

size_t npy_count(const npy_shape *shape)
{
    size_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        if (__builtin_mul_overflow(count, shape->extent[axis], &count))
            return SIZE_MAX;
    return count;
}

const char *npy_shape_text(cbr_arena *arena, const npy_shape *shape)
{
    cbr_list extents = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        cbr_list_add(arena, &extents, cbr_format(arena, "%zu", shape->extent[axis]));
    return cbr_format(arena, "(%s%s)", cbr_join(arena, &extents, ", "),
                      shape->rank == 1 ? "," : "");
}

static void skip_space(const char **at)
{
    *at += strspn(*at, " \t\r\n");
}

static bool take(const char **at, const char *token)
{
    skip_space(at);
    if (!cbr_starts_with(*at, token))
        return false;
    *at += strlen(token);
    return true;
}

static const char *take_string(cbr_arena *arena, const char **at)
{
    if (!take(at, "'") && !take(at, "\""))
        return NULL;
    const char *start = *at, *end = strchr(start, start[-1]);
    if (!end)
        return NULL;
    *at = end + 1;
    return cbr_copy_part(arena, start, (size_t)(end - start));
}

static const char *take_type(cbr_arena *arena, const char **at, npy_header *header)
{
    if (take(at, "["))
        return "it holds records, not plain numbers";
    const char *text = take_string(arena, at);
    if (!text)
        return malformed;
    const char *code = text + (*text && strchr("<>=|", *text));
    if (*code == 'O')
        return "it holds pickled Python objects; save a rectangular array of numbers";
    cbr_list known = cbr_split(arena, "f4 f8 i1 i2 i4 i8 u1 u2 u4 u8", " ");
    if (!cbr_list_has(&known, code))
        return cbr_format(arena, "its type is '%.20s', not float32, float64 or an integer", text);
    header->type = (npy_type){code[0], (size_t)(code[1] - '0')};
    header->swapped = (*text == '<' || *text == '>') && *text != NPY_NATIVE_ORDER;
    return NULL;
}

static const char *take_order(cbr_arena *arena, const char **at, npy_header *header)
{
    (void)arena;
    header->fortran_order = take(at, "True");
    return header->fortran_order || take(at, "False") ? NULL : malformed;
}

static const char *take_shape(cbr_arena *arena, const char **at, npy_header *header)
{
    npy_shape *shape = &header->shape;
    if (!take(at, "("))
        return malformed;
    for (shape->rank = 0; !take(at, ")"); shape->rank++) {
        if (shape->rank == NPY_MAX_RANK)
            return cbr_format(arena, "it has more than %d axes", NPY_MAX_RANK);
        if (!isdigit((unsigned char)**at))
            return malformed;
        char *end = NULL;
        shape->extent[shape->rank] = strtoull(*at, &end, 10);
        *at = end + (*end == 'L'); /* Python 2's long integers */
        if (!take(at, ",") && **at != ')')
            return malformed;
    }
    return NULL;
}

const char *npy_parse_header(cbr_arena *arena, const char *text, npy_header *header)
{
    static const struct {
        const char *key;
        const char *(*take)(cbr_arena *arena, const char **at, npy_header *header);
    } fields[] = {{"descr", take_type}, {"fortran_order", take_order}, {"shape", take_shape}};

    bool seen[CBR_COUNT(fields)] = {false};
    if (!take(&text, "{"))
        return malformed;
    while (!take(&text, "}")) {
        const char *key = take_string(arena, &text);
        size_t i = 0;
        while (key && i < CBR_COUNT(fields) && !cbr_equal(key, fields[i].key))
            i++;
        if (!key || i == CBR_COUNT(fields) || !take(&text, ":"))
            return malformed;
        const char *fault = fields[i].take(arena, &text, header);
        if (fault)
            return fault;
        seen[i] = true;
        if (!take(&text, ",") && *text != '}')
            return malformed;
    }
    for (size_t i = 0; i < CBR_COUNT(fields); i++)
        if (!seen[i])
            return cbr_format(arena, "its header lacks '%s'", fields[i].key);
    skip_space(&text);
    return *text ? malformed : NULL;
}

bool npy_is_regrouping(const npy_shape *given, const npy_shape *full)
{
    size_t given_span = 1, full_span = 1;
    int full_axis = 0;
    for (int axis = 0; axis < given->rank; axis++) {
        given_span *= given->extent[axis];
        while (full_span < given_span && full_axis < full->rank)
            full_span *= full->extent[full_axis++];
        if (full_span != given_span)
            return false;
    }
    return given_span == npy_count(full);
}
