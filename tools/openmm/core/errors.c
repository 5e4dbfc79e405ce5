#include "tools/openmm/core/internal.h"

bool omm_fail(omm_simulation *self, const char *format, ...)
{
    cbr_arena scratch = {0};
    va_list values;
    va_start(values, format);
    const char *text = cbr_vformat(&scratch, format, values);
    va_end(values);
    snprintf(self->error, sizeof self->error, "%s", scratch.failed ? "out of memory" : text);
    cbr_arena_free(&scratch);
    return false;
}

const char *omm_error(const omm_simulation *self)
{
    return self->error;
}

/* A script may ask the same thing a million times, so each topic comes up once. */
void omm_warn(omm_simulation *self, cubridge_status topic, const char *lines)
{
    uint64_t bit = (uint64_t)1 << (unsigned)topic % 64;
    if (!(self->warned & bit))
        self->settings.warn(lines);
    self->warned |= bit;
}

static void pass_on_warnings(omm_simulation *self)
{
    const cubridge_diagnostic *each = NULL;
    for (size_t i = 0; (each = cubridge_report_diagnostic(self->report, i)); i++) {
        if (each->severity == CUBRIDGE_WARNING) {
            omm_warn(self, each->code, cubridge_report_text(self->report, CUBRIDGE_WARNING));
            return;
        }
    }
}

bool omm_check(omm_simulation *self, cubridge_status status)
{
    const cubridge_diagnostic *error = cubridge_report_error(self->report);
    if (status == CUBRIDGE_OK)
        pass_on_warnings(self);
    else if (error)
        omm_fail(self, "%s\nfix: %s", error->message, error->fix);
    else
        omm_fail(self, "%s", cubridge_status_name(status));
    cubridge_report_clear(self->report);
    return status == CUBRIDGE_OK;
}
