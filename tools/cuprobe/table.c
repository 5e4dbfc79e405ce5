/* cuprobe check --on: one verdict for each profile, in one table. */
#include "tools/cuprobe/machines.h"

#include "tools/cuprobe/json.h"
#include "tools/cuprobe/terminal.h"

#include <string.h>
#include <sys/stat.h>

enum { MACHINE, DRIVER, GPUS, GLIBC, VERDICT, COLUMN_COUNT };

typedef struct row {
    const char *cells[COLUMN_COUNT];
    const char *json; /* the members that describe the machine */
    const answer *given;
} row;

/* A cluster's nodes are mostly alike, and those that are share one answer. */
typedef struct table {
    cbr_list rows, answers;
    string_map by_content;
} table;

/* A shell's pattern leaves all files but the first among the operands. No program begins as JSON
 * does, or is empty or a pipe, and no subject is a folder of nothing but JSON. */
static bool is_profile(cbr_arena *arena, const char *operand)
{
    if (cbr_is_folder(operand)) {
        size_t count = cbr_list_folder(arena, operand, "*.json", NULL).count;
        return count && count == cbr_list_folder(arena, operand, "[!.]*", NULL).count;
    }
    struct stat status;
    return stat(operand, &status) == 0 && (cbr_ends_with(operand, ".json") || status.st_size == 0 ||
                                           start_of_file(arena, operand)[0] == '{');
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

static const answer *answer_for(session *run, table *all, cbr_arena *scratch, profile machine)
{
    machine.name = "";
    const char *content = profile_as_json(scratch, &machine);
    answer *known = map_get(&all->by_content, content);
    if (known)
        return known;
    known = NEW(run->arena, answer);
    map_put(run->arena, &all->by_content, content, known);
    cbr_list_add(run->arena, &all->answers, known);
    return check_one(run, &machine, known) ? known : NULL;
}

/* WSL's driver hides its release. */
static const char *driver_cell(cbr_arena *arena, const profile *machine)
{
    int cuda = machine->driver.facts.version;
    if (*machine->driver_release)
        return machine->driver_release;
    return cuda ? cbr_format(arena, "CUDA %s", cbr_cuda_text(arena, cuda)) : "none";
}

static void add_row(cbr_arena *arena, table *all, const profile *machine, const answer *given)
{
    const char *gpus = gpus_in_words(arena, machine);
    row *added = NEW(arena, row);
    *added = (row){.cells = {[MACHINE] = machine->file,
                             [DRIVER] = driver_cell(arena, machine),
                             [GPUS] = *gpus ? gpus : "none",
                             [GLIBC] = cbr_version_text(arena, machine->glibc),
                             [VERDICT] = verdict_in_words(arena, given->report)},
                   .json = profile_summary_as_json(arena, machine),
                   .given = given};
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        added->cells[i] = cbr_copy(arena, cbr_printable(arena, added->cells[i], false));
    cbr_list_add(arena, &all->rows, added);
}

static bool add_machine(session *run, table *all, const char *file)
{
    cbr_arena scratch = {0};
    profile machine;
    bool usable =
        read_profile(&scratch, file, &machine, run->report) && restate(run, &scratch, &machine);
    const answer *given = usable ? answer_for(run, all, &scratch, machine) : NULL;
    if (given)
        add_row(run->arena, all, &machine, given);
    run->arena->failed |= scratch.failed;
    cbr_arena_free(&scratch);
    return given != NULL;
}

static void print_cells(const char *const *cells, const size_t *widths)
{
    for (size_t i = 0; i < VERDICT; i++)
        printf("%-*s  ", (int)widths[i], cells[i]);
    puts(cells[VERDICT]);
}

/* One diagnostic, with all the machines that have it. */
typedef struct finding {
    const cubridge_diagnostic *said;
    cbr_list files;
} finding;

static cbr_list findings_of(cbr_arena *arena, const table *all)
{
    cbr_list findings = {0};
    string_map by_text = {0};
    CBR_FOR_EACH (const row, line, all->rows) {
        const cubridge_diagnostic *said = NULL;
        for (size_t i = 0; (said = cubridge_report_diagnostic(line->given->report, i)); i++) {
            const char *key =
                cbr_format(arena, "%d %s\n%s", said->severity, said->message, said->fix);
            finding *known = map_get(&by_text, key);
            if (!known) {
                map_put(arena, &by_text, key, known = NEW(arena, finding));
                known->said = said;
                cbr_list_add(arena, &findings, known);
            }
            cbr_list_add(arena, &known->files, line->cells[MACHINE]);
        }
    }
    return findings;
}

static void print_findings(cbr_arena *arena, const table *all)
{
    cbr_list findings = findings_of(arena, all);
    const char *last = "";
    for (int severity = CUBRIDGE_ERROR; severity >= CUBRIDGE_NOTE; severity--) {
        CBR_FOR_EACH (const finding, found, findings) {
            if ((int)found->said->severity != severity)
                continue;
            const char *files = cbr_join(arena, &found->files, "\n");
            putchar('\n');
            if (!cbr_equal(files, last))
                print_items(arena, "on", &found->files);
            print_diagnostic(arena, stdout, found->said);
            last = files;
        }
    }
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
    print_findings(arena, all);
}

/* The usual keys are those of the first machine that fares worst. */
static void print_json(cbr_arena *arena, const table *all, const answer *worst)
{
    cbr_list machines = {0};
    CBR_FOR_EACH (const row, line, all->rows) {
        const answer *given = line->given;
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
    const answer *worst = all->answers.items[0];
    CBR_FOR_EACH (const answer, given, all->answers)
        if (outcome_of(given->report) > outcome_of(worst->report))
            worst = given;
    if (run->json)
        print_json(run->arena, all, worst);
    else
        print_text(run->arena, all);
    return is_refused(run, worst) ? CLI_FAILED : CLI_OK;
}

int check_on_profiles(session *run)
{
    cbr_distinct files = {0};
    table all = {0};
    bool usable = take_files(run, &files);
    for (size_t i = 0; usable && i < files.list.count; i++)
        usable = add_machine(run, &all, files.list.items[i]);
    print_diagnostics(run->arena, stderr, run->report, CUBRIDGE_ERROR);
    int status = usable && all.answers.count ? print_table(run, &all) : CLI_BAD_USAGE;
    CBR_FOR_EACH (const answer, given, all.answers)
        cubridge_report_destroy(given->report);
    return status;
}
