#include "providers/md/common/model/builder.h"

#include <stdlib.h>
#include <string.h>

struct md_allocation {
    struct md_allocation *next;
    max_align_t items[];
};

static void *allocate(md_builder *builder, struct md_allocation **list, size_t bytes)
{
    struct md_allocation *block = calloc(1, sizeof *block + bytes);
    if (!block) {
        if (builder->status == CUBRIDGE_OK)
            builder->status = cbr_fail_to_allocate(builder->errors, bytes, CUBRIDGE_HOST);
        return NULL;
    }
    block->next = *list;
    *list = block;
    return block->items;
}

void *cbr_md_keep(md_builder *builder, size_t count, size_t size)
{
    return allocate(builder, &builder->model->allocations, count * size);
}

void *cbr_md_scratch(md_builder *builder, size_t count, size_t size)
{
    return allocate(builder, &builder->scratch, count * size);
}

void *cbr_md_keep_copy(md_builder *builder, const void *items, size_t count, size_t size)
{
    void *copy = cbr_md_keep(builder, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

void cbr_md_free_allocations(struct md_allocation *first)
{
    while (first) {
        struct md_allocation *next = first->next;
        free(first);
        first = next;
    }
}

static int compare_atoms(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* On entry, row i ends at starts[i]. */
static void sort_without_repeats(int32_t rows, int32_t *starts, int32_t *items)
{
    int32_t kept = 0;
    for (int32_t row = 0, begin = 0; row < rows; row++) {
        int32_t end = starts[row];
        qsort(items + begin, (size_t)(end - begin), sizeof *items, compare_atoms);
        starts[row] = kept;
        for (; begin < end; begin++)
            if (kept == starts[row] || items[kept - 1] != items[begin])
                items[kept++] = items[begin];
    }
    starts[rows] = kept;
}

bool cbr_md_partners(md_builder *builder, const int32_t *pairs, int32_t count, md_csr *partners)
{
    int32_t atoms = builder->system->atom_count;
    size_t ends = 2 * (size_t)count;
    int32_t *starts = cbr_md_keep(builder, (size_t)atoms + 1, sizeof *starts);
    int32_t *items = cbr_md_keep(builder, ends, sizeof *items);
    if (!starts || !items)
        return false;
    for (size_t i = 0; i < ends; i++)
        starts[pairs[i] + 1]++;
    for (int32_t atom = 0; atom < atoms; atom++)
        starts[atom + 1] += starts[atom];
    for (size_t i = 0; i < ends; i++)
        items[starts[pairs[i]]++] = pairs[i ^ 1];
    sort_without_repeats(atoms, starts, items);
    *partners = (md_csr){atoms, starts, items};
    return true;
}
