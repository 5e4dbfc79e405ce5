/* A prepared model and a frame, as kernels on the CPU and the GPU read them alike. A centre is an
 * atom whose energy is computed. Its row of the neighbour list has a slot for each neighbour. */
#ifndef PROVIDERS_INFER_COMMON_LAYOUT_H
#define PROVIDERS_INFER_COMMON_LAYOUT_H

#include "providers/runtime/common/portable.h"

#include <cubridge/infer.h>

/* Rows of weights and of activations are padded to a multiple of this, the weights with zeros. */
enum { ROW_GRAIN = 16 };

CBR_INLINE size_t padded(int32_t width)
{
    return ((size_t)width + ROW_GRAIN - 1) / ROW_GRAIN * ROW_GRAIN;
}

/* An interval of a table is a quintic for each output. The outputs are in groups, each of them
 * [TABLE_TERMS][TERM_STRIDE], so that a kernel finds every term at a constant offset. */
enum { TABLE_TERMS = 6, TERM_STRIDE = 32 };

CBR_INLINE size_t first_term_of(size_t output)
{
    return output / TERM_STRIDE * TABLE_TERMS * TERM_STRIDE + output % TERM_STRIDE;
}

CBR_INLINE size_t interval_numbers(int32_t width)
{
    return divide_up((size_t)width, TERM_STRIDE) * TABLE_TERMS * TERM_STRIDE;
}

/* Each size_t in these records is an index into the model's `numbers`. */
typedef struct infer_layer {
    int32_t inputs, outputs;
    int32_t activation;
    int32_t skips;     /* output m gains input m mod inputs */
    size_t weights;    /* [inputs][padded(outputs)] */
    size_t transposed; /* [outputs][padded(inputs)] */
    size_t biases, scales;
} infer_layer;

typedef struct infer_net {
    int32_t first_layer, layer_count;

    /* An embedding's table. Inputs outside it go through the layers. */
    int32_t intervals;
    double lowest, per_step;
    size_t table;

    /* A compressed model has no layers. Its first and last intervals are tangents without an end,
     * and some are coarser. These places and the span are in fine steps, from `lowest`. */
    int32_t first_coarse;
    double coarse_from, coarse_span, tangent_from;
} infer_net;

/* The slots that a centre of one type has for neighbours of another. */
typedef struct infer_section {
    int32_t first, size;
    int32_t net;
    int32_t pairing;
    int32_t uniform;   /* its slots have the same statistics, so the empty ones are one term */
    size_t statistics; /* [size][8]: davg, and then 1 / dstd */
} infer_section;

typedef struct infer_model {
    int32_t type_count, slots;
    int32_t width, axis;  /* a descriptor is width x axis */
    int32_t widest_layer; /* of the embeddings */
    int32_t first_fitting;
    double cutoff, smooth_from, protection;
    const infer_layer *layers;
    const infer_net *nets;         /* the embeddings, and then a fitting net for each type */
    const infer_section *sections; /* [centre's type][neighbour's type] */
    const void *numbers;           /* of the working precision */
    const double *energy_biases;   /* by type */
} infer_model;

CBR_INLINE const infer_net *fitting_net(const infer_model *model, int32_t type)
{
    return &model->nets[model->first_fitting + type];
}

typedef struct __attribute__((aligned(16))) infer_atom {
    double x, y, z;
    int32_t index; /* the caller's */
    int32_t type;
} infer_atom;

typedef struct infer_centre {
    int32_t atom; /* within the scene's */
    int32_t cell; /* its entry in the scene's table */
} infer_centre;

enum { NO_PLACE = -1 };

/* An entry of the table of cells. */
typedef struct infer_cell {
    int32_t place[3];   /* along each vector; the first is NO_PLACE if the entry has no atoms */
    int32_t start, end; /* of its atoms */
} infer_cell;

/* A frame's atoms, and where each one's neighbours are to be looked for. */
typedef struct infer_scene {
    const infer_atom *atoms; /* by cell; with a list, in the caller's order */
    const infer_centre *centres;

    const int64_t *list_starts; /* NULL unless the caller gave a list */
    const int32_t *list;

    const infer_cell *cells; /* the table */
    int32_t cell_count;      /* of entries */
    int32_t sparse;          /* the table is a hash table, of the cells that have atoms */
    int32_t counts[3],
        reaches[3]; /* of cells: along each vector, and to either side of a centre's */
    int32_t periodic;
    double vectors[3][3];
} infer_scene;

/* These arrays are the search's output and the assembler's input. Each is [nloc][slots], by the
 * caller's index. */
typedef struct infer_slots {
    int32_t *filled; /* but this is [nloc][types]: how many of a section's slots have a neighbour */
    int32_t *neighbours;
    void *rijs, *gradients; /* three numbers each: the displacement, and the energy's gradient */
    void *factors;
} infer_slots;

/* What the search has met, each as a word that an atomic maximum keeps. Zero is nothing. */
typedef struct infer_findings {
    cbr_word coincidence; /* the complement of: one atom, and below it a later one */
    cbr_word truncation;  /* a count of neighbours, and below it their type */
    cbr_word candidates;  /* more than an atom may have, or than there was room for */
} infer_findings;

#endif
