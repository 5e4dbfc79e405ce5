/* The trace that CUBRIDGE_LOG asks for: the one case in which the library writes anything. */
#ifndef LOADER_REPORT_LOG_H
#define LOADER_REPORT_LOG_H

#include "loader/base/arena.h"

/* CUBRIDGE_LOG's value, or NULL if tracing is off. */
const char *cbr_log_target(void);

void cbr_log(const char *target, const char *format, ...) CBR_PRINTF(2, 3);

#endif
