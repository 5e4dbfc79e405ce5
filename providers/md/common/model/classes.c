/* Sorts rows into classes of equal ones, by a hash table. */
#include "providers/md/common/model/builder.h"
#include "providers/runtime/common/hash.h"

#include <string.h>

static int32_t bucket_of(const char *row, size_t bytes, int32_t buckets)
{
    cbr_word key = 0;
    for (size_t i = 0; i < bytes; i++)
        key = key * 1000003 + (unsigned char)row[i];
    return hash_below(key, buckets);
}

bool cbr_md_classify(md_builder *builder, const void *rows, int32_t count, size_t row_bytes,
                     md_classes *classes)
{
    const char *bytes = rows;
    int32_t buckets = 2 * count + 1;
    int32_t *table = cbr_md_scratch(builder, (size_t)buckets, sizeof *table); /* a class plus one */
    *classes = (md_classes){.of_rows = cbr_md_scratch(builder, (size_t)count, sizeof(int32_t)),
                            .firsts = cbr_md_scratch(builder, (size_t)count, sizeof(int32_t)),
                            .sizes = cbr_md_scratch(builder, (size_t)count, sizeof(int32_t))};
    if (!table || !classes->of_rows || !classes->firsts || !classes->sizes)
        return false;
    for (int32_t i = 0; i < count; i++) {
        const char *row = bytes + (size_t)i * row_bytes;
        int32_t at = bucket_of(row, row_bytes, buckets);
        while (table[at] && memcmp(bytes + (size_t)classes->firsts[table[at] - 1] * row_bytes, row,
                                   row_bytes) != 0)
            at = next_probe(at, buckets);
        if (!table[at]) {
            classes->firsts[classes->count] = i;
            table[at] = ++classes->count;
        }
        classes->of_rows[i] = table[at] - 1;
        classes->sizes[table[at] - 1]++;
    }
    return true;
}

bool cbr_md_list_members(md_builder *builder, const md_classes *classes, int32_t rows,
                         md_csr *members)
{
    int32_t *starts = cbr_md_scratch(builder, (size_t)classes->count + 1, sizeof *starts);
    int32_t *items = cbr_md_scratch(builder, (size_t)rows, sizeof *items);
    if (!starts || !items)
        return false;
    for (int32_t i = 0, end = 0; i < classes->count; i++)
        starts[i + 1] = starts[i] = end += classes->sizes[i];
    for (int32_t row = rows; row-- > 0;)
        items[--starts[classes->of_rows[row]]] = row;
    *members = (md_csr){classes->count, starts, items};
    return true;
}
