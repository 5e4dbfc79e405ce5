#include "probes/packages/requirements.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "probes/base/memory.h"

#include <string.h>

/* A marker is evaluated once for each extra that it names, so its length is bounded. */
enum { MAX_METADATA_BYTES = 16 << 20, MAX_LINE_BYTES = 4096 };

/* A line is NAME [EXTRAS] (VERSIONS) ; MARKER, and all but the name is optional. A line that gives
 * a URL in place of versions allows any. */
static requirement parse(cbr_arena *arena, const char *line)
{
    const char *text = cbr_copy_part(arena, line, strcspn(line, ";@"));
    cbr_list pieces = cbr_split(arena, text, " \t()");
    text = cbr_join(arena, &pieces, "");
    size_t length = strcspn(text, "[<>=!~");
    requirement wanted = {.name = canonical_name(arena, cbr_copy_part(arena, text, length)),
                          .versions = text + length};
    if (text[length] == '[') {
        const char *extras = cbr_copy_part(arena, text + length, strcspn(text + length, "]"));
        wanted.extras = cbr_split(arena, canonical_name(arena, extras), "[,");
        wanted.versions += strlen(extras) + (wanted.versions[strlen(extras)] == ']');
    }
    return wanted;
}

static void keep(cbr_arena *arena, package *installed, requirement wanted, const char *extra)
{
    requirement *kept = NEW(arena, requirement);
    *kept = wanted;
    kept->by = installed;
    kept->extra = extra;
    cbr_list_add(arena, &installed->requirements, kept);
}

static void add_line(cbr_arena *arena, package *installed, const char *line)
{
    const char *python = python_version_of(arena, installed->base);
    const char *marker = strchr(line, ';');
    requirement wanted = parse(arena, line);
    cbr_list extras = {0};
    if (!marker || marker_holds(arena, marker + 1, python, "", &extras)) {
        keep(arena, installed, wanted, NULL);
        return;
    }
    CBR_FOR_EACH (const char, extra, extras)
        if (marker_holds(arena, marker + 1, python, extra, NULL))
            keep(arena, installed, wanted, extra);
}

/* A field goes on in the lines after it that begin with a blank. */
static const char *end_of_field(const char *line)
{
    do {
        line += strcspn(line, "\r\n");
        line += *line == '\r';
        line += *line == '\n';
    } while (*line == ' ' || *line == '\t');
    return line;
}

/* The fields end at the first empty line, and the description follows. */
cbr_list metadata_values(cbr_arena *arena, const char *text, const char *name)
{
    cbr_list values = {0};
    for (const char *line = text; line && strcspn(line, "\r\n") > 0; line = end_of_field(line)) {
        if (!cbr_starts_with_in_any_case(line, name) || line[strlen(name)] != ':')
            continue;
        const char *start = line + strlen(name) + 1;
        cbr_list words = cbr_split(
            arena, cbr_copy_part(arena, start, (size_t)(end_of_field(line) - start)), " \t\r\n");
        cbr_list_add(arena, &values, cbr_join(arena, &words, " "));
    }
    return values;
}

/* A fix passes the name to pip, which would take anything else for an option or a path. */
static bool is_readable(cbr_arena *arena, const char *line)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789-";
    const char *name = strlen(line) < MAX_LINE_BYTES ? parse(arena, line).name : "";
    return *name && *name != '-' && !name[strspn(name, letters)];
}

const char *metadata_flaw(cbr_arena *arena, const char *text)
{
    if (!metadata_values(arena, text, "Name").count)
        return "has no field Name before its first empty line";
    cbr_list lines = metadata_values(arena, text, "Requires-Dist");
    CBR_FOR_EACH (const char, line, lines)
        if (!is_readable(arena, line))
            return cbr_format(arena, "has a requirement that cannot be read: %.80s", line);
    return NULL;
}

const cbr_list *package_requirements(cbr_arena *arena, package *installed)
{
    if (installed->has_requirements || installed->conda)
        return &installed->requirements;
    installed->has_requirements = true;
    const char *path = cbr_path(arena, cbr_folder_of(arena, installed->record), "METADATA");
    cbr_list lines = metadata_values(arena, cbr_read_file(arena, path, MAX_METADATA_BYTES, NULL),
                                     "Requires-Dist");
    CBR_FOR_EACH (const char, line, lines)
        if (is_readable(arena, line))
            add_line(arena, installed, line);
    return &installed->requirements;
}

const char *requirement_text(cbr_arena *arena, const requirement *wanted)
{
    const char *extras = cbr_join(arena, &wanted->extras, ",");
    return cbr_format(arena, "%s%s%s", wanted->name,
                      *extras ? cbr_format(arena, "[%s]", extras) : "", wanted->versions);
}
