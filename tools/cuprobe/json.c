#include "tools/cuprobe/json.h"

#include "loader/base/text.h"
#include "loader/report/report.h"

#include <stdio.h>
#include <string.h>

const char *json_string(cbr_arena *arena, const char *text)
{
    char *quoted = cbr_alloc(arena, strlen(text) + 1, sizeof "\\u0000");
    if (!quoted)
        return "\"\"";
    char *end = stpcpy(quoted, "\"");
    while (*text) {
        size_t length = cbr_utf8_length(text);
        unsigned char first = (unsigned char)text[0];
        bool c1_control = length == 2 && first == 0xc2 && (unsigned char)text[1] < 0xa0;
        if (length == 0)
            end = stpcpy(end, "\\ufffd");
        else if (first == '"' || first == '\\' || first == '\n')
            end += snprintf(end, sizeof "\\n", "\\%c", first == '\n' ? 'n' : first);
        else if (first < 0x20 || first == 0x7f || c1_control)
            end += snprintf(end, sizeof "\\u0000", "\\u%04x", (unsigned char)text[length - 1]);
        else
            end = mempcpy(end, text, length);
        text += length ? length : 1;
    }
    *end = '"';
    return quoted;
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
                      json_string(arena, item->library), json_string(arena, item->path),
                      json_string(arena, item->message), json_string(arena, item->fix));
}

static const char *library_object(cbr_arena *arena, const cubridge_candidate *item)
{
    return cbr_format(
        arena,
        "{\"name\": %s, \"soname\": %s, \"path\": %s, \"version\": %s, \"cuda_major\": %s, "
        "\"found_by\": %s, \"selected\": %s, \"verified\": %s, \"code\": \"%s\", \"reason\": %s}",
        json_string(arena, item->name), json_string(arena, item->soname),
        json_string(arena, item->path), *item->version ? json_string(arena, item->version) : "null",
        item->cuda_major ? cbr_format(arena, "%d", item->cuda_major) : "null",
        json_string(arena, item->found_by), item->selected ? "true" : "false",
        item->verified ? "true" : "false", cubridge_status_name(item->code),
        json_string(arena, item->reason));
}

void json_print_report(cbr_arena *arena, const cubridge_report *report, const cbr_list *members)
{
    cbr_list diagnostics = {0};
    cbr_list libraries = {0};
    const cubridge_diagnostic *diagnostic = NULL;
    const cubridge_candidate *candidate = NULL;
    for (int severity = CUBRIDGE_ERROR; severity >= CUBRIDGE_NOTE; severity--)
        for (size_t i = 0; (diagnostic = cubridge_report_diagnostic(report, i)); i++)
            if ((int)diagnostic->severity == severity)
                cbr_list_add(arena, &diagnostics, diagnostic_object(arena, diagnostic));
    for (size_t i = 0; (candidate = cubridge_report_candidate(report, i)); i++)
        cbr_list_add(arena, &libraries, library_object(arena, candidate));

    printf("{\"schema\": 1,\n %s,\n %s", json_array_member(arena, "diagnostics", &diagnostics),
           json_array_member(arena, "libraries", &libraries));
    if (members && members->count)
        printf(",\n %s", cbr_join(arena, members, ",\n "));
    puts("}");
}
