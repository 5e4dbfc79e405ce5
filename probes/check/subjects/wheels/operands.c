/* The wheels that the user named, and which of them a path belongs to. */
#include "probes/check/subjects/wheels/wheels.h"

#include <string.h>

void report_refusal(exam *state, const given_wheel *wheel)
{
    const archive *zip = &wheel->file.zip;
    const char *fix = "download it or build it again";
    if (zip->status == CUBRIDGE_CANNOT_TELL)
        fix = cbr_format(state->arena,
                         "use a released cuprobe; or install the wheel, and check its package:\n"
                         "%s %s\ncuprobe check PACKAGE",
                         cbr_pip_command(state->arena, NULL, "install"),
                         wheel_word(state->arena, wheel, NULL));
    else if (zip->status == CUBRIDGE_IO_ERROR)
        fix = "set TMPDIR to a folder with room for the wheel's libraries";
    else if (zip->status == CUBRIDGE_PERMISSION_DENIED)
        fix = cbr_fix_file(state->arena, zip->status, zip->path);
    else if (zip->status == CUBRIDGE_UNSUPPORTED)
        fix = "unpack it, and pack it again with:\npython3 -m wheel pack FOLDER";
    CBR_REPORT(state->report, .code = zip->status,
               .severity = zip->status == CUBRIDGE_CANNOT_TELL ? CUBRIDGE_WARNING : CUBRIDGE_ERROR,
               .path = zip->path,
               .message = cbr_format(state->arena, "%s %s", zip->path, zip->problem), .fix = fix);
}

const char *wheel_word(cbr_arena *arena, const given_wheel *wheel, const char *extra)
{
    const char *path = wheel->file.zip.path;
    cbr_list extras = {0};
    CBR_FOR_EACH (const char, named, wheel->extras)
        cbr_list_add(arena, &extras, named);
    if (extra)
        cbr_list_add_once(arena, &extras, extra);
    return cbr_shell_word(arena, cbr_format(arena, "%s%s%s%s%s", *path == '-' ? "./" : "", path,
                                            extras.count ? "[" : "", cbr_join(arena, &extras, ","),
                                            extras.count ? "]" : ""));
}

/* pip only warns of a misspelt extra. A check would then pass for another thing than was meant. */
static bool has_its_extras(exam *state, const given_wheel *wheel)
{
    cbr_arena *arena = state->arena;
    cbr_list offered = {0};
    cbr_list stated = metadata_values(arena, wheel->file.metadata, "Provides-Extra");
    cbr_list lines = metadata_values(arena, wheel->file.metadata, "Requires-Dist");
    CBR_FOR_EACH (const char, extra, stated)
        cbr_list_add_once(arena, &offered, canonical_name(arena, extra));
    CBR_FOR_EACH (const char, line, lines)
        if (strchr(line, ';'))
            marker_holds(arena, strchr(line, ';') + 1, NULL, "", &offered);
    CBR_FOR_EACH (const char, extra, wheel->extras) {
        if (cbr_list_has(&offered, extra))
            continue;
        const char *names = cbr_printable(arena, cbr_join(arena, &offered, ", "), false);
        CBR_REPORT(state->report, .code = CUBRIDGE_INVALID_ARGUMENT, .severity = CUBRIDGE_ERROR,
                   .path = wheel->file.zip.path,
                   .message = cbr_format(arena, "%s has no extra %s", wheel->file.zip.path,
                                         cbr_printable(arena, extra, false)),
                   .fix = *names ? cbr_format(arena, "name one of these: %s", names)
                                 : "name the wheel alone, since it has none");
        return false;
    }
    return true;
}

static void report_foreign(exam *state, const given_wheel *wheel, cubridge_severity severity)
{
    const char *path = wheel->file.zip.path;
    CBR_REPORT(
        state->report, .code = CUBRIDGE_WRONG_ARCHITECTURE, .severity = severity, .path = path,
        .message = cbr_format(state->arena, "%s is %s%s", path, wheel_foreign_to(&wheel->file),
                              severity == CUBRIDGE_NOTE ? ", and was passed over" : ""),
        .fix = severity == CUBRIDGE_NOTE ? ""
                                         : "take the wheel for manylinux on " CBR_PROCESSOR
                                           ", or check this one on a machine of its kind");
}

static given_wheel *open_wheel(exam *state, const char *path)
{
    given_wheel *wheel = NEW(state->arena, given_wheel);
    if (wheel_open(state->arena, path, &wheel->file))
        return wheel;
    report_refusal(state, wheel);
    return NULL;
}

static bool are_copies(const archive *a, const archive *b)
{
    bool alike = cbr_equal(cbr_base_name(a->path), cbr_base_name(b->path)) &&
                 a->members.count == b->members.count;
    for (size_t i = 0; alike && i < a->members.count; i++)
        alike = ((const member *)a->members.items[i])->crc ==
                ((const member *)b->members.items[i])->crc;
    return alike;
}

