/* One setting, and what is said of it when it is wrong. */
#ifndef LOADER_SEARCH_PIN_H
#define LOADER_SEARCH_PIN_H

#include "loader/base/arena.h"

#include <cubridge/report.h>

/* A strict setting, and where it was made, for messages. */
typedef struct cbr_pin {
    const char *value; /* NULL if it is not set */
    const char *origin;
} cbr_pin;

/* Adds the error for a value that is not what was `expected`, and returns its code. */
cubridge_status cbr_refuse_pin(cbr_pin pin, const char *expected, cubridge_report *report);

/* Warns that a value has no effect, and says `why`. That is no error, since one site file or one
 * profile serves machines that differ. */
void cbr_warn_of_idle_pin(cbr_pin pin, const char *why, const char *fix, cubridge_report *report);

#endif
