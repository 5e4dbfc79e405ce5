/* The list of folders that a search fills, each with the rule that named it. */
#ifndef LOADER_SEARCH_FOLDERS_H
#define LOADER_SEARCH_FOLDERS_H

#include "loader/base/map.h"
#include "loader/catalog/catalog.h"
#include "loader/search/settings.h"

typedef enum cbr_tier { CBR_PINNED, CBR_LOADED, CBR_ENVIRONMENT, CBR_SYSTEM } cbr_tier;

#define CBR_BY_COMPAT_FOLDER "cuda-compat"

typedef struct cbr_folder {
    const char *path;
    const char *found_by;
    cbr_tier tier;
    const char *install; /* folders of one toolkit, SDK or Python environment share this */
    bool on_ld_path;     /* ld.so looks here too */

    const cbr_list *packages; /* names of the *.dist-info entries, or NULL */
    bool listed;
    int list_error;
    cbr_list names; /* those that could be NVIDIA's libraries */
} cbr_folder;

typedef struct cbr_search {
    cbr_arena *arena;
    const cbr_machine *machine;
    const cbr_settings *settings;
    cubridge_report *report; /* for the settings that lead nowhere */
    cbr_set libraries;       /* those whose own places are searched too */
    cbr_list folders;
    cbr_map by_path;
    cbr_distinct python_folders; /* site-packages folders already seen */
} cbr_search;

/* Where a folder comes from. */
typedef struct cbr_rule {
    const char *found_by;
    cbr_tier tier;
    bool on_ld_path;
} cbr_rule;

/* Returns NULL if the folder is relative, or has been added before. */
cbr_folder *cbr_search_add(cbr_search *search, cbr_rule rule, const char *install,
                           const char *path);

/* The patterns of the catalog's places below one kind of root, for the libraries that are sought.
 */
cbr_list cbr_search_patterns(const cbr_search *search, cbr_root root);

/* Adds those places below `path`. */
void cbr_search_places(cbr_search *search, cbr_rule rule, cbr_root root, const char *path);

/* The program and the shared objects of the process that the search is for. */
const char *cbr_search_program(const cbr_search *search);
cbr_list cbr_search_objects(const cbr_search *search);

/* cbr_expand(), on the machine that the search is for. */
cbr_list cbr_search_expand(const cbr_search *search, const char *root, const char *pattern);

/* The prefix, such as /usr for /usr/bin/nvcc, of the first `command` on PATH; or NULL. */
const char *cbr_prefix_of_command(cbr_arena *arena, const char *command);

/* The names in a folder that could be NVIDIA's libraries. It is listed on the first call. */
const cbr_list *cbr_folder_names(cbr_arena *arena, cbr_folder *folder);

#endif
