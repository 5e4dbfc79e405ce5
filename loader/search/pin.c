#include "loader/search/pin.h"

#include "loader/base/text.h"
#include "loader/report/report.h"

cubridge_status cbr_refuse_pin(cbr_pin pin, const char *expected, cubridge_report *report)
{
    cbr_arena arena = {0};
    bool in_code = cbr_starts_with(pin.origin, "options.");
    cubridge_status status = cbr_fail(
        report, in_code ? CUBRIDGE_INVALID_ARGUMENT : CUBRIDGE_INVALID_SETTING,
        cbr_format(&arena, "give %s", expected), "%s: \"%s\" is not valid", pin.origin, pin.value);
    cbr_arena_free(&arena);
    return status;
}

void cbr_warn_of_idle_pin(cbr_pin pin, const char *why, const char *fix, cubridge_report *report)
{
    cbr_arena arena = {0};
    CBR_REPORT(report, .code = CUBRIDGE_INVALID_SETTING, .severity = CUBRIDGE_WARNING,
               .message =
                   cbr_format(&arena, "%s: \"%s\" has no effect: %s", pin.origin, pin.value, why),
               .fix = fix);
    cbr_arena_free(&arena);
}
