/* A model's energies by their definition: every slot through the nets, and every image looked at.
 * It shares no arithmetic with the providers. */
#ifndef TESTS_INFER_REFERENCE_H
#define TESTS_INFER_REFERENCE_H

#include "tests/providers/infer/generated.h"

double reference_energy(const cubridge_dp_model *model, const frame *atoms, int32_t centre);

#endif
