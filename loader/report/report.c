#include "loader/report/report.h"

#include "loader/base/map.h"
#include "loader/base/text.h"
#include "loader/catalog/catalog.h"
#include "loader/report/lines.h"

#include <stdlib.h>

struct cubridge_report {
    cbr_arena arena;
    cbr_list diagnostics, candidates;
    cbr_map by_message; /* the gravest diagnostic with each */
    cbr_map by_path[2]; /* the candidates that lost, and those that are selected */
};

/* Stands in for an error that there was no memory to record. */
static const cubridge_diagnostic out_of_memory = {
    .code = CUBRIDGE_OUT_OF_MEMORY,
    .severity = CUBRIDGE_ERROR,
    .library = "",
    .path = "",
    .message = "out of memory",
    .fix = "free some memory, or raise the process's memory limit"};

cubridge_report *cubridge_report_create(void)
{
    return calloc(1, sizeof(cubridge_report));
}

void cubridge_report_clear(cubridge_report *report)
{
    if (!report)
        return;
    cbr_arena_free(&report->arena);
    *report = (cubridge_report){0};
}

void cubridge_report_destroy(cubridge_report *report)
{
    cubridge_report_clear(report);
    free(report);
}

const cubridge_diagnostic *cubridge_report_diagnostic(const cubridge_report *report, size_t index)
{
    return report && index < report->diagnostics.count ? report->diagnostics.items[index] : NULL;
}

const cubridge_candidate *cubridge_report_candidate(const cubridge_report *report, size_t index)
{
    return report && index < report->candidates.count ? report->candidates.items[index] : NULL;
}

const cubridge_diagnostic *cubridge_report_error(const cubridge_report *report)
{
    if (!report)
        return NULL;
    CBR_FOR_EACH (const cubridge_diagnostic, diagnostic, report->diagnostics)
        if (diagnostic->severity == CUBRIDGE_ERROR)
            return diagnostic;
    return report->arena.failed ? &out_of_memory : NULL;
}

const cubridge_candidate *cubridge_report_selected(const cubridge_report *report,
                                                   const char *library)
{
    cbr_library_id id = library ? cbr_library_named(library) : CBR_NO_LIBRARY;
    for (size_t i = report && id != CBR_NO_LIBRARY ? report->candidates.count : 0; i-- > 0;) {
        const cubridge_candidate *candidate = report->candidates.items[i];
        if (candidate->selected && cbr_equal(candidate->name, cbr_libraries[id].name))
            return candidate;
    }
    return NULL;
}

const char *cbr_severity_name(cubridge_severity severity)
{
    if (severity == CUBRIDGE_ERROR)
        return "error";
    return severity == CUBRIDGE_WARNING ? "warning" : "note";
}

static const char *indented(cbr_arena *arena, const char *lines, const char *margin)
{
    return cbr_replace(arena, cbr_printable(arena, lines, true), "\n", margin);
}

const char *cubridge_report_text(cubridge_report *report, cubridge_severity at_least)
{
    if (!report)
        return "";
    cbr_arena *arena = &report->arena;
    cbr_list lines = {0};
    CBR_FOR_EACH (const cubridge_diagnostic, item, report->diagnostics) {
        if (item->severity < at_least)
            continue;
        cbr_list_add(arena, &lines,
                     cbr_format(arena, "%s[%s]: %s\n", cbr_severity_name(item->severity),
                                cubridge_status_name(item->code),
                                indented(arena, item->message, "\n  ")));
        if (*item->fix)
            cbr_list_add(
                arena, &lines,
                cbr_format(arena, "  fix    %s\n", indented(arena, item->fix, "\n         ")));
    }
    const char *text = cbr_join(arena, &lines, "");
    return arena->failed ? "error[out-of-memory]: out of memory\n" : text;
}

static void keep(cubridge_report *report, const cubridge_diagnostic *given)
{
    cbr_arena *arena = &report->arena;
    cubridge_diagnostic *added = cbr_list_new(arena, &report->diagnostics, sizeof *added);
    if (!added)
        return;
    *added = (cubridge_diagnostic){.code = given->code,
                                   .severity = given->severity,
                                   .library = cbr_copy(arena, given->library),
                                   .path = cbr_copy(arena, given->path),
                                   .message = cbr_copy(arena, given->message),
                                   .fix = cbr_copy(arena, given->fix)};
    cbr_map_put(arena, &report->by_message, added->message, added);
}

/* Several look-ups can meet the same fault. An error is always added, since its call failed. */
static bool repeats_a_remark(const cubridge_report *report, const cubridge_diagnostic *added)
{
    const cubridge_diagnostic *known = cbr_map_get(&report->by_message, added->message);
    return known && added->severity != CUBRIDGE_ERROR && known->severity >= added->severity &&
           cbr_equal(known->message, added->message);
}

