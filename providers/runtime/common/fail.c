#include "providers/runtime/common/fail.h"

#include "loader/base/c_locale.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 5, 0))) static cubridge_status
tell(error_sink errors, cubridge_severity severity, cubridge_status code, const char *fix,
     const char *format, va_list arguments)
{
    char message[256];
    (void)CBR_IN_C_LOCALE(vsnprintf(message, sizeof message, format, arguments));
    return errors.host->diagnose(errors.report, severity, code, message, fix);
}

cubridge_status cbr_raise(error_sink errors, cubridge_status code, const char *fix,
                          const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    cubridge_status status = tell(errors, CUBRIDGE_ERROR, code, fix, format, arguments);
    va_end(arguments);
    return status;
}

void cbr_warn(error_sink errors, cubridge_status code, const char *fix, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)tell(errors, CUBRIDGE_WARNING, code, fix, format, arguments);
    va_end(arguments);
}
