/* libFuzzer's entry to the reader of models. A .dp file gives the same tree as YAML, which reaches
 * it without a child process. Every array of a model that is accepted must be as long as it claims.
 */
#include "tools/formats/deepmd/model/reader.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

/* Nearly any random change breaks the YAML, and tests only libyaml. So most change one digit, or in
 * a graph one bit. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    enum { CHOICES = 16 };
    unsigned choice = seed % CHOICES;
    if (size && *data == '\n' && choice < 8) {
        data[seed / CHOICES % size] ^= (uint8_t)(1U << choice);
        return size;
    }
    for (size_t at = size ? seed / CHOICES % size : 0; choice < 10 && at < size; at++) {
        if (data[at] >= '0' && data[at] <= '9') {
            data[at] = (uint8_t)('0' + choice);
            return size;
        }
    }
    return LLVMFuzzerMutate(data, size, capacity);
}

static volatile double sink;

static void touch(const double *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++)
        sink = values[i];
}

static void touch_nets(const cubridge_dp_net *nets, size_t count)
{
    for (const cubridge_dp_net *net = nets; net < nets + count; net++) {
        for (int32_t i = 0; i < net->layer_count; i++) {
            const cubridge_dp_layer *layer = &net->layers[i];
            if (layer->inputs < 1 || (i > 0 && layer->inputs != net->layers[i - 1].outputs))
                abort();
            touch(layer->weights, (size_t)layer->inputs * (size_t)layer->outputs);
            touch(layer->biases, (size_t)layer->outputs);
            touch(layer->scales, (size_t)layer->outputs);
        }
    }
}

static void touch_model(const cubridge_dp_model *model)
{
    size_t types = (size_t)model->type_count, slots = 0;
    for (size_t type = 0; type < types; type++)
        slots += (size_t)model->sel[type];
    touch(model->davg, types * slots * 4);
    touch(model->dstd, types * slots * 4);
    touch(model->energy_biases, types);
    size_t embeddings = model->type_one_side ? types : types * types;
    for (size_t i = 0; model->tables && i < embeddings; i++)
        touch(model->tables[i].terms,
              (size_t)model->tables[i].rows * (size_t)model->tables[i].outputs * 6);
    if (!model->tables)
        touch_nets(model->embeddings, embeddings);
    touch_nets(model->fittings, types);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    model_reader reader = {0};
    bool done = model_read(&reader, "input", (const char *)data, size);
    if (done != (reader.status == CUBRIDGE_OK) || (!done && !*reader.error))
        abort();
    if (done)
        touch_model(&reader.model);
    cbr_arena_free(&reader.arena);
    return 0;
}
