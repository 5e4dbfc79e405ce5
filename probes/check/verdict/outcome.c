/* The verdict itself. A warning is a doubt, so no report has a warning and says "loads". */
#include "probes/check/verdict/verdict.h"

outcome outcome_of(const cubridge_report *report)
{
    const cubridge_diagnostic *item = NULL;
    if (cubridge_report_error(report))
        return WILL_NOT_LOAD;
    for (size_t i = 0; (item = cubridge_report_diagnostic(report, i)); i++)
        if (item->severity == CUBRIDGE_WARNING)
            return CANNOT_TELL;
    return LOADS;
}

const char *outcome_name(outcome verdict)
{
    static const char *const names[] = {
        [LOADS] = "loads", [CANNOT_TELL] = "cannot-tell", [WILL_NOT_LOAD] = "will-not-load"};
    return names[verdict];
}
