/* Arrays: a dataset's path in a .dp file, and nested lists in YAML. */
#include "tools/formats/deepmd/model/node.h"

#include "loader/base/text.h"

#include <math.h>

enum { ARRAY_OVERHEAD = 256 }; /* in numbers: about what reading the entries around one costs */

static bool find_dataset(node entry, model_array *array)
{
    const model_reader *reader = entry.reader;
    const json_t *place = json_object_get(reader->dataset_places, json_string_value(entry.value));
    if (!place)
        return node_wrong(entry, "the path of a dataset of real numbers");
    *array = *(const model_array *)reader->datasets.items[json_integer_value(place)];
    return model_spend(entry.reader, array->count);
}

static bool measure(node lists, model_array *array)
{
    array->count = 1;
    for (const json_t *at = lists.value; json_is_array(at); at = json_array_get(at, 0)) {
        size_t extent = json_array_size(at);
        if (array->rank == MODEL_MAX_RANK || extent == 0 ||
            __builtin_mul_overflow(array->count, extent, &array->count))
            return node_wrong(lists, "an array that has values, and at most four axes");
        array->extent[array->rank++] = extent;
    }
    return model_spend(lists.reader, array->count);
}

/* Moves `*next` past the values that it writes. */
static bool flatten(const json_t *value, const model_array *array, int axis, double **next)
{
    if (axis == array->rank || axis == MODEL_MAX_RANK) {
        double number = json_number_value(value);
        *(*next)++ = array->is_double ? number : (float)number;
        return json_is_number(value);
    }
    if (json_array_size(value) != array->extent[axis])
        return false;
    for (size_t i = 0; i < array->extent[axis]; i++)
        if (!flatten(json_array_get(value, i), array, axis + 1, next))
            return false;
    return true;
}

static bool read_lists(node entry, model_array *array)
{
    const char *type;
    if (!json_is_object(entry.value))
        return node_wrong(entry, "an array");
    node lists = node_member(entry, "value");
    if (!node_text(node_member(entry, "dtype"), &type) || !measure(lists, array))
        return false;
    array->is_double = cbr_ends_with(type, "64");
    double *next = model_alloc(entry.reader, array->count, sizeof *next);
    array->values = next;
    return next && (flatten(lists.value, array, 0, &next) ||
                    node_wrong(lists, "finite numbers, in rows of equal length"));
}

bool node_array(node entry, model_array *array)
{
    *array = (model_array){0};
    if (!model_spend(entry.reader, ARRAY_OVERHEAD) ||
        !(entry.reader->dataset_places ? find_dataset(entry, array) : read_lists(entry, array)))
        return false;
    for (size_t i = 0; i < array->count; i++)
        if (!isfinite(array->values[i]))
            return node_wrong(entry, "finite numbers");
    return true;
}

bool node_values(node entry, size_t count, const double **values)
{
    model_array array;
    if (!node_array(entry, &array))
        return false;
    *values = array.values;
    return array.count == count || model_damaged(entry.reader, "%s has %zu numbers, and needs %zu",
                                                 entry.path, array.count, count);
}
