#include "tools/cumd/run/roster.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "tools/cumd/run/folder.h"
#include "tools/cumd/simulation/replica.h"
#include "tools/cumd/simulation/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define FIRST_LINE "cumd replicas 1"

/* A replica's folder has this copy of the roster's lines that cannot change. */
#define TAG_FILE ".replica"

enum { MAX_BYTES = 1 << 26 };

typedef enum option_scope {
    FOR_THE_SET,   /* it is recorded, and cannot change */
    UNTIL_CHANGED, /* it is recorded, but a checkpoint or a later call may have another value */
    FOR_THIS_CALL
} option_scope;

static option_scope scope_of(const char *option)
{
    static const char *const passing[] = {"out", "resume", "overwrite", "no-graph", "rank"};
    for (size_t i = 0; i < CBR_COUNT(passing); i++)
        if (cbr_equal(option, passing[i]))
            return FOR_THIS_CALL;
    return settings_may_change(option) ? UNTIL_CHANGED : FOR_THE_SET;
}

/* Of any option but --set, only the last value counts. */
static cbr_list values_in_force(cli_call *call, const char *option)
{
    cbr_list values = cli_values(call, option), last = {0};
    if (values.count < 2 || cbr_equal(option, "set"))
        return values;
    cbr_list_add(&call->arena, &last, cli_value(call, option));
    return last;
}

static const char *path_of(cli_call *call)
{
    return cbr_path(&call->arena, cli_value(call, "out"), ROSTER_FILE);
}

bool roster_exists(cli_call *call)
{
    return cbr_exists(path_of(call));
}

const char *roster_folder_of(cbr_arena *arena, const cli_call *call, int replica)
{
    return cbr_path(arena, cli_value(call, "out"), cbr_format(arena, "replica-%04d", replica));
}

/* Leaves out the options of a wider scope. */
static const char *text_of(roster *self, option_scope widest)
{
    cbr_arena *arena = &self->first.arena;
    cbr_list lines = {0};
    cbr_list_add(arena, &lines, FIRST_LINE);
    CBR_FOR_EACH (const provenance_entry, hash, self->inputs)
        cbr_list_add(arena, &lines, cbr_format(arena, "%s %s", hash->key, hash->value));
    for (const cli_option *option = self->first.command->options; option->name; option++) {
        if (scope_of(option->name) > widest)
            continue;
        cbr_list values = values_in_force(&self->first, option->name);
        CBR_FOR_EACH (const char, value, values)
            cbr_list_add(arena, &lines,
                         cbr_format(arena, "--%s%s%s", option->name, *value ? " " : "",
                                    cbr_replace(arena, value, "\n", " ")));
    }
    return cbr_format(arena, "%s\n", cbr_join(arena, &lines, "\n"));
}

static bool take_line(roster *self, const char *line)
{
    size_t length = strcspn(line, " ");
    const char *key = cbr_copy_part(&self->first.arena, line, length);
    const char *value = line + length + (line[length] == ' ');
    if (!cbr_starts_with(key, "--")) {
        provenance_set(&self->first.arena, &self->inputs, key, value);
        return true;
    }
    for (const cli_option *option = self->first.command->options; option->name; option++)
        if (cbr_equal(option->name, key + 2) && scope_of(option->name) != FOR_THIS_CALL) {
            cli_add(&self->first, option->name, value);
            return true;
        }
    return false;
}

/* An editor may have left blanks at their ends. */
static cbr_list lines_of(cbr_arena *arena, const char *text)
{
    cbr_list pieces = cbr_split(arena, text, "\r\n"), lines = {0};
    CBR_FOR_EACH (const char, piece, pieces) {
        size_t length = strlen(piece);
        while (length && isblank((unsigned char)piece[length - 1]))
            length--;
        if (length)
            cbr_list_add(arena, &lines, cbr_copy_part(arena, piece, length));
    }
    return lines;
}

