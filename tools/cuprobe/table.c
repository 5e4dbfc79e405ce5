/* cuprobe check --on: one verdict for each profile, in one table. */
#include "tools/cuprobe/machines.h"

#include "tools/cuprobe/json.h"
#include "tools/cuprobe/terminal.h"

#include <string.h>

enum { MACHINE, DRIVER, GPUS, GLIBC, VERDICT, COLUMN_COUNT };

/* A cluster's nodes are mostly alike, and those that are share one check. */
typedef struct kind {
    answer given;
    cbr_list files;
} kind;

typedef struct row {
    const char *cells[COLUMN_COUNT];
    const char *json; /* the members that describe the machine */
    const kind *answered;
} row;

typedef struct table {
    cbr_list rows, kinds;
    string_map by_content;
} table;

/* A shell's pattern leaves all files but the first among the operands. No program begins as JSON
 * does. */
static bool is_profile(cbr_arena *arena, const char *operand)
{
    return !cbr_is_folder(operand) && cbr_exists(operand) &&
           (cbr_ends_with(operand, ".json") || start_of_file(arena, operand)[0] == '{');
}

static bool add_files(cbr_arena *arena, cbr_distinct *files, const char *path)
{
    cbr_list names = cbr_list_folder(arena, path, "*.json", NULL);
    if (!cbr_is_folder(path))
        cbr_distinct_add(arena, files, path);
    for (size_t i = names.count; i-- > 0;)
        cbr_distinct_add(arena, files, cbr_path(arena, path, names.items[i]));
    return !cbr_is_folder(path) || names.count || cli_fail("%s holds no file named *.json", path);
}

static bool take_files(session *run, cbr_distinct *files)
{
    cbr_list given = cli_values(run->call, "on");
    cbr_list subjects = {0};
    CBR_FOR_EACH (const char, operand, run->call->operands)
        cbr_list_add(run->arena, is_profile(run->arena, operand) ? &given : &subjects, operand);
    run->call->operands = subjects;
    CBR_FOR_EACH (const char, path, given)
        if (!add_files(run->arena, files, path))
            return false;
    return subjects.count || !cli_bad_usage(run->call, "name what to check, beside the profiles");
}

static const char *verdict_in_words(cbr_arena *arena, const cubridge_report *report)
{
    const cubridge_diagnostic *error = cubridge_report_error(report);
    if (error)
        return cbr_format(arena, "will not load: %s", cubridge_status_name(error->code));
    return outcome_of(report) == LOADS ? "loads" : "cannot tell";
}

static kind *kind_of(session *run, table *all, cbr_arena *scratch, profile machine)
{
    machine.name = "";
    const char *content = profile_as_json(scratch, &machine);
    kind *known = map_get(&all->by_content, content);
    if (known)
        return known;
    known = NEW(run->arena, kind);
    map_put(run->arena, &all->by_content, cbr_copy(run->arena, content), known);
    cbr_list_add(run->arena, &all->kinds, known);
    return check_one(run, &machine, &known->given) ? known : NULL;
}

/* WSL's driver hides its release. */
static const char *driver_cell(cbr_arena *arena, const profile *machine)
{
    int cuda = machine->driver.facts.version;
    if (*machine->driver_release)
        return machine->driver_release;
    return cuda ? cbr_format(arena, "CUDA %s", cbr_cuda_text(arena, cuda)) : "none";
}

static void add_row(cbr_arena *arena, table *all, const profile *machine, kind *answered)
{
    const char *gpus = gpus_in_words(arena, machine);
    row *added = NEW(arena, row);
    *added = (row){.cells = {[MACHINE] = machine->file,
                             [DRIVER] = driver_cell(arena, machine),
                             [GPUS] = *gpus ? gpus : "none",
                             [GLIBC] = cbr_version_text(arena, machine->glibc),
                             [VERDICT] = verdict_in_words(arena, answered->given.report)},
                   .json = profile_summary_as_json(arena, machine),
                   .answered = answered};
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        added->cells[i] = cbr_copy(arena, cbr_printable(arena, added->cells[i], false));
    cbr_list_add(arena, &all->rows, added);
    cbr_list_add(arena, &answered->files, machine->file);
}

static bool add_machine(session *run, table *all, const char *file)
{
    cbr_arena scratch = {0};
    profile machine;
    bool usable =
        read_profile(&scratch, file, &machine, run->report) && restate(run, &scratch, &machine);
    kind *answered = usable ? kind_of(run, all, &scratch, machine) : NULL;
    if (answered)
        add_row(run->arena, all, &machine, answered);
    run->arena->failed |= scratch.failed;
    cbr_arena_free(&scratch);
    return answered != NULL;
}

static void print_cells(const char *const *cells, const size_t *widths)
{
    for (size_t i = 0; i < VERDICT; i++)
        printf("%-*s  ", (int)widths[i], cells[i]);
    puts(cells[VERDICT]);
}

static void print_text(cbr_arena *arena, const table *all)
{
    static const char *const headings[] = {"machine", "driver", "GPUs", "glibc", "verdict"};
    size_t widths[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        widths[i] = strlen(headings[i]);
        CBR_FOR_EACH (const row, line, all->rows)
            widths[i] = strlen(line->cells[i]) > widths[i] ? strlen(line->cells[i]) : widths[i];
    }
    print_cells(headings, widths);
    CBR_FOR_EACH (const row, line, all->rows)
        print_cells(line->cells, widths);
    CBR_FOR_EACH (const kind, alike, all->kinds) {
        if (!cubridge_report_diagnostic(alike->given.report, 0))
            continue;
        putchar('\n');
        print_items(arena, "on", &alike->files);
        print_diagnostics(arena, stdout, alike->given.report, CUBRIDGE_NOTE);
    }
}

/* The usual keys are those of the first machine that fares worst. */
static void print_json(cbr_arena *arena, const table *all, const answer *worst)
{
    cbr_list machines = {0};
    CBR_FOR_EACH (const row, line, all->rows) {
        const answer *given = &line->answered->given;
        cbr_list own = answer_members(arena, given);
        cbr_list_add(arena, &machines,
                     cbr_format(arena, "{%s, %s,\n %s,\n %s}", line->json,
                                cbr_join(arena, &own, ", "),
                                json_diagnostics_member(arena, given->report),
                                json_libraries_member(arena, given->report)));
    }
    cbr_list members = answer_members(arena, worst);
    cbr_list_add(arena, &members, json_array_member(arena, "machines", &machines));
    json_print_report(arena, worst->report, &members);
}

static int print_table(session *run, const table *all)
{
    const kind *worst = all->kinds.items[0];
    CBR_FOR_EACH (const kind, alike, all->kinds)
        if (outcome_of(alike->given.report) > outcome_of(worst->given.report))
            worst = alike;
    if (run->json)
        print_json(run->arena, all, &worst->given);
    else
        print_text(run->arena, all);
    return is_refused(run, &worst->given) ? CLI_FAILED : CLI_OK;
}

int check_on_profiles(session *run)
{
    cbr_distinct files = {0};
    table all = {0};
    bool usable = take_files(run, &files);
    for (size_t i = 0; usable && i < files.list.count; i++)
        usable = add_machine(run, &all, files.list.items[i]);
    print_diagnostics(run->arena, stderr, run->report, CUBRIDGE_ERROR);
    int status = usable && all.kinds.count ? print_table(run, &all) : CLI_BAD_USAGE;
    CBR_FOR_EACH (const kind, alike, all.kinds)
        cubridge_report_destroy(alike->given.report);
    return status;
}
