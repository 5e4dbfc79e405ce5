#include "tools/cuprobe/json.h"

#include "loader/base/text.h"
#include "probes/check/check.h"
#include "probes/check/scratch.h"

const char *json_or_null(cbr_arena *arena, const char *text)
{
    return text && *text ? cbr_json_string(arena, text) : "null";
}

const char *json_array_member(cbr_arena *arena, const char *key, const cbr_list *values)
{
    return cbr_format(arena, "\"%s\": [%s%s]", key, values->count ? "\n  " : "",
                      cbr_join(arena, values, ",\n  "));
}

static const char *diagnostic_object(cbr_arena *arena, const cubridge_diagnostic *item)
{
    return cbr_format(arena,
                      "{\"code\": \"%s\", \"severity\": \"%s\", \"library\": %s, \"path\": %s, "
                      "\"message\": %s, \"fix\": %s}",
                      cubridge_status_name(item->code), cbr_severity_name(item->severity),
                      cbr_json_string(arena, item->library), cbr_json_string(arena, item->path),
                      cbr_json_string(arena, item->message), cbr_json_string(arena, item->fix));
}

static const char *library_object(cbr_arena *arena, const cubridge_candidate *item)
{
    return cbr_format(
        arena,
        "{\"name\": %s, \"soname\": %s, \"path\": %s, \"version\": %s, \"cuda_major\": %s, "
        "\"found_by\": %s, \"selected\": %s, \"verified\": %s, \"code\": \"%s\", \"reason\": %s}",
        cbr_json_string(arena, item->name), cbr_json_string(arena, item->soname),
        cbr_json_string(arena, item->path), json_or_null(arena, item->version),
        item->cuda_major ? cbr_format(arena, "%d", item->cuda_major) : "null",
        cbr_json_string(arena, item->found_by), item->selected ? "true" : "false",
        item->verified ? "true" : "false", cubridge_status_name(item->code),
        cbr_json_string(arena, item->reason));
}

const char *json_diagnostics_member(cbr_arena *arena, const cubridge_report *report)
{
    cbr_list objects = {0};
    const cubridge_diagnostic *diagnostic = NULL;
    for (int severity = CUBRIDGE_ERROR; severity >= CUBRIDGE_NOTE; severity--)
        for (size_t i = 0; (diagnostic = cubridge_report_diagnostic(report, i)); i++)
            if ((int)diagnostic->severity == severity)
                cbr_list_add(arena, &objects, diagnostic_object(arena, diagnostic));
    return json_array_member(arena, "diagnostics", &objects);
}

const char *json_libraries_member(cbr_arena *arena, const cubridge_report *report)
{
    cbr_list objects = {0};
    const cubridge_candidate *candidate = NULL;
    for (size_t i = 0; (candidate = cubridge_report_candidate(report, i)); i++)
        cbr_list_add(arena, &objects, library_object(arena, candidate));
    return json_array_member(arena, "libraries", &objects);
}

void json_write_object(cbr_arena *arena, FILE *stream, const cbr_list *members)
{
    fprintf(stream, "{\"schema\": 1,\n %s}\n", cbr_join(arena, members, ",\n "));
}

void json_write_report(cbr_arena *arena, FILE *stream, const cubridge_report *report,
                       const cbr_list *members)
{
    cbr_list all = {0};
    cbr_list_add(arena, &all, json_diagnostics_member(arena, report));
    cbr_list_add(arena, &all, json_libraries_member(arena, report));
    for (size_t i = 0; members && i < members->count; i++)
        cbr_list_add(arena, &all, members->items[i]);
    json_write_object(arena, stream, &all);
}

void json_print_report(cbr_arena *arena, const cubridge_report *report, const cbr_list *members)
{
    json_write_report(arena, stdout, report, members);
}

static const char *json_path(const shim_verdict *verdict, const char *path)
{
    const exam *state = verdict->item->exam;
    return cbr_json_string(state->arena, as_shown(state, path));
}

static const char *json_stand_ins(cbr_arena *arena, const shim_verdict *verdict)
{
    cbr_list objects = {0};
    CBR_FOR_EACH (const loaded, stand_in, verdict->stand_ins) {
        const loaded *behind = library_behind(&verdict->tried, stand_in);
        cbr_list_add(arena, &objects,
                     cbr_format(arena, "{\"soname\": %s, \"path\": %s, \"forwards_to\": %s}",
                                cbr_json_string(arena, stand_in->file->elf.soname),
                                json_path(verdict, shown_path(stand_in)),
                                behind ? json_path(verdict, shown_path(behind)) : "null"));
    }
    return cbr_join(arena, &objects, ", ");
}

const char *shim_json_member(cbr_arena *arena, const cbr_list *verdicts)
{
    cbr_list objects = {0};
    CBR_FOR_EACH (const shim_verdict, verdict, *verdicts)
        cbr_list_add(
            arena, &objects,
            cbr_format(arena,
                       "{\"path\": %s, \"works\": %s, \"refused\": %s, \"undefined\": %s, "
                       "\"missing_libraries\": %s, \"opened_by_name\": %s, \"obstacles\": %s, "
                       "\"stand_ins\": [%s]}",
                       json_path(verdict, verdict->item->path), verdict->works ? "true" : "false",
                       cbr_json_strings(arena, &verdict->refused),
                       cbr_json_strings(arena, &verdict->undefined),
                       cbr_json_strings(arena, &verdict->absent),
                       cbr_json_strings(arena, &verdict->opened_by_name),
                       cbr_json_strings(arena, &verdict->obstacles),
                       json_stand_ins(arena, verdict)));
    return json_array_member(arena, "shim", &objects);
}
