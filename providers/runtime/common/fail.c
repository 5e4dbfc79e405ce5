#include "providers/runtime/common/fail.h"

#include <stdarg.h>
#include <stdio.h>

cubridge_status cbr_raise(error_sink errors, cubridge_status code, const char *fix,
                          const char *format, ...)
{
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return errors.host->diagnose(errors.report, CUBRIDGE_ERROR, code, message, fix);
}
