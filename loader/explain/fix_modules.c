/* The `module` commands that supply libraries on a cluster. */
#include "loader/explain/fixes.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/search/modulefiles.h"

#include <string.h>

/* Parts of the names under which a site might offer a library. */
static void add_words(cbr_arena *arena, cbr_list *words, const char *soname)
{
    const char *stem = soname + (cbr_starts_with(soname, "lib") ? strlen("lib") : 0);
    stem = cbr_copy_part(arena, stem, strcspn(stem, "._-"));
    cbr_library_id library = cbr_parse_any_library_name(soname).library;
    if (strlen(stem) >= strlen("mpi"))
        cbr_list_add_once(arena, words, stem);
    if (library < CBR_DRIVER && cbr_libraries[library].apart)
        cbr_list_add_once(arena, words, cbr_libraries[library].wheel);
    if (cbr_starts_with(stem, "cu") || stem[0] == 'n') {
        cbr_list_add_once(arena, words, "cuda");
        cbr_list_add_once(arena, words, "nvhpc");
    }
    if (cbr_equal(stem, "gomp") || cbr_equal(stem, "gfortran") || cbr_equal(stem, "quadmath"))
        cbr_list_add_once(arena, words, "gcc");
}

/* Some sonames serve several majors. The runtime beside the file then tells which, or else a name
 * such as cuDNN/9.1.0.70-CUDA-12.4.0. Returns 0 if neither does. */
static int major_of(cbr_arena *arena, const cbr_modulefile *module, const char *folder)
{
    for (const cbr_major *major = cbr_majors; major->number; major++) {
        const char *cudart = cbr_edition_soname(arena, cbr_edition_of(CBR_CUDART, major->number));
        if (cbr_exists(cbr_path(arena, folder, cudart)))
            return major->number;
    }
    const char *word = cbr_find_in_any_case(module->name, "cuda");
    word = word ? word + strlen("cuda") : "";
    return cbr_version_parse(word + strspn(word, "-_/"), NULL).part[0];
}

static bool suits(cbr_arena *arena, const cbr_order *order, const cbr_modulefile *module,
                  const char *path)
{
    cbr_library_name name = cbr_parse_any_library_name(cbr_base_name(path));
    const char *real = cbr_base_name(cbr_real_path(arena, path));
    cbr_version version = cbr_version_parse(cbr_parse_any_library_name(real).suffix, NULL);
    CBR_FOR_EACH (const cbr_edition, edition, order->editions) {
        if (edition->library != name.library)
            continue;
        int major = cbr_only_member(cbr_majors_of_name(name))
                        ? 0
                        : major_of(arena, module, cbr_folder_of(arena, path));
        if (cbr_libraries[name.library].numbering != CBR_NUMBERED_BY_MAJOR)
            version = cbr_version_of_name(name);
        return (!major || major == edition->cuda_major) &&
               cbr_window_holds(cbr_order_versions(order, edition), version);
    }
    return true;
}

/* The sonames that have no copy that suits in any of these folders. */
static cbr_list left_over(cbr_arena *arena, const cbr_order *order, const cbr_modulefile *module,
                          const cbr_list *folders, const cbr_list *sonames)
{
    cbr_list rest = {0};
    CBR_FOR_EACH (const char, soname, *sonames) {
        bool found = false;
        CBR_FOR_EACH (const char, folder, *folders) {
            const char *path = cbr_path(arena, folder, soname);
            found |=
                !strstr(folder, "/stubs") && cbr_exists(path) && suits(arena, order, module, path);
        }
        if (!found)
            cbr_list_add(arena, &rest, soname);
    }
    return rest;
}

/* Takes the module that supplies the most of `sonames`, and leaves the rest there. The HPC SDK has
 * compilers too, so among equals it comes last. */
static const cbr_modulefile *take_best(cbr_arena *arena, const cbr_order *order,
                                       const cbr_list *modules, bool by_path, cbr_list *sonames)
{
    const cbr_modulefile *best = NULL;
    cbr_list least = *sonames;
    CBR_FOR_EACH (const cbr_modulefile, module, *modules) {
        cbr_list rest =
            left_over(arena, order, module,
                      by_path ? &module->library_path : &module->toolkit_folders, sonames);
        bool leaner = best && cbr_find_in_any_case(best->name, "nvhpc") &&
                      !cbr_find_in_any_case(module->name, "nvhpc");
        if (rest.count < least.count || (rest.count == least.count && leaner)) {
            best = module;
            least = rest;
        }
    }
    *sonames = least;
    return best;
}

static bool is_of_library_apart(const cbr_modulefile *module)
{
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        if (cbr_libraries[id].apart && cbr_find_in_any_case(module->name, cbr_libraries[id].wheel))
            return true;
    return false;
}

const char *cbr_fix_modules(cbr_arena *arena, const cbr_order *order, const cbr_list *sonames,
                            bool *on_path)
{
    cbr_list words = {0};
    CBR_FOR_EACH (const char, soname, *sonames)
        add_words(arena, &words, soname);
    cbr_list modules = cbr_modulefiles_named(arena, &words);
    cbr_list lines = {0};
    cbr_list later = {0};
    *on_path = true;
    for (cbr_list rest = *sonames; rest.count;) {
        const cbr_modulefile *module = take_best(arena, order, &modules, true, &rest);
        *on_path &= module != NULL;
        module = module ? module : take_best(arena, order, &modules, false, &rest);
        if (!module)
            return NULL;
        const char *name = cbr_shell_word(arena, module->name);
        const char *rival = cbr_loaded_rival(arena, module->name);
        /* The module of a library that comes apart from the toolkit may insist on the toolkit's. */
        bool apart = is_of_library_apart(module);
        cbr_list_add(
            arena, apart ? &later : &lines,
            rival ? cbr_format(arena, "module swap %s %s", cbr_shell_word(arena, rival), name)
                  : cbr_format(arena, "module load %s", name));
    }
    CBR_FOR_EACH (const char, line, later)
        cbr_list_add(arena, &lines, line);
    return lines.count ? cbr_join(arena, &lines, "\n") : NULL;
}
