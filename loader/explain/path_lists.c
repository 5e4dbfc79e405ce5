/* The commands that put paths on one of ld.so's lists. A folder whose name ld.so would misread gets
 * a link with a plain name, through which its libraries still find their neighbours. */
#include "loader/explain/fixes.h"

#include "loader/base/files.h"
#include "loader/base/map.h"
#include "loader/base/text.h"

#include <inttypes.h>
#include <string.h>

#define OWN_LINKS "~/" CBR_OWN_WHEELS "/links"

typedef struct path_list {
    const char *variable, *separators;
    bool holds_files;
} path_list;

static bool suits(const path_list *list, const char *path)
{
    const char *home = cbr_getenv("HOME");
    return cbr_suits_ld_so(path, list->separators) &&
           (path[0] != '~' || !home || cbr_suits_ld_so(home, list->separators));
}

/* The shell is left to expand a leading ~. */
static const char *word_for(cbr_arena *arena, const char *path)
{
    return cbr_starts_with(path, "~/") ? cbr_format(arena, "~/%s", cbr_shell_word(arena, path + 2))
                                       : cbr_shell_word(arena, path);
}

const char *cbr_plain_name_for(cbr_arena *arena, const char *folder)
{
    return cbr_format(arena, "%016" PRIx64, cbr_hash_bytes(CBR_HASH_START, folder, strlen(folder)));
}

/* Adds the commands that link to a path, and returns the shell's word for the link. */
static const char *link_to(cbr_arena *arena, const path_list *list, const char *path,
                           cbr_list *commands)
{
    bool at_home = cbr_getenv("HOME") && suits(list, OWN_LINKS);
    cbr_list_add_once(arena, commands,
                      at_home ? "mkdir -p " OWN_LINKS
                              : "links=\"$(mktemp -d /tmp/cubridge-XXXXXX)\"");
    bool by_folder = list->holds_files && suits(list, cbr_base_name(path));
    const char *target = by_folder ? cbr_folder_of(arena, path) : path;
    const char *link = cbr_format(arena, "%s/%s", at_home ? OWN_LINKS : "\"$links\"",
                                  cbr_plain_name_for(arena, target));
    cbr_list_add_once(arena, commands,
                      cbr_format(arena, "ln -sfn %s %s", word_for(arena, target), link));
    return by_folder ? cbr_path(arena, link, cbr_shell_word(arena, cbr_base_name(path))) : link;
}

static const char *prepend(cbr_arena *arena, const path_list *list, const cbr_list *paths)
{
    cbr_list commands = {0};
    cbr_list words = {0};
    CBR_FOR_EACH (const char, path, *paths)
        cbr_list_add(arena, &words,
                     suits(list, path) ? word_for(arena, path)
                                       : link_to(arena, list, path, &commands));
    cbr_list_add(arena, &commands,
                 cbr_format(arena, "export %s=%s${%s:+:$%s}", list->variable,
                            cbr_join(arena, &words, ":"), list->variable, list->variable));
    return cbr_join(arena, &commands, "\n");
}

const char *cbr_fix_library_paths(cbr_arena *arena, const cbr_list *folders)
{
    return prepend(arena, &(path_list){"LD_LIBRARY_PATH", CBR_LIBRARY_PATH_SEPARATORS}, folders);
}

const char *cbr_fix_library_path(cbr_arena *arena, const char *folder)
{
    cbr_list folders = {0};
    cbr_list_add(arena, &folders, folder);
    return cbr_fix_library_paths(arena, &folders);
}

const char *cbr_fix_preloads(cbr_arena *arena, const cbr_list *files)
{
    return prepend(arena, &(path_list){"LD_PRELOAD", CBR_PRELOAD_SEPARATORS, .holds_files = true},
                   files);
}
