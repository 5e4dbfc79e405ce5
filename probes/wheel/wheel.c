#include "probes/wheel/wheel.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/internal.h"
#include "probes/packages/requirements.h"

#include <string.h>

static bool is_malformed(wheel_file *wheel, const char *why)
{
    cbr_arena *arena = wheel->zip.arena;
    wheel->zip.status = CUBRIDGE_DAMAGED_FILE;
    wheel->zip.problem = cbr_format(arena, "is not a wheel: %s", cbr_printable(arena, why, false));
    return false;
}

static const char *top_folder(cbr_arena *arena, const member *file)
{
    const char *slash = strchr(file->name, '/');
    return cbr_copy_part(arena, file->name, slash ? (size_t)(slash - file->name) : 0);
}

static bool find_dist_info(wheel_file *wheel)
{
    cbr_arena *arena = wheel->zip.arena;
    CBR_FOR_EACH (const member, file, wheel->zip.members) {
        const char *top = strstr(file->name, ".dist-info/") ? top_folder(arena, file) : "";
        if (!cbr_ends_with(top, ".dist-info"))
            continue;
        if (wheel->dist_info && !cbr_equal(wheel->dist_info, top))
            return is_malformed(wheel,
                                cbr_format(arena, "it has both %s and %s", wheel->dist_info, top));
        wheel->dist_info = top;
    }
    if (!wheel->dist_info || !strchr(wheel->dist_info, '-'))
        return is_malformed(wheel, "it has no folder NAME-VERSION.dist-info");
    wheel->name = canonical_name(
        arena, cbr_copy_part(arena, wheel->dist_info, strcspn(wheel->dist_info, "-")));
    return true;
}

static const char *read_record(wheel_file *wheel, const char *name)
{
    const char *path = cbr_path(wheel->zip.arena, wheel->dist_info, name);
    CBR_FOR_EACH (const member, file, wheel->zip.members)
        if (cbr_equal(file->name, path))
            return archive_read(&wheel->zip, file);
    is_malformed(wheel, cbr_format(wheel->zip.arena, "it has no %s", path));
    return NULL;
}

/* A tag such as cp311 names one Python, and with the ABI abi3 or as py38 the oldest of many. */
static void add_python(wheel_file *wheel, const char *python, const char *abi, bool is_first)
{
    const char *digits = python + strcspn(python, "0123456789");
    int minor = 0;
    if (*digits != '3' || !cbr_parse_count(digits + 1, 99, &minor))
        minor = 0;
    bool is_open = !minor || cbr_starts_with(python, "py") || strstr(abi, "abi3");
    if (is_first || minor < wheel->oldest_python)
        wheel->oldest_python = minor;
    if (is_open || is_first || (wheel->newest_python && minor > wheel->newest_python))
        wheel->newest_python = is_open ? 0 : minor;
}

/* The last three parts of a file's name or of a Tag line are sets, whose members dots separate. */
static void add_tags(wheel_file *wheel, const cbr_list *parts)
{
    cbr_arena *arena = wheel->zip.arena;
    if (parts->count < 3)
        return;
    void *const *tag = parts->items + parts->count - 3;
    cbr_list pythons = cbr_split(arena, tag[0], ".");
    cbr_list platforms = cbr_split(arena, tag[2], ".");
    CBR_FOR_EACH (const char, python, pythons)
        add_python(wheel, python, tag[1], !wheel->platforms.count && python_at == 0);
    CBR_FOR_EACH (const char, platform, platforms)
        cbr_list_add(arena, &wheel->platforms, platform);
}

/* pip goes by the file's name. A wheel that has been given a shorter one still holds its tags. */
static bool read_tags(wheel_file *wheel, const char *record)
{
    cbr_arena *arena = wheel->zip.arena;
    const char *name = cbr_base_name(wheel->zip.path);
    cbr_list parts =
        cbr_split(arena, cbr_copy_part(arena, name, strlen(name) - strlen(".whl")), "-");
    bool is_whole = (parts.count == 5 || parts.count == 6) && !strpbrk(name, " (") &&
                    cbr_equal(canonical_name(arena, parts.items[0]), wheel->name);
    cbr_list lines = is_whole ? (cbr_list){0} : metadata_values(arena, record, "Tag");
    if (!lines.count && parts.count >= 5)
        add_tags(wheel, &parts);
    CBR_FOR_EACH (const char, line, lines) {
        parts = cbr_split(arena, line, "-");
        add_tags(wheel, &parts);
    }
    return wheel->platforms.count ||
           is_malformed(wheel, "neither its name nor its file WHEEL says what it is for");
}

bool wheel_open(cbr_arena *arena, const char *path, wheel_file *out)
{
    *out = (wheel_file){.zip = {.arena = arena, .path = path}};
    if (!archive_list(&out->zip) || !find_dist_info(out))
        return false;
    out->metadata = read_record(out, "METADATA");
    const char *record = out->metadata ? read_record(out, "WHEEL") : NULL;
    const char *flaw = record ? metadata_flaw(arena, out->metadata) : NULL;
    if (flaw)
        return is_malformed(out, cbr_format(arena, "its METADATA %s", flaw));
    return record && read_tags(out, record);
}

static bool is_native(const char *platform)
{
    return (cbr_starts_with(platform, "manylinux") || cbr_starts_with(platform, "linux_")) &&
           cbr_ends_with(platform, "_" CBR_PROCESSOR);
}

