/* Typed access to the tree. A node knows its path, so that an error can name the entry. */
#ifndef MODEL_NODE_H
#define MODEL_NODE_H

#include "tools/formats/deepmd/model/reader.h"

typedef struct node {
    model_reader *reader;
    const json_t *value; /* NULL if the entry is missing */
    const char *path;
} node;

node node_member(node mapping, const char *key);
node node_item(node list, size_t index);
node node_variable(node owner, const char *name); /* a member of its "@variables" */

/* An entry is present if it is neither missing nor null. */
bool node_present(node entry);

/* Fails, saying that the entry is missing, or is not what `wanted` describes. It is always
 * false. */
#define node_wrong(entry, wanted) (node_record_wrong(entry, wanted), false)
void node_record_wrong(node entry, const char *wanted);

bool node_number(node entry, double *number);
bool node_integer(node entry, int32_t least, int32_t most, int32_t *integer);
bool node_text(node entry, const char **text); /* valid while the tree is */

/* An entry that is not present is false, or a list of none. */
bool node_flag(node entry, bool *flag);
bool node_length(node list, size_t *length);

bool node_has_length(node list, size_t length);

/* Reads an array in either format's encoding. All its values are finite. */
bool node_array(node entry, model_array *array);

/* Returns the values of an array that must have `count` of them. */
bool node_values(node entry, size_t count, const double **values);

#endif