static bool load(const char *path, roster *self)
{
    cbr_arena *arena = &self->first.arena;
    const char *text = cbr_read_file(arena, path, MAX_BYTES, NULL);
    if (!text)
        return cli_fail("cannot read %s: %s", path, strerror(errno));
    cbr_list lines = lines_of(arena, text);
    if (!lines.count || !cbr_equal(lines.items[0], FIRST_LINE))
        return cli_fail("%s does not begin with '" FIRST_LINE "'; it is damaged, or from a later "
                        "release",
                        path);
    CBR_FOR_EACH (const char, line, lines)
        if (!cbr_equal(line, FIRST_LINE) && !take_line(self, line))
            return cli_fail("%s has an option that this release lacks: %s", path, line);
    self->is_on_disk = true;
    return (cli_given(&self->first, "replicas") && cli_given(&self->first, "seed")) ||
           cli_fail("%s is damaged: it lacks --replicas or --seed", path);
}

static bool repeats(cli_call *call, roster *self, const char *option)
{
    cbr_list before = values_in_force(&self->first, option), now = values_in_force(call, option);
    CBR_FOR_EACH (const char, value, now)
        if (!cbr_list_has(&before, value) &&
            !(cbr_equal(option, "seed") && settings_draw_a_seed(call)))
            return cli_fail("--%s was %s when the replicas in %s began, and cannot %s%s; leave it "
                            "out, or begin others in another folder",
                            option,
                            before.count ? cbr_join(&call->arena, &before, " ") : "not given",
                            cli_value(call, "out"), *value ? "become " : "be added", value);
    return true;
}

static bool reopen(cli_call *call, roster *self)
{
    bool well = load(path_of(call), self);
    for (const cli_option *option = call->command->options; well && option->name; option++)
        well = scope_of(option->name) != FOR_THE_SET || repeats(call, self, option->name);
    return well;
}

static void copy_option(cli_call *from, const char *option, cli_call *to)
{
    cbr_list values = values_in_force(from, option);
    CBR_FOR_EACH (const char, value, values)
        cli_add(to, option, value);
}

static void take_options(cli_call *call, roster *self)
{
    for (const cli_option *option = call->command->options; option->name; option++)
        if (scope_of(option->name) != FOR_THIS_CALL)
            copy_option(call, option->name, &self->first);
}

static int count_values(const char *assignment)
{
    int count = 1;
    for (; (assignment = strchr(assignment, ',')); assignment++)
        count++;
    return count;
}

static bool has_a_value_for_each(roster *self)
{
    cbr_list assignments = cli_values(&self->first, "set");
    CBR_FOR_EACH (const char, text, assignments) {
        int count = count_values(text);
        if (count != 1 && count != self->count) {
            cli_bad_usage(&self->first,
                          "--set %.*s has %d values, but --replicas is %d; give one for all, or "
                          "one for each",
                          (int)strcspn(text, "="), text, count, self->count);
            return false;
        }
    }
    return true;
}

int roster_open(cli_call *call, roster *self)
{
    *self = (roster){.first = {.program = call->program, .command = call->command}};
    if (!cli_given(call, "resume") || !roster_exists(call))
        take_options(call, self);
    else if (!reopen(call, self))
        return CLI_FAILED;

    run_settings settings;
    if (!cli_number(&self->first, "replicas", 1, MAX_REPLICAS, &self->count) ||
        !has_a_value_for_each(self) || !settings_from_options(&self->first, &settings))
        return CLI_BAD_USAGE;
    if (!settings_choose_seed(&self->first, &settings))
        return CLI_FAILED;
    self->seed = settings.dynamics.seed;
    cli_add(&self->first, "seed", cbr_format(&self->first.arena, "%" PRIu64, self->seed));
    return CLI_OK;
}

bool roster_accept_inputs(cli_call *call, roster *self, const simulation *read)
{
    static const char *const keys[] = {"system_sha256", "state_sha256"};
    const char *folder = cli_value(call, "out");
    for (size_t i = 0; i < CBR_COUNT(keys); i++) {
        const char *before = provenance_get(&self->inputs, keys[i]);
        const char *now = provenance_get(&read->provenance, keys[i]);
        if (before && (!now || !cbr_equal(before, now)))
            return cli_fail("the replicas in %s began with other inputs: %s was %s, and is now %s",
                            folder, keys[i], before, now ? now : "none");
        if (now)
            provenance_set(&self->first.arena, &self->inputs, keys[i], now);
    }
    /* The same roster may be the work of a quicker rank. Each replica's folder guards itself. */
    output file = output_of_text(ROSTER_FILE, text_of(self, UNTIL_CHANGED));
    return self->is_on_disk || cli_given(call, "overwrite") || !roster_exists(call) ||
           output_is_written(folder, &file) ||
           cli_fail("%s holds earlier replicas; add --resume to continue them or --overwrite to "
                    "replace them, or give --out another folder",
                    folder);
}

