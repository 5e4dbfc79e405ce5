/* libhdf5 can crash or spin on a damaged file, so it runs in a child process. These are the records
 * that the child sends: the tree, then each dataset, then the end. A failure may come at any
 * time. */
#ifndef MODEL_DP_RECORDS_H
#define MODEL_DP_RECORDS_H

#include "tools/formats/deepmd/model/reader.h"

typedef enum dp_record_kind {
    DP_TREE,
    DP_DATASET,
    DP_END,
    DP_DAMAGED,
    DP_REFUSED,
    DP_NO_MEMORY
} dp_record_kind;

/* A record is followed by its text, which is JSON, a name or a cause; then `array.count`
 * doubles. */
typedef struct dp_record {
    dp_record_kind kind;
    size_t text_length;
    model_array array;
} dp_record;

#define DP_CRASHED "its HDF5 is so damaged that libhdf5 crashed or hung"

/* Each writes the records of an HDF5 file that is in memory. The first sets limits beforehand. */
_Noreturn void dp_be_the_child(int output, const char *bytes, size_t size, size_t max_numbers);
void dp_send_records(int output, const char *bytes, size_t size, size_t max_numbers);

/* The child's signal handler may call these. The second writes a record that is no dataset. */
bool dp_lacked_memory(void);
void dp_send_verdict(int output, dp_record_kind kind, const char *cause);

/* The child may grow by this many bytes, which is over twice what a sound file needs. */
static inline size_t dp_memory_budget(size_t file_size)
{
    enum { BASE_MEMORY = 256 << 20, MEMORY_PER_BYTE = 8 };
    return BASE_MEMORY + MEMORY_PER_BYTE * file_size;
}

#endif
