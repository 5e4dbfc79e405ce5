#include "probes/packages/requirements.h"

#include "loader/base/c_locale.h"
#include "loader/base/files.h"
#include "loader/base/text.h"
#include "probes/base/memory.h"

#include <ctype.h>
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
    /* A fix passes the name to pip, which would take anything else for an option or a path. */
    if (!isalnum_l((unsigned char)*wanted.name, cbr_c_locale()) || strpbrk(wanted.name, "/:"))
        return;
    if (!marker || marker_holds(arena, marker + 1, python, "", &extras)) {
        keep(arena, installed, wanted, NULL);
        return;
    }
    CBR_FOR_EACH (const char, extra, extras)
        if (marker_holds(arena, marker + 1, python, extra, NULL))
            keep(arena, installed, wanted, extra);
}

const cbr_list *package_requirements(cbr_arena *arena, package *installed)
{
    static const char field[] = "Requires-Dist:";
    if (installed->has_requirements || installed->conda)
        return &installed->requirements;
    installed->has_requirements = true;
    const char *path = cbr_path(arena, cbr_folder_of(arena, installed->record), "METADATA");
    /* The fields end at the first empty line, and the description follows. */
    for (const char *line = cbr_read_file(arena, path, MAX_METADATA_BYTES, NULL);
         line && strcspn(line, "\r\n") > 0;) {
        size_t length = strcspn(line, "\r\n");
        if (cbr_starts_with_in_any_case(line, field) && length < MAX_LINE_BYTES)
            add_line(arena, installed,
                     cbr_copy_part(arena, line + strlen(field), length - strlen(field)));
        line += length + (line[length] == '\r');
        line += *line == '\n';
    }
    return &installed->requirements;
}

const char *requirement_text(cbr_arena *arena, const requirement *wanted)
{
    const char *extras = cbr_join(arena, &wanted->extras, ",");
    return cbr_format(arena, "%s%s%s", wanted->name,
                      *extras ? cbr_format(arena, "[%s]", extras) : "", wanted->versions);
}
