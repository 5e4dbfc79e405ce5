#include "loader/inspect/selection_file.h"

#include "loader/base/files.h"
#include "loader/base/keyed_file.h"
#include "loader/base/text.h"
#include "loader/report/report.h"

#include <string.h>

static const char header_key[] = "cubridge-selection";
static const char format_version[] = "1";

const char *cbr_selection_fix(cbr_arena *arena, const char *file)
{
    return cbr_format(arena,
                      "save the selection again, with every library that you need:\n"
                      "env -u CUBRIDGE_SELECTION cuprobe find LIBRARY... --save %s",
                      cbr_shell_word(arena, file));
}

static bool read_line(const cbr_keyed_line *line, cbr_saved_selection *saved)
{
    if (cbr_equal(line->key, "major"))
        return cbr_parse_count(line->value, 99, &saved->cuda_major) &&
               cbr_major_numbered(saved->cuda_major);
    cbr_library_id library = cbr_library_named(line->key);
    if (library == CBR_NO_LIBRARY)
        return false;
    const char *rest = NULL;
    saved->versions[library] = cbr_version_parse(line->value, &rest);
    saved->paths[library] = rest + strspn(rest, " \t");
    return saved->paths[library][0] == '/';
}

cubridge_status cbr_selection_read(cbr_arena *arena, cbr_pin file, cbr_saved_selection *saved,
                                   cubridge_report *report)
{
    const char *fix = cbr_selection_fix(arena, file.value);
    cbr_list lines = {0};
    int error = cbr_keyed_file_read(arena, file.value, &lines);
    if (error)
        return cbr_fail(report, CUBRIDGE_INVALID_SETTING, fix, "%s: %s cannot be read: %s",
                        file.origin, file.value, cbr_error_text(arena, error));
    const cbr_keyed_line *header = lines.count ? lines.items[0] : NULL;
    if (!header || !cbr_equal(header->key, header_key) || !cbr_equal(header->value, format_version))
        return cbr_fail(report, CUBRIDGE_INVALID_SETTING, fix,
                        "%s: %s does not begin with \"%s %s\"", file.origin, file.value, header_key,
                        format_version);
    CBR_FOR_EACH (const cbr_keyed_line, line, lines)
        if (line != header && !read_line(line, saved))
            return cbr_fail(report, CUBRIDGE_INVALID_SETTING, fix,
                            "%s, line %d: \"%s %s\" is neither a major nor a library with its path",
                            file.value, line->number, line->key, line->value);
    return CUBRIDGE_OK;
}

cubridge_status cbr_selection_write(cbr_arena *arena, const char *file,
                                    const cbr_saved_selection *saved, cubridge_report *report)
{
    const char *text = cbr_format(arena, "%s %s\n", header_key, format_version);
    if (saved->cuda_major)
        text = cbr_format(arena, "%smajor %d\n", text, saved->cuda_major);
    for (size_t id = CBR_LIBRARY_COUNT; id-- > 0;) {
        const char *path = saved->paths[id];
        if (path && strpbrk(path, "\r\n"))
            return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT, "rename the folder",
                            "a path with a line break cannot be saved: %s",
                            cbr_printable(arena, path, false));
        if (path)
            text = cbr_format(arena, "%s%-9s %-8s %s\n", text, cbr_libraries[id].name,
                              cbr_version_text(arena, saved->versions[id]), path);
    }
    if (arena->failed)
        return cbr_fail_memory(report);
    int error = cbr_replace_file(arena, file, text);
    if (error)
        return cbr_fail(report, CUBRIDGE_IO_ERROR, "name a regular file in a writable folder",
                        "%s cannot be written: %s", file, cbr_error_text(arena, error));
    return CUBRIDGE_OK;
}
