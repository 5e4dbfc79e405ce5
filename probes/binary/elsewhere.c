#include "probes/binary/elsewhere.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "probes/binary/sketch.h"

/* The folders that a ".." passes through are not sketched, so it is taken by its text. No path
 * therefore leads out of the root. */
const char *elsewhere_path(const elsewhere *there, const char *path)
{
    cbr_list names = cbr_split(there->arena, path, "/");
    cbr_list kept = {0};
    CBR_FOR_EACH (const char, name, names) {
        if (cbr_equal(name, ".."))
            kept.count -= kept.count > 0;
        else if (!cbr_equal(name, "."))
            cbr_list_add(there->arena, &kept, name);
    }
    return cbr_path(there->arena, there->root, cbr_join(there->arena, &kept, "/"));
}

static const char *sketch_at(const elsewhere *there, const char *path)
{
    const char *below_root = path[0] == '/' ? elsewhere_path(there, path) : NULL;
    return below_root && cbr_exists(below_root) ? below_root : NULL;
}

/* A link on the shared filesystem may lead to each machine's own copy. */
const char *elsewhere_locate(const elsewhere *there, const char *path)
{
    if (!there || cbr_path_within(path, there->root) || !there->has_own(cbr_base_name(path)))
        return path;
    const char *sketched = sketch_at(there, path);
    if (sketched || !cbr_exists(path))
        return sketched ? sketched : path;
    const char *real_path = cbr_real_path(there->arena, path);
    bool stays = there->stays_here(there->context, path);
    if (!stays && !there->stays_here(there->context, real_path))
        return path;
    return stays ? NULL : sketch_at(there, real_path);
}

const char *elsewhere_sketch_unseen(const elsewhere *there, binaries *files, const char *name)
{
    const char *path = cbr_path(there->arena, there->root, name);
    if (sketch_write(there->arena, path, &(sketch){.soname = name}))
        binary_at(files, path)->presumed = "*";
    return path;
}

void elsewhere_replace_interpreter(const elsewhere *there, interpreter *ldso)
{
    interpreter here = *ldso;
    *ldso = *there->ldso;
    ldso->path = here.path;
    ldso->is_glibc = true;
    ldso->cache_path = here.cache_path;
    ldso->preload_path = "";
    ldso->default_folders = here.default_folders;
    ldso->subfolder_names = here.subfolder_names;
    ldso->lib = here.lib;
}
