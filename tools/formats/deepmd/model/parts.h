/* From the tree to the plain model, one part at a time and in this order. */
#ifndef MODEL_PARTS_H
#define MODEL_PARTS_H

#include "tools/formats/deepmd/model/node.h"

/* Refuses other kinds of model, later versions of the format, and options that change the result
 * and are not implemented. */
bool model_is_supported(node root);

/* `*width` becomes the length of an atom's descriptor. */
bool model_read_descriptor(node model, int32_t *width);
bool model_read_fitting(node model, int32_t width);

/* Checks that each layer takes what the last gives. `*layers` is the net's own array. */
bool model_read_net(node entry, int32_t inputs, cubridge_dp_net *net, cubridge_dp_layer **layers);

#endif