/* pip download leaves a copy of a wheel beside all that it requires. */
static void keep(exam *state, given_wheel *wheel)
{
    CBR_FOR_EACH (given_wheel, known, state->wheels) {
        if (!are_copies(&known->file.zip, &wheel->file.zip))
            continue;
        CBR_FOR_EACH (const char, extra, wheel->extras)
            cbr_list_add_once(state->arena, &known->extras, extra);
        return;
    }
    cbr_list_add(state->arena, &state->wheels, wheel);
}

static bool is_wheel(const char *path)
{
    return cbr_ends_with(path, ".whl") && cbr_exists(path) && !cbr_is_folder(path);
}

bool add_wheel(exam *state, const char *operand)
{
    cbr_arena *arena = state->arena;
    const char *bracket = cbr_ends_with(operand, "]") ? strrchr(operand, '[') : NULL;
    const char *path =
        bracket ? cbr_copy_part(arena, operand, (size_t)(bracket - operand)) : operand;
    if (!is_wheel(path) || (bracket && cbr_exists(operand)))
        return false;
    given_wheel *wheel = open_wheel(state, path);
    if (!wheel)
        return true;
    wheel->extras = cbr_split(arena, canonical_name(arena, bracket ? bracket : ""), "[], ");
    if (wheel_foreign_to(&wheel->file))
        report_foreign(state, wheel, CUBRIDGE_ERROR);
    else if (has_its_extras(state, wheel))
        keep(state, wheel);
    return true;
}

/* A project's dist folder has its builds for every system. */
bool add_wheels_in(exam *state, const char *folder)
{
    cbr_arena *arena = state->arena;
    cbr_list names = cbr_list_folder(arena, folder, "*.whl", NULL);
    cbr_list foreign = {0};
    bool found = false;
    CBR_FOR_EACH (const char, name, names) {
        const char *path =
            cbr_format(arena, "%s%s%s", folder, cbr_ends_with(folder, "/") ? "" : "/", name);
        given_wheel *wheel = is_wheel(path) ? open_wheel(state, path) : NULL;
        found |= is_wheel(path);
        if (wheel && wheel_foreign_to(&wheel->file))
            cbr_list_add(arena, &foreign, wheel);
        else if (wheel)
            keep(state, wheel);
    }
    CBR_FOR_EACH (const given_wheel, wheel, foreign)
        report_foreign(state, wheel, foreign.count < names.count ? CUBRIDGE_NOTE : CUBRIDGE_ERROR);
    return found;
}

const wheel_home *home_around(const exam *state, const char *path)
{
    CBR_FOR_EACH (const wheel_home, home, state->wheel_homes)
        if (cbr_path_within(path, home->root))
            return home;
    return NULL;
}

const placed_wheel *wheel_holding(const exam *state, const char *path)
{
    const wheel_home *home = home_around(state, path);
    for (size_t i = 0; home && i < home->wheels.count; i++) {
        const placed_wheel *wheel = home->wheels.items[i];
        CBR_FOR_EACH (const char, file, wheel->files)
            if (cbr_path_within(file, path))
                return wheel;
    }
    return NULL;
}

const placed_wheel *wheel_named(const wheel_home *home, const char *name)
{
    CBR_FOR_EACH (const placed_wheel, wheel, home->wheels)
        if (cbr_equal(wheel->given->file.name, name))
            return wheel;
    return NULL;
}

const assumed_wheel *assumed_named(const wheel_home *home, const char *name)
{
    CBR_FOR_EACH (const assumed_wheel, wheel, home->assumed)
        if (cbr_equal(wheel->name, name))
            return wheel;
    return NULL;
}

const assumed_wheel *assumed_holding(const exam *state, const char *path)
{
    const wheel_home *home = home_around(state, path);
    for (size_t i = 0; home && i < home->assumed.count; i++) {
        const assumed_wheel *wheel = home->assumed.items[i];
        CBR_FOR_EACH (const cbr_edition, edition, wheel->editions)
            if (cbr_equal(cbr_base_name(path), cbr_edition_soname(state->arena, edition)) &&
                !wheel_holding(state, cbr_real_path(state->arena, path)))
                return wheel;
    }
    return NULL;
}

bool is_pinned(const assumed_wheel *wheel)
{
    const char *pin = strstr(wheel->versions, "==");
    for (; pin; pin = strstr(pin + 1, "=="))
        if (cbr_version_parse(pin + strspn(pin, "="), NULL).count >= 2)
            return true;
    return false;
}

cbr_list binaries_of(exam *state, const placed_wheel *wheel)
{
    cbr_list paths = {0};
    CBR_FOR_EACH (const char, path, wheel->files)
        if (!cbr_ends_with(path, ".py") &&
            binary_at(&state->ldso.files, path)->status == CUBRIDGE_OK)
            cbr_list_add(state->arena, &paths, path);
    return paths;
}

cbr_list top_levels_of(cbr_arena *arena, const placed_wheel *wheel)
{
    cbr_distinct tops = {0};
    size_t start = strlen(wheel->home->site) + 1;
    CBR_FOR_EACH (const char, path, wheel->files)
        if (cbr_path_within(path, wheel->home->site))
            cbr_distinct_add(arena, &tops,
                             cbr_copy_part(arena, path, start + strcspn(path + start, "/")));
    return tops.list;
}