const char *wheel_foreign_to(const wheel_file *wheel)
{
    cbr_arena *arena = wheel->zip.arena;
    CBR_FOR_EACH (const char, platform, wheel->platforms)
        if (cbr_equal(platform, "any") || is_native(platform))
            return NULL;
    const char *first = wheel->platforms.items[0];
    const char *kind = cbr_starts_with(first, "win")         ? "Windows"
                       : cbr_starts_with(first, "macosx")    ? "macOS"
                       : cbr_starts_with(first, "musllinux") ? "a Linux with musl"
                       : strstr(first, "linux")              ? "another processor"
                                                             : "another system";
    return cbr_format(arena, "for %s (%s)", kind, cbr_printable(arena, first, false));
}

static cbr_version glibc_of(cbr_arena *arena, const char *platform)
{
    static const char *const old_names[][2] = {
        {"manylinux1_", "2.5"}, {"manylinux2010_", "2.12"}, {"manylinux2014_", "2.17"}};
    for (size_t i = 0; i < CBR_COUNT(old_names); i++)
        if (cbr_starts_with(platform, old_names[i][0]))
            return cbr_version_parse(old_names[i][1], NULL);
    const char *rest = cbr_starts_with(platform, "manylinux_") ? strchr(platform, '_') + 1 : "";
    return cbr_version_parse(cbr_replace(arena, rest, "_", "."), NULL);
}

cbr_version wheel_glibc(const wheel_file *wheel)
{
    cbr_version oldest = {0};
    CBR_FOR_EACH (const char, platform, wheel->platforms) {
        cbr_version glibc = glibc_of(wheel->zip.arena, platform);
        if (!glibc.count && (is_native(platform) || cbr_equal(platform, "any")))
            return glibc;
        if (is_native(platform) && (!oldest.count || cbr_version_compare(glibc, oldest) < 0))
            oldest = glibc;
    }
    return oldest;
}

static bool is_library(const char *name)
{
    return cbr_ends_with(name, ".so") || strstr(cbr_base_name(name), ".so.");
}

/* Unrelated wheels share stray files too, such as tests/__init__.py. So a source counts only in a
 * package that both are named for. */
bool wheels_are_rivals(const wheel_file *a, const wheel_file *b)
{
    if (cbr_equal(a->name, b->name))
        return true;
    cbr_arena scratch = {0};
    string_map files = {0};
    size_t stem = strcspn(a->name, "-");
    bool are_kin = stem == strcspn(b->name, "-") && strncmp(a->name, b->name, stem) == 0;
    bool clash = false;
    CBR_FOR_EACH (const member, file, a->zip.members)
        if (is_library(file->name) || (are_kin && strncmp(file->name, a->name, stem) == 0 &&
                                       !cbr_starts_with(file->name, "nvidia/")))
            map_put(&scratch, &files, file->name, file);
    for (size_t i = 0; files.count && !clash && i < b->zip.members.count; i++) {
        const member *file = b->zip.members.items[i];
        const member *other = map_get(&files, file->name);
        clash = other && other->crc != file->crc;
    }
    cbr_arena_free(&scratch);
    return clash;
}

typedef struct layout {
    wheel_file *wheel;
    const char *environment, *site;
    cbr_distinct written;
    const char *twice; /* a member whose place another has taken */
} layout;

/* Below NAME-VERSION.data, the next folder says where a file goes. NULL stands for headers. */
static const char *installed_path(const layout *to, const member *file)
{
    cbr_arena *arena = to->wheel->zip.arena;
    const char *const schemes[][2] = {{"purelib/", to->site},
                                      {"platlib/", to->site},
                                      {"scripts/", cbr_path(arena, to->environment, "bin")},
                                      {"data/", to->environment}};
    if (!cbr_ends_with(top_folder(arena, file), ".data"))
        return cbr_path(arena, to->site, file->name);
    const char *below = strchr(file->name, '/') + 1;
    for (size_t i = 0; i < CBR_COUNT(schemes); i++)
        if (cbr_starts_with(below, schemes[i][0]))
            return cbr_path(arena, schemes[i][1], below + strlen(schemes[i][0]));
    return NULL;
}

static const char *place_member(void *the_layout, const member *file, const char *start)
{
    layout *to = the_layout;
    bool matters = cbr_starts_with(start, "\177ELF") || is_library(file->name) ||
                   cbr_ends_with(file->name, ".py") ||
                   cbr_ends_with(file->name, ".dist-info/METADATA");
    const char *path = matters ? installed_path(to, file) : NULL;
    if (path && !cbr_distinct_add(to->wheel->zip.arena, &to->written, path))
        to->twice = file->name;
    return path;
}

/* An installer writes the RECORD anew, with the places that the files went to. */
static bool write_record(const layout *to)
{
    archive *zip = &to->wheel->zip;
    cbr_list files = {0};
    CBR_FOR_EACH (const char, path, to->written.list)
        if (cbr_path_within(path, to->site))
            cbr_list_add(zip->arena, &files, path + strlen(to->site) + 1);
    int error = write_package_record(zip->arena, to->site, to->wheel->dist_info, &files);
    if (error) {
        zip->status = CUBRIDGE_IO_ERROR;
        zip->problem =
            cbr_format(zip->arena, "could not be unpacked: %s", cbr_error_text(zip->arena, error));
    }
    return !error;
}

bool wheel_unpack(wheel_file *wheel, const char *environment, const char *site, cbr_list *written)
{
    cbr_arena *arena = wheel->zip.arena;
    layout to = {.wheel = wheel, .environment = environment, .site = site};
    /* An installer makes every script executable. */
    CBR_FOR_EACH (member, file, wheel->zip.members)
        file->is_executable |= strstr(file->name, ".data/scripts/") != NULL;
    if (!archive_unpack(&wheel->zip, place_member, &to))
        return false;
    if (to.twice)
        return is_malformed(wheel,
                            cbr_format(arena, "%s would replace another of its files", to.twice));
    *written = to.written.list;
    return write_record(&to);
}
