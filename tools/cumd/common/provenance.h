/* What made a result: the record that goes into outputs and checkpoints. */
#ifndef CUMD_PROVENANCE_H
#define CUMD_PROVENANCE_H

#include "tools/cumd/common/provider.h"
#include "tools/formats/openmm/openmm.h"

/* A record is a cbr_list of these keys and values, in order. A State takes it as it is. */
typedef openmm_attribute provenance_entry;

/* Replaces the value of a key that is there already. Copies neither string. */
void provenance_set(cbr_arena *arena, cbr_list *record, const char *key, const char *value);

/* Returns the value of a key, or NULL. */
const char *provenance_get(const cbr_list *record, const char *key);

/* Sets "cubridge" to its version, and "provider". On a GPU, also sets "gpu", "architecture" and
 * "driver_cuda", and the version of each library that `opened->report` shows as loaded, under keys
 * such as "cufft_version". */
void provenance_of_provider(cbr_arena *arena, cbr_list *record, const provider *opened);

/* Quotes `text`, with control characters and malformed UTF-8 spelled out as on a terminal. */
const char *provenance_json_string(cbr_arena *arena, const char *text);

/* Returns an object of strings. Each member's line begins with `indent` and two spaces. */
const char *provenance_json(cbr_arena *arena, const cbr_list *record, const char *indent);

#endif
