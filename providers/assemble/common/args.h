/* The arguments of force assembly, which every provider checks and refuses in the same words. */
#ifndef PROVIDERS_ASSEMBLE_COMMON_ARGS_H
#define PROVIDERS_ASSEMBLE_COMMON_ARGS_H

#include "providers/assemble/common/layout.h"
#include "providers/runtime/common/session.h"

/* Inputs come first. */
enum { NET_DERIV, IN_DERIV, RIJ, NLIST, FORCE_OUT, VIRIAL_OUT, ATOM_VIRIAL_OUT, ARRAY_COUNT };
enum { FIRST_OUTPUT = FORCE_OUT };

typedef struct array_info {
    const char *name;
    const void *data;
    size_t element_bytes;
    size_t frame_bytes; /* 0 if the call does not touch the array */
} array_info;

/* The sizes in `args` must be valid. */
void cbr_list_arrays(const cubridge_assemble_args *args, cubridge_precision precision,
                     array_info arrays[ARRAY_COUNT]);

cubridge_status cbr_check_config(const cubridge_assembler_config *config, error_sink errors);

cubridge_status cbr_check_args(const cubridge_assembler_config *config,
                               const cubridge_assemble_args *args, error_sink errors);

/* Puts bad data into words. Returns CUBRIDGE_OK, and reports nothing, for NO_FAULT. */
cubridge_status cbr_report_fault(const assemble_fault *fault, cubridge_precision precision,
                                 error_sink errors);

/* Each provider defines this. It is given whole structs, and a config that has been checked. */
extern const cubridge_assemble_table cbr_assemble_backend;

/* What callers get, in front of the backend. */
extern const cubridge_assemble_table cbr_assemble_table;

#endif
