/* The folders of which each machine has its own, and which a profile therefore lists whole. */
#include "probes/profile/profile.h"

#include "loader/base/c_locale.h"

#include <fnmatch.h>
#include <fts.h>
#include <string.h>

static const char *const tops[] = {
    "lib",           "lib64",           "usr/lib",         "usr/lib64",
    "usr/local/lib", "usr/local/lib64", "usr/local/cuda*", "usr/local/nvidia",
    "opt/cuda*",     "opt/nvidia"};

/* These are large, and either hold no libraries or are checked where the subject lies. */
static bool is_left_out(const char *name)
{
    static const char *const names[] = {"site-packages", "dist-packages", "node_modules",
                                        "modules",       "firmware",      "include"};
    for (size_t i = 0; i < CBR_COUNT(names); i++)
        if (cbr_equal(name, names[i]))
            return true;
    return false;
}

bool is_in_system_folder(const exam *state, const char *path)
{
    const char *root = state->survey.machine->root;
    const char *below_root = path + (cbr_path_within(path, root) ? strlen(root) : 0);
    bool within = false;
    for (size_t i = 0; i < CBR_COUNT(tops) && *below_root; i++)
        within |=
            CBR_IN_C_LOCALE(fnmatch(tops[i], below_root + 1, FNM_PATHNAME | FNM_LEADING_DIR)) == 0;
    cbr_list names = cbr_split(state->arena, within ? below_root : NULL, "/");
    CBR_FOR_EACH (const char, name, names)
        within &= !is_left_out(name);
    return within;
}

static void add_entry(cbr_arena *arena, const FTSENT *entry, cbr_list *libraries, cbr_list *links)
{
    if (looks_like_library(entry->fts_name) && !cbr_is_folder(entry->fts_path)) {
        cbr_list_add(arena, libraries, cbr_copy(arena, entry->fts_path));
    } else if (entry->fts_info == FTS_SL && cbr_is_folder(entry->fts_path)) {
        folder_link *link = NEW(arena, folder_link);
        link->path = cbr_copy(arena, entry->fts_path);
        link->target = cbr_real_path(arena, link->path);
        cbr_list_add(arena, links, link);
    }
}

/* With one order, the profiles of like nodes are alike. */
static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void walk(cbr_arena *arena, const char *top, cbr_list *libraries, cbr_list *links)
{
    FTS *tree = fts_open((char *[]){(char *)top, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D && is_left_out(entry->fts_name))
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
            add_entry(arena, entry, libraries, links);
    }
    if (tree)
        fts_close(tree);
}

cbr_list list_system_folders(const exam *state, cbr_list *links)
{
    cbr_arena *arena = state->arena;
    cbr_list libraries = {0};
    for (size_t i = 0; i < CBR_COUNT(tops); i++) {
        cbr_list found =
            cbr_expand(arena, cbr_system_path(arena, state->survey.machine, "/"), tops[i]);
        CBR_FOR_EACH (const char, top, found)
            walk(arena, top, &libraries, links);
    }
    return libraries;
}
