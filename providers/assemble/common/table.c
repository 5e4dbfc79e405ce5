/* The capability's table, where callers' structs become whole ones for the provider's backend. */
#include "providers/assemble/common/args.h"
#include "providers/runtime/common/object.h"
#include "providers/runtime/common/take.h"

static cubridge_status create(void *session, const cubridge_assembler_config *given, void **state,
                              cubridge_report *report)
{
    error_sink errors = {cbr_session_host(session), report};
    cubridge_assembler_config config;
    cubridge_status status = TAKE(&config, given, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_check_config(&config, errors);
    return status == CUBRIDGE_OK ? cbr_assemble_backend.create(session, &config, state, report)
                                 : status;
}

static void destroy(void *state)
{
    cbr_assemble_backend.destroy(state);
}

static cubridge_status run(void *state, const cubridge_assemble_args *given,
                           cubridge_report *report)
{
    const provider_object *self = state;
    if (!self)
        return NO_OBJECT;
    error_sink errors = {self->errors.host, report};
    cubridge_assemble_args args;
    cubridge_status status = TAKE(&args, given, errors);
    return status == CUBRIDGE_OK ? cbr_assemble_backend.run(state, &args, report) : status;
}

static cubridge_status wait_for(void *state, void *stream, cubridge_report *report)
{
    return state ? cbr_assemble_backend.wait(state, stream, report) : NO_OBJECT;
}

const cubridge_assemble_table cbr_assemble_table = {
    .size = sizeof cbr_assemble_table,
    .create = create,
    .destroy = destroy,
    .run = run,
    .wait = wait_for,
};
