/* The tensors that a frozen graph's constants hold. Their raw bytes are little-endian, as ours are.
 */
#include "tools/formats/deepmd/model/frozen/graph.h"

#include <math.h>
#include <string.h>

static bool is_malformed(frozen_graph *graph, const graph_node *node, const char *fault)
{
    return model_damaged(graph->reader, "its constant %.80s %s", node->entry->name, fault);
}

static bool read_shape(const Tf__Shape *shape, model_array *array)
{
    size_t rank = shape ? shape->n_axes : 0;
    if (rank > MODEL_MAX_RANK)
        return false;
    *array = (model_array){.rank = (int)rank, .count = 1};
    for (size_t axis = 0; axis < rank; axis++) {
        array->extent[axis] = (size_t)shape->axes[axis]->size;
        if (shape->axes[axis]->size < 0 ||
            __builtin_mul_overflow(array->count, array->extent[axis], &array->count))
            return false;
    }
    return true;
}

typedef struct stored_numbers {
    const void *bytes;
    size_t count, width;
} stored_numbers;

/* The width is 0 for a type that no model needs. */
static stored_numbers listed_numbers(const Tf__Tensor *tensor)
{
    switch (tensor->type) {
    case TF_FLOAT:
        return (stored_numbers){tensor->floats, tensor->n_floats, sizeof(float)};
    case TF_DOUBLE:
        return (stored_numbers){tensor->doubles, tensor->n_doubles, sizeof(double)};
    case TF_INT32:
        return (stored_numbers){tensor->integers, tensor->n_integers, sizeof(int32_t)};
    default:
        return (stored_numbers){0};
    }
}

/* A list that is too short repeats its last number, and an empty one means zeros. */
static double number_at(int32_t type, stored_numbers stored, size_t index)
{
    union {
        float narrow;
        double wide;
        int32_t whole;
    } number = {.wide = 0};
    size_t place = index < stored.count ? index : stored.count - 1;
    if (stored.count)
        memcpy(&number, (const char *)stored.bytes + place * stored.width, stored.width);
    return type == TF_FLOAT ? number.narrow : type == TF_DOUBLE ? number.wide : number.whole;
}

static bool decode(frozen_graph *graph, graph_node *node)
{
    const Tf__Tensor *tensor = graph_attribute(node, "value")->tensor;
    stored_numbers stored = tensor ? listed_numbers(tensor) : (stored_numbers){0};
    model_array array;
    if (tensor && (tensor->type == TF_HALF || tensor->type == TF_BFLOAT16))
        return model_refused(
            graph->reader,
            "its precision is float16 or bfloat16, which is not supported" MODEL_UNSUPPORTED_FIX);
    if (!stored.width || !read_shape(tensor->shape, &array))
        return is_malformed(graph, node, "is not an array of float32, float64 or int32");
    if (!model_spend(graph->reader, array.count))
        return false;
    if (tensor->content.len ? tensor->content.len != array.count * stored.width
                            : stored.count > array.count)
        return is_malformed(graph, node, "does not have as many numbers as its shape");
    if (tensor->content.len)
        stored = (stored_numbers){tensor->content.data, array.count, stored.width};
    double *values = model_alloc(graph->reader, array.count + 1, sizeof *values);
    for (size_t i = 0; values && i < array.count; i++)
        if (!isfinite(values[i] = number_at(tensor->type, stored, i)))
            return is_malformed(graph, node, "has a number that is not finite");
    array.is_double = tensor->type == TF_DOUBLE;
    array.values = values;
    node->value = array;
    return values != NULL;
}

static bool read_constant(frozen_graph *graph, graph_node *node)
{
    if (node->op != OP_CONSTANT)
        return graph_unknown(graph, node, "a constant");
    return node->value.values || decode(graph, node);
}

static bool round_to_float(frozen_graph *graph, model_array *array)
{
    double *values = model_spend(graph->reader, array->count)
                         ? model_alloc(graph->reader, array->count + 1, sizeof *values)
                         : NULL;
    for (size_t i = 0; values && i < array->count; i++)
        values[i] = (float)array->values[i];
    array->values = values;
    array->is_double = false;
    return values != NULL;
}

bool graph_array(frozen_graph *graph, const graph_node *node, size_t index, model_array *array)
{
    bool is_narrowed = false;
    graph_node *constant = graph_input(graph, node, index);
    for (; constant->op == OP_PASS; constant = graph_input(graph, constant, 0))
        is_narrowed |= constant->cast == TF_FLOAT;
    if (!read_constant(graph, constant))
        return false;
    *array = constant->value;
    return !is_narrowed || !array->is_double || round_to_float(graph, array);
}

bool graph_values(frozen_graph *graph, const graph_node *node, size_t index, size_t count,
                  const double **values)
{
    model_array array;
    if (!graph_array(graph, node, index, &array))
        return false;
    *values = array.values;
    return array.count == count ||
           model_damaged(graph->reader, "its node %.80s is given %zu numbers, and needs %zu",
                         node->entry->name, array.count, count);
}

bool graph_scalar(frozen_graph *graph, graph_node *constant, double *value)
{
    if (!read_constant(graph, constant))
        return false;
    *value = constant->value.values[0];
    return constant->value.count == 1 || graph_unknown(graph, constant, "a single number");
}

bool graph_is_zeros(frozen_graph *graph, graph_node *node)
{
    if (node->op == OP_FILL)
        node = graph_operand(graph, node, 1);
    if (node->op != OP_CONSTANT || !read_constant(graph, node))
        return node->op == OP_ZEROS;
    size_t zeros = 0;
    while (zeros < node->value.count && node->value.values[zeros] == 0)
        zeros++;
    return model_spend(graph->reader, zeros) && zeros == node->value.count;
}

const char *graph_text(frozen_graph *graph, const char *name)
{
    const graph_node *node = cbr_map_get(&graph->by_name, name);
    const Tf__Tensor *tensor = node ? graph_attribute(node, "value")->tensor : NULL;
    if (!tensor || tensor->type != TF_STRING || tensor->n_texts != 1 || !tensor->texts->len)
        return NULL;
    return cbr_copy_part(&graph->scratch, (const char *)tensor->texts->data, tensor->texts->len);
}
