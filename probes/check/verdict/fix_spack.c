/* Spack links by RPATH into folders named NAME-VERSION-HASH, which go when it rebuilds a package.
 */
#include "probes/check/verdict/cause.h"

#include <string.h>

enum { HASH_LENGTH = 32, SHORT_HASH_LENGTH = 7 };

typedef struct spack_prefix {
    const char *path; /* NULL if there is none */
    const char *name, *version, *hash;
} spack_prefix;

static spack_prefix prefix_around(cbr_arena *arena, const char *path)
{
    for (; path[0] == '/' && path[1]; path = cbr_folder_of(arena, path)) {
        const char *folder = cbr_base_name(path);
        const char *hash = strrchr(folder, '-');
        const char *version = hash ? memrchr(folder, '-', (size_t)(hash - folder)) : NULL;
        if (version && strlen(hash + 1) == HASH_LENGTH &&
            strspn(hash + 1, "abcdefghijklmnopqrstuvwxyz234567") == HASH_LENGTH)
            return (spack_prefix){
                .path = path,
                .name = cbr_copy_part(arena, folder, (size_t)(version - folder)),
                .version = cbr_copy_part(arena, version + 1, (size_t)(hash - version - 1)),
                .hash = hash + 1};
    }
    return (spack_prefix){0};
}

/* The toolkit is one package. Others are named much as their libraries are. */
static bool would_hold(cbr_arena *arena, const char *name, const char *soname)
{
    const char *stem = soname + (cbr_starts_with(soname, "lib") ? strlen("lib") : 0);
    cbr_library_id library = owner_of(soname);
    if (cbr_equal(name, "cuda"))
        return is_nvidia_library(soname) && library != CBR_CUDNN && library != CBR_NCCL;
    stem = cbr_copy_part(arena, stem, strcspn(stem, "._-"));
    return strlen(stem) >= strlen("mpi") && cbr_find_in_any_case(name, stem);
}

static spack_prefix stale_prefix_for(const subject *item, const char *soname)
{
    cbr_arena *arena = item->exam->arena;
    cbr_list run_paths = run_paths_of(item);
    CBR_FOR_EACH (const char, folder, run_paths) {
        spack_prefix prefix = prefix_around(arena, folder);
        if (prefix.path && !cbr_exists(prefix.path) && would_hold(arena, prefix.name, soname))
            return prefix;
    }
    return (spack_prefix){0};
}

const char *remark_on_spack(const cause *shared)
{
    cbr_arena *arena = shared->first->exam->arena;
    cbr_list lines = {0};
    CBR_FOR_EACH (const char, soname, shared->names.list) {
        spack_prefix stale = stale_prefix_for(shared->first, soname);
        if (stale.path)
            cbr_list_add_once(
                arena, &lines,
                cbr_format(arena, "note   its RPATH names Spack's %s, which is gone", stale.path));
    }
    return cbr_further_lines(arena, &lines);
}

/* Since release 1.0, Spack's tree has no level for the compiler. */
static cbr_list installed_prefixes(cbr_arena *arena, spack_prefix stale)
{
    static const char *const layouts[] = {"opt/spack/*/*-*-*", "opt/spack/*/*/*-*-*"};
    cbr_list prefixes =
        stale.path ? cbr_expand(arena, cbr_folder_of(arena, stale.path), "*-*-*") : (cbr_list){0};
    for (size_t i = 0; i < CBR_COUNT(layouts) && cbr_getenv("SPACK_ROOT"); i++) {
        cbr_list paths = cbr_expand(arena, cbr_getenv("SPACK_ROOT"), layouts[i]);
        bool has_prefixes = false;
        CBR_FOR_EACH (const char, path, paths) {
            has_prefixes |= prefix_around(arena, path).path != NULL;
            cbr_list_add(arena, &prefixes, path);
        }
        if (has_prefixes)
            break;
    }
    return prefixes;
}

/* The folder of a copy that Spack has installed, or NULL. A soname that several majors share is
 * only taken from the release that the subject was built with. */
static const char *installed_copy(cbr_arena *arena, const char *soname, spack_prefix stale)
{
    static const char *const folders[] = {"lib64", "lib"};
    bool ambiguous = cbr_count_members(cbr_majors_of_name(cbr_parse_library_name(soname))) > 1;
    const char *found = NULL;
    cbr_list prefixes = installed_prefixes(arena, stale);
    CBR_FOR_EACH (const char, path, prefixes) {
        spack_prefix prefix = prefix_around(arena, path);
        bool same = prefix.path && stale.path && cbr_equal(prefix.version, stale.version);
        for (size_t i = 0; prefix.path && i < CBR_COUNT(folders); i++) {
            const char *folder = cbr_path(arena, path, folders[i]);
            if (would_hold(arena, prefix.name, soname) && (same || !(found || ambiguous)) &&
                cbr_exists(cbr_path(arena, folder, soname)))
                found = folder;
        }
    }
    return found;
}

/* `spack load` leaves LD_LIBRARY_PATH alone, so it is not enough by itself. */
const char *spack_fix(const cause *shared)
{
    cbr_arena *arena = shared->first->exam->arena;
    cbr_list lines = {0};
    cbr_list exports = {0};
    bool was_linked = false;
    CBR_FOR_EACH (const char, soname, shared->names.list) {
        spack_prefix stale = stale_prefix_for(shared->first, soname);
        const char *folder = installed_copy(arena, soname, stale);
        was_linked |= stale.path != NULL;
        if (folder) {
            cbr_list_add_once(arena, &lines,
                              cbr_format(arena, "spack load /%.*s", SHORT_HASH_LENGTH,
                                         prefix_around(arena, folder).hash));
            cbr_list_add_once(arena, &exports, cbr_fix_library_path(arena, folder));
        } else if (stale.path) {
            const char *spec = cbr_format(arena, "%s@%s", stale.name, stale.version);
            cbr_list_add_once(arena, &lines,
                              cbr_format(arena, "spack install %s", cbr_shell_word(arena, spec)));
            cbr_list_add_once(arena, &exports, "then check again, for its new folder");
        } else {
            return NULL;
        }
    }
    return cbr_format(
        arena, "%s%s%s", cbr_join(arena, &lines, "\n"), cbr_further_lines(arena, &exports),
        was_linked ? "\nor have Spack build the program again, which renews its RPATH" : "");
}
