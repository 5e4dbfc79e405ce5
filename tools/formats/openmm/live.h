/* A System that lives in a running OpenMM, and comes as a tree in place of a file.
 *
 * Each call returns what is wrong, or NULL. What it reads is kept in the tree's `results`. */
#ifndef CUMD_LIVE_H
#define CUMD_LIVE_H

#include "tools/formats/openmm/xml.h"

/* `system` must be zeroed. It gets the System's own box and parameters. */
const char *openmm_read_live(xml_file *tree, openmm_system *system);

/* The tree holds only the Force with this index. Takes from it what may change in a Context: the
 * parameters of its terms or atoms, its tables and its offsets.
 *
 * No array of `system` is written to, so a copy of the struct can undo this. Once it has succeeded,
 * the results of the last call for the same Force are no longer needed. */
const char *openmm_update_live(xml_file *tree, size_t index, openmm_system *system);

#endif
