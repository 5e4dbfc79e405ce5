#include "probes/binary/elsewhere.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "probes/binary/sketch.h"

static const char all_but_cuda[] = "!(cu[A-Z]*|nccl*|nvml*)";

/* A path as that machine would resolve its folders. It has no "..", and so cannot leave the root.
 */
static const char *resolve(const elsewhere *there, const char *path, bool *through_link)
{
    cbr_list names = cbr_split(there->arena, path, "/");
    const char *resolved = "/";
    CBR_FOR_EACH (const char, name, names) {
        if (cbr_equal(name, ".."))
            resolved = cbr_folder_of(there->arena, resolved);
        else if (!cbr_equal(name, "."))
            resolved = cbr_path(there->arena, resolved, name);
        const char *target = map_get(&there->links, resolved);
        resolved = target ? target : resolved;
        *through_link |= target != NULL;
    }
    return resolved;
}

const char *elsewhere_path(const elsewhere *there, const char *path)
{
    return cbr_format(there->arena, "%s%s", there->root, resolve(there, path, &(bool){false}));
}

static const char *sketch_at(const elsewhere *there, const char *path)
{
    const char *below_root = elsewhere_path(there, path);
    return cbr_exists(below_root) ? below_root : NULL;
}

static const char *borrowed_copy(const elsewhere *there, const char *path, const char *resolved)
{
    if (!map_get(&there->others, resolved))
        return NULL;
    return cbr_exists(path) ? path : elsewhere_sketch_unseen(there, cbr_base_name(path));
}

const char *elsewhere_locate(const elsewhere *there, const char *path)
{
    if (!there || path[0] != '/' || cbr_path_within(path, there->root))
        return path;
    bool own = there->has_own(cbr_base_name(path));
    const char *sketched = own ? sketch_at(there, path) : NULL;
    if (sketched || !(own || there->ldso))
        return sketched ? sketched : path;
    bool through_link = false;
    const char *resolved = resolve(there, path, &through_link);
    if (there->stays_here(there->context, path) && there->stays_here(there->context, resolved))
        return own ? NULL : borrowed_copy(there, path, resolved);
    if (through_link && !cbr_exists(path))
        return resolved;
    /* A link on the shared filesystem may lead to each machine's own copy. */
    const char *real_path = own ? cbr_real_path(there->arena, path) : path;
    bool leads_here = !cbr_equal(real_path, path) && there->stays_here(there->context, real_path);
    return leads_here ? sketch_at(there, real_path) : path;
}

const char *elsewhere_sketch_unseen(const elsewhere *there, const char *name)
{
    const char *path = cbr_path(there->arena, there->root, name);
    if (sketch_write(there->arena, path, &(sketch){.soname = name}))
        binary_at(there->files, path)->presumed = all_but_cuda;
    return path;
}

bool elsewhere_is_unseen(const binary *file)
{
    return file->presumed == all_but_cuda;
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
