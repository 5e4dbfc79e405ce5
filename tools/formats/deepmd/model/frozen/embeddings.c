/* From each type's descriptor to the plain model's embeddings.
 *
 * TensorFlow drops an excluded pair's whole section, its empty slots too. The plain model does that
 * if the slots stay empty and their davg is zero, whatever their embedding gives. */
#include "tools/formats/deepmd/model/frozen/parts.h"

#include <string.h>

static int32_t width_of(const frozen_section *section)
{
    const frozen_net *net = &section->net;
    return net->layer_count ? net->layers[net->layer_count - 1].outputs : section->table.outputs;
}

/* Returns NULL if the centre has no embedding for that type. */
static const frozen_section *section_of(const frozen_descriptor *descriptor, int32_t type)
{
    const frozen_section *section = descriptor->sections ? &descriptor->sections[type] : NULL;
    return section && width_of(section) ? section : NULL;
}

static bool find_sample(model_reader *reader, const frozen_descriptor *descriptors,
                        const frozen_section **sample)
{
    int32_t types = reader->model.type_count;
    for (int32_t pair = 0; pair < types * types; pair++) {
        const frozen_section *section = section_of(&descriptors[pair / types], pair % types);
        *sample = *sample ? *sample : section;
        if (section && (width_of(section) != width_of(*sample) ||
                        !section->table.rows != !(*sample)->table.rows))
            return model_damaged(reader, "its embeddings are not all of one width and kind");
    }
    return *sample ||
           model_refused(reader, "it excludes every pair of types" MODEL_UNSUPPORTED_FIX);
}

static bool exclude_pairs(model_reader *reader, const frozen_descriptor *descriptors)
{
    cubridge_dp_model *model = &reader->model;
    size_t types = (size_t)model->type_count, count = types * frozen_slots(model) * 4;
    uint8_t *pairings = model_alloc(reader, types, types);
    double *means = model_alloc(reader, count, sizeof *means);
    if (!pairings || !means)
        return false;
    for (size_t pair = 0, first = 0; pair < types * types; pair++) {
        const frozen_descriptor *own = &descriptors[pair / types];
        size_t length = 4 * (size_t)model->sel[pair % types];
        if (section_of(own, (int32_t)(pair % types)) && (!own->mask || own->mask[pair] != 0))
            memcpy(means + first, model->davg + first, length * sizeof *means);
        else
            pairings[pair] = CUBRIDGE_DP_UNSEEN;
        first += length;
    }
    model->davg = means;
    model->pairings = pairings;
    return true;
}

/* The least embedding that gives zeros, as a net and as a table. */
static bool make_blank(model_reader *reader, int32_t width, frozen_section *blank)
{
    const double *zeros = model_alloc(reader, (size_t)width, TABLE_TERMS * sizeof *zeros);
    cubridge_dp_layer *layer = model_alloc(reader, 1, sizeof *layer);
    if (!zeros || !layer)
        return false;
    *layer = (cubridge_dp_layer){.inputs = 1, .outputs = width, .weights = zeros};
    blank->net = (frozen_net){.layer_count = 1, .layers = layer};
    blank->table = (cubridge_dp_table){.upper = 1,
                                       .end = 1,
                                       .fine_step = 1,
                                       .coarse_step = 1,
                                       .first_coarse = 1,
                                       .rows = 1,
                                       .outputs = width,
                                       .terms = zeros};
    return true;
}

bool frozen_gather_embeddings(model_reader *reader, const frozen_descriptor *descriptors,
                              int32_t *width)
{
    cubridge_dp_model *model = &reader->model;
    const frozen_section *sample = NULL;
    frozen_section blank;
    if (!find_sample(reader, descriptors, &sample) || !make_blank(reader, width_of(sample), &blank))
        return false;
    *width = width_of(sample);
    model->type_one_side = true;
    for (int32_t type = 1; type < model->type_count; type++)
        model->type_one_side &= descriptors[type].output == descriptors->output;

    int32_t centres = model->type_one_side ? 1 : model->type_count,
            count = centres * model->type_count;
    cubridge_dp_net *nets = model_alloc(reader, (size_t)count, sizeof *nets);
    cubridge_dp_table *tables = model_alloc(reader, (size_t)count, sizeof *tables);
    if (!nets || !tables)
        return false;
    for (int32_t i = 0; i < count; i++) {
        const frozen_section *section = section_of(&descriptors[i % centres], i / centres);
        section = section ? section : &blank;
        nets[i] = (cubridge_dp_net){section->net.layer_count, section->net.layers};
        tables[i] = section->table;
    }
    model->embeddings = nets; /* a program that knows no tables finds no layers, and not NULL */
    model->tables = sample->table.rows ? tables : NULL;
    return exclude_pairs(reader, descriptors);
}