cubridge_status cbr_report_add(cubridge_report *report, cubridge_diagnostic diagnostic)
{
    if (!report)
        return diagnostic.code;
    cbr_arena scratch = {0};
    diagnostic.message = cbr_message_lines(&scratch, diagnostic.message, diagnostic.path);
    diagnostic.fix = cbr_names_on_one_line(&scratch, diagnostic.fix, diagnostic.path);
    if (scratch.failed)
        report->arena.failed = true;
    else if (!repeats_a_remark(report, &diagnostic))
        keep(report, &diagnostic);
    cbr_arena_free(&scratch);
    return diagnostic.code;
}

/* Opening a provider looks libraries up several times; a path keeps its first entry and the rule
 * that first found it. */
static cubridge_candidate *entry_for(cubridge_report *report, const cubridge_candidate *candidate)
{
    cbr_arena *arena = &report->arena;
    cbr_map *known = &report->by_path[candidate->selected];
    cubridge_candidate *entry = cbr_map_get(known, candidate->path);
    if (!entry && (entry = cbr_list_new(arena, &report->candidates, sizeof *entry)))
        cbr_map_put(arena, known, cbr_copy(arena, candidate->path), entry);
    return entry;
}

void cbr_report_add_candidate(cubridge_report *report, cubridge_candidate candidate)
{
    cubridge_candidate *entry = report ? entry_for(report, &candidate) : NULL;
    if (!entry || (entry->verified && !candidate.verified))
        return;
    cbr_arena *arena = &report->arena;
    candidate.found_by = entry->found_by ? entry->found_by : cbr_copy(arena, candidate.found_by);
    candidate.name = cbr_copy(arena, candidate.name);
    candidate.soname = cbr_copy(arena, candidate.soname);
    candidate.path = cbr_copy(arena, candidate.path);
    candidate.version = cbr_copy(arena, candidate.version);
    candidate.reason = cbr_copy(arena, candidate.reason);
    *entry = candidate;
}

cubridge_status cbr_fail(cubridge_report *report, cubridge_status code, const char *fix,
                         const char *format, ...)
{
    cbr_arena arena = {0};
    va_list values;
    va_start(values, format);
    const char *message = cbr_vformat(&arena, format, values);
    va_end(values);
    CBR_REPORT(report, .code = code, .severity = CUBRIDGE_ERROR, .message = message, .fix = fix);
    cbr_arena_free(&arena);
    return code;
}

cubridge_status cbr_fail_memory(cubridge_report *report)
{
    return cbr_report_add(report, out_of_memory);
}

size_t cbr_report_mark(const cubridge_report *report)
{
    return report ? report->diagnostics.count : 0;
}

cubridge_status cbr_report_blame_memory(cubridge_report *report, size_t mark)
{
    if (report)
        report->diagnostics.count = mark;
    return cbr_fail_memory(report);
}

void cbr_report_demote(cubridge_report *report, size_t mark, cubridge_severity severity,
                       const char *outcome)
{
    for (size_t i = mark; i < cbr_report_mark(report); i++) {
        cubridge_diagnostic *item = report->diagnostics.items[i];
        if (item->severity != CUBRIDGE_ERROR)
            continue;
        item->severity = severity;
        if (outcome)
            item->message = cbr_format(&report->arena, "%s\n%s", item->message, outcome);
    }
}

void cbr_report_make_notes(cubridge_report *report, size_t mark)
{
    for (size_t i = mark; i < cbr_report_mark(report); i++) {
        cubridge_diagnostic *item = report->diagnostics.items[i];
        if (item->severity == CUBRIDGE_WARNING)
            item->severity = CUBRIDGE_NOTE;
    }
}

void cbr_report_rename(cubridge_report *report, const char *path, const char *name)
{
    if (!report)
        return;
    cbr_arena *arena = &report->arena;
    const char *in_text = cbr_printable(arena, name, false);
    const char *in_fix = !*name || cbr_equal(cbr_shell_word(arena, name), name) ? name : "...";
    CBR_FOR_EACH (cubridge_diagnostic, item, report->diagnostics) {
        item->path = cbr_replace(arena, item->path, path, name);
        item->message = cbr_replace(arena, item->message, path, in_text);
        item->fix = cbr_replace(arena, item->fix, path, in_fix);
    }
    CBR_FOR_EACH (cubridge_candidate, item, report->candidates)
        item->path = cbr_replace(arena, item->path, path, name);
}
