/* Bad data, put into words. */
#ifndef PROVIDERS_ASSEMBLE_FAULT_H
#define PROVIDERS_ASSEMBLE_FAULT_H

#include "providers/assemble/common/layout.h"
#include "providers/runtime/common/fail.h"

/* Returns CUBRIDGE_OK, and reports nothing, for NO_FAULT. */
cubridge_status cbr_report_fault(const assemble_fault *fault, cubridge_precision precision,
                                 error_sink errors);

#endif
