/* How far stand-ins get a subject. */
#include "probes/check/verdict/verdict.h"

#include <string.h>

static bool is_lack_of_stand_in(const shim_verdict *verdict, const problem *found)
{
    CBR_FOR_EACH (const loaded, stand_in, verdict->stand_ins)
        if (found->code == CUBRIDGE_SYMBOL_MISSING && cbr_equal(found->path, stand_in->path))
            return true;
    return false;
}

static void add_remaining_error(cbr_arena *arena, shim_verdict *verdict, const problem *found)
{
    if (found->absent && found->library != CBR_DRIVER)
        cbr_list_add_once(arena, &verdict->absent, found->absent);
    else if (found->absent)
        cbr_list_add_once(arena, &verdict->obstacles,
                          cbr_format(arena, "the driver's %s is not found", found->absent));
    else if (!is_lack_of_stand_in(verdict, found))
        cbr_list_add_once(arena, &verdict->obstacles,
                          cbr_copy_part(arena, found->message, strcspn(found->message, "\n")));
}

/* A need that was stripped from a wheel is opened by name too, but its imports still show. */
static bool is_opened_stand_in(const use *wanted)
{
    return wanted->by_name && wanted->object && binary_is_stand_in(wanted->object->file) &&
           cbr_list_has(binary_cuda_names(wanted->user->file), wanted->name);
}

const shim_verdict *add_shim_verdict(cbr_list *verdicts, const subject *item, const trial *tried)
{
    cbr_arena *arena = item->exam->arena;
    cbr_list stand_ins = stand_ins_of(arena, tried);
    if (stand_ins.count == 0)
        return NULL;
    shim_verdict *verdict = NEW(arena, shim_verdict);
    *verdict = (shim_verdict){item, *tried, stand_ins};
    CBR_FOR_EACH (const loaded, user, tried->process.objects)
        add_unserved_imports(arena, &stand_ins, user, &verdict->refused, &verdict->undefined);
    CBR_FOR_EACH (const use, wanted, tried->uses)
        if (is_opened_stand_in(wanted))
            cbr_list_add_once(arena, &verdict->opened_by_name, wanted->name);
    CBR_FOR_EACH (const problem, found, tried->problems)
        if (found->severity == CUBRIDGE_ERROR)
            add_remaining_error(arena, verdict, found);
    verdict->works = !has_error(tried) && !verdict->refused.count && !verdict->undefined.count;
    cbr_list_add(arena, verdicts, verdict);
    return verdict;
}

/* An empty list makes no line. */
static const char *line_about(cbr_arena *arena, const char *lead, const cbr_list *items,
                              const char *separator)
{
    return items->count ? cbr_format(arena, "\n%s%s", lead, cbr_join(arena, items, separator)) : "";
}

static const char *headline_of(cbr_arena *arena, const shim_verdict *verdict)
{
    const char *name = cbr_base_name(verdict->item->path);
    if (verdict->refused.count || verdict->undefined.count || verdict->absent.count)
        return cbr_format(arena, "cubridge's stand-ins do not serve all that %s imports", name);
    return cbr_format(arena, "cubridge's stand-ins serve every function that %s imports%s", name,
                      verdict->works ? "" : ", but it would still fail");
}

void report_shim_verdict(const shim_verdict *verdict)
{
    cbr_arena *arena = verdict->item->exam->arena;
    cbr_list pairs = {0};
    CBR_FOR_EACH (const loaded, stand_in, verdict->stand_ins) {
        const loaded *behind = library_behind(&verdict->tried, stand_in);
        cbr_list_add(arena, &pairs,
                     cbr_format(arena, "%s on %s", stand_in->file->elf.soname,
                                behind ? behind->name : "nothing"));
    }
    bool loads = verdict->refused.count && !has_error(&verdict->tried);
    const char *message = cbr_format(
        arena, "%s%s%s%s%s%s%s%s", headline_of(arena, verdict),
        line_about(arena, "shim   ", &pairs, ", "),
        line_about(arena, "lacks  a stand-in or a real copy of ", &verdict->absent, ", "),
        line_about(arena, "lacks  ", &verdict->undefined, ", "),
        line_about(arena, "lacks  support for ", &verdict->refused, ", "),
        line_about(arena, "fails  ", &verdict->obstacles, "\nfails  "),
        line_about(arena, "note   it may look up further functions in ", &verdict->opened_by_name,
                   ", "),
        loads
            ? "\nnote   with --shim it loads, and works until it calls what they lack; NVIDIA does "
              "not support this"
            : "");
    CBR_REPORT(verdict->item->exam->report, .code = CUBRIDGE_UNSUPPORTED, .severity = CUBRIDGE_NOTE,
               .path = verdict->item->path, .message = message);
}

void report_absent_stand_ins(exam *state)
{
    if (cubridge_report_error(state->report) && !stand_in_folder(state->arena))
        CBR_REPORT(state->report, .code = CUBRIDGE_UNSUPPORTED, .severity = CUBRIDGE_WARNING,
                   .message = "--shim has no effect: this cuprobe's stand-ins are not installed",
                   .fix = "install all of cubridge, with its folder lib/cubridge/shim");
}
