/* libhdf5 can crash or spin on a damaged file, so it runs in a child process. These are the records
 * that the child sends: the tree, then each dataset, then the end. A failure may come at any
 * time. */
#ifndef MODEL_DP_RECORDS_H
#define MODEL_DP_RECORDS_H

#include "tools/formats/deepmd/model/reader.h"

typedef enum dp_record_kind { DP_TREE, DP_DATASET, DP_END, DP_DAMAGED, DP_REFUSED } dp_record_kind;

/* A record is followed by its text, which is JSON, a name or a cause; then `array.count`
 * doubles. */
typedef struct dp_record {
    dp_record_kind kind;
    size_t text_length;
    model_array array;
} dp_record;

/* The child calls this to write the records of an HDF5 file that is in memory. */
void dp_send_records(int output, const char *bytes, size_t size, size_t max_numbers);

#endif