bool roster_save(cli_call *call, roster *self)
{
    output file = output_of_text(ROSTER_FILE, text_of(self, UNTIL_CHANGED));
    if (self->first.arena.failed)
        return cli_fail("out of memory");
    self->is_on_disk = outputs_write_quietly(&call->arena, cli_value(call, "out"), &file, 1);
    return self->is_on_disk;
}

bool roster_keep_length(cli_call *call, roster *self)
{
    if (!self->is_on_disk || !cli_given(call, "steps"))
        return true;
    copy_option(call, "steps", &self->first);
    return roster_save(call, self);
}

int64_t roster_length(roster *self)
{
    run_settings settings;
    return settings_from_options(&self->first, &settings) ? settings.steps : 0;
}

bool roster_tag(roster *self, cbr_arena *arena, const char *folder)
{
    output file = output_of_text(TAG_FILE, text_of(self, FOR_THE_SET));
    return outputs_write_quietly(arena, folder, &file, 1);
}

bool roster_recognises(roster *self, cbr_arena *arena, const char *folder)
{
    const char *tag = cbr_read_file(arena, cbr_path(arena, folder, TAG_FILE), MAX_BYTES, NULL);
    if (!tag || !self->is_on_disk)
        return true;
    cbr_list both[] = {lines_of(arena, tag), lines_of(arena, text_of(self, FOR_THE_SET))};
    for (size_t side = 0; side < CBR_COUNT(both); side++)
        CBR_FOR_EACH (const char, line, both[side])
            if (!cbr_list_has(&both[!side], line))
                return cli_fail("%s is from an earlier set, which began %s '%s'; move that folder "
                                "away, and --resume will begin the replica anew",
                                folder, side ? "without" : "with", line);
    return true;
}

static const char *assignment_for(cbr_arena *arena, const char *text, int replica)
{
    const char *value = strchr(text, '=');
    if (!value || !strchr(value, ','))
        return text;
    int name_length = (int)(value - text);
    for (int i = 0; i < replica && *value; i++)
        value += 1 + strcspn(value + 1, ",");
    value += *value != '\0';
    return cbr_format(arena, "%.*s=%.*s", name_length, text, (int)strcspn(value, ","), value);
}

cli_call roster_call_for(cli_call *call, roster *self, int replica)
{
    cli_call own = {.program = call->program, .command = call->command, .operands = call->operands};
    const char *folder = roster_folder_of(&own.arena, call, replica);
    bool goes_on =
        cli_given(call, "resume") && cbr_exists(cbr_path(&own.arena, folder, CHECKPOINT_FILE));
    for (const cli_option *option = call->command->options; option->name; option++) {
        option_scope scope = scope_of(option->name);
        if (!cbr_equal(option->name, "set") && (scope == FOR_THE_SET || !goes_on))
            copy_option(&self->first, option->name, &own);
        if (scope != FOR_THE_SET)
            copy_option(call, option->name, &own);
    }
    cbr_list assignments = cli_values(&self->first, "set");
    CBR_FOR_EACH (const char, text, assignments)
        cli_add(&own, "set", assignment_for(&own.arena, text, replica));
    cli_add(&own, "seed", cbr_format(&own.arena, "%" PRIu64, replica_seed(self->seed, replica)));
    cli_add(&own, "out", folder);
    return own;
}

bool roster_varies_parameters(roster *self)
{
    cbr_list assignments = cli_values(&self->first, "set");
    CBR_FOR_EACH (const char, text, assignments)
        if (count_values(text) > 1)
            return true;
    return false;
}
