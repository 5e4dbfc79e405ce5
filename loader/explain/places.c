#include "loader/explain/places.h"

#include "loader/base/files.h"
#include "loader/base/mounts.h"
#include "loader/base/text.h"

#include <string.h>

cbr_list cbr_links_record(cbr_arena *arena, const char *folder)
{
    return cbr_split(arena,
                     cbr_read_file(arena, cbr_path(arena, folder, CBR_LINKS_RECORD), 1 << 16, NULL),
                     "\n");
}

static const char *fix_own_link(cbr_arena *arena, const char *path)
{
    const char *folder = cbr_folder_of(arena, path);
    cbr_list lines = cbr_links_record(arena, folder);
    if (!cbr_list_has(&lines, cbr_base_name(path)))
        return strstr(folder, "/cubridge/links/")
                   ? "cuprobe made this link; in a new shell, run cuprobe env again"
                   : NULL;
    const char *fix =
        cbr_format(arena, "cuprobe made this link; write its folder again:\ncuprobe env --dir %s",
                   cbr_shell_word(arena, folder));
    CBR_FOR_EACH (const char, line, lines)
        if (line[0] == '/' || cbr_equal(line, "--shim"))
            fix = cbr_format(arena, "%s %s", fix, cbr_shell_word(arena, line));
    return fix;
}

const char *cbr_fix_place(cbr_arena *arena, cubridge_status flaw, const char *path)
{
    if (flaw == CUBRIDGE_PERMISSION_DENIED && cbr_is_noexec(path))
        return cbr_format(arena,
                          "move the install to another filesystem, or have an administrator run:\n"
                          "sudo mount -o remount,exec %s",
                          cbr_shell_word(arena, cbr_noexec_mount(arena, path)));
    return flaw == CUBRIDGE_DAMAGED_FILE && !cbr_exists(path) ? fix_own_link(arena, path) : NULL;
}
