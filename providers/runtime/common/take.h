/* How a capability's table takes in a caller's struct. All code behind the table works on the whole
 * copy that this makes, and CBR_WRITE_SIZED() hands the results back. */
#ifndef PROVIDERS_RUNTIME_COMMON_TAKE_H
#define PROVIDERS_RUNTIME_COMMON_TAKE_H

#include "loader/base/sized.h"
#include "providers/runtime/common/fail.h"

/* Reads `given` into `known`, or refuses it for being NULL or too small. */
cubridge_status cbr_take(cbr_layout layout, void *known, const void *given, error_sink errors);
#define TAKE(known, given, errors) cbr_take(CBR_LAYOUT_AT(known), known, given, errors)

/* The answer to a call on a NULL object. A program that was built with the headers of 0.2.0 makes
 * one after a failed creation. Without an object there is no host to take a message. */
#define NO_OBJECT CUBRIDGE_INVALID_ARGUMENT

#endif
