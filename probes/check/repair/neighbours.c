/* A link cuts a library off from its $ORIGIN. So that it loses nothing by that, whatever it could
 * reach from its real place and may ask for is linked too, and so on for those.
 *
 * The files decide what that is: the names in the library, and the files that came with it. The
 * rest of its folder stays behind, since the links go before the library path of every program. */
#include "probes/check/repair/repair.h"

#include <string.h>

typedef struct neighbourhood {
    subject *item;
    repair *plan;
    loaded in_place, linked; /* one library, where it really lies and in the planned folder */
    ldso_process process;    /* the user's environment, without the links */
} neighbourhood;

static const char *stem_of(cbr_arena *arena, const char *name)
{
    const char *suffix = strstr(name, ".so");
    return suffix ? cbr_copy_part(arena, name, (size_t)(suffix - name)) : name;
}

/* libnvshmem_host.so.3 and nvshmem_bootstrap_uid.so.3 are both of the family "nvshmem". */
static const char *family_of(cbr_arena *arena, const char *name)
{
    name += cbr_starts_with(name, "lib") ? strlen("lib") : 0;
    return cbr_copy_part(arena, name, strcspn(name, "._-"));
}

static const char *name_of_file(const binary *file)
{
    return file->elf.soname ? file->elf.soname : cbr_base_name(file->real_path);
}

static int major_in(const char *name)
{
    const char *suffix = strstr(name, ".so.");
    return suffix ? cbr_version_parse(suffix + strlen(".so."), NULL).part[0] : -1;
}

/* Two majors may share a folder, and the other's parts may be in use elsewhere. A part's number
 * alone does not tell: NVSHMEM 3's transports end in 7. */
static bool is_of_other_major(cbr_arena *arena, const binary *library, const binary *part)
{
    const char *own = name_of_file(library);
    int major = major_in(name_of_file(part));
    return major != major_in(own) &&
           cbr_exists(cbr_format(arena, "%s/lib%s.so.%d", cbr_folder_of(arena, part->real_path),
                                 family_of(arena, own), major));
}

/* Names such as libnvinfer_builder_resource_sm90.so.10.13.0 are put together at run time. */
static bool is_part(exam *state, const binary *library, const char *name)
{
    cbr_arena *arena = state->arena;
    const char *own = name_of_file(library);
    return cbr_equal(family_of(arena, own), family_of(arena, name)) &&
           !cbr_equal(stem_of(arena, own), stem_of(arena, name)) &&
           is_nvidia_file(state, library->real_path);
}

/* A whole soname means that major alone. Any other name may be completed at run time. */
static bool is_named(exam *state, binary *library, const char *name)
{
    size_t stem = strlen(stem_of(state->arena, name)) + strlen(".so");
    if (cbr_list_has(&library->elf.needed, name))
        return true;
    CBR_FOR_EACH (const char, mention, binary_names(library)->all) {
        bool is_whole = strchr("0123456789", mention[strlen(mention) - 1]);
        if (is_whole ? cbr_equal(mention, name) : strncmp(mention, name, stem) == 0)
            return true;
    }
    return false;
}

static bool has_its_own(const subject *item, const char *name)
{
    const loaded *object = map_get(&item->now.process.by_name, name);
    return object && !(object->loader && is_part(item->exam, object->loader->file, name));
}

/* A subject keeps what it has now, unless that is a part which its library had found elsewhere. */
static bool would_displace(exam *state, const char *name, const binary *file)
{
    const cbr_list *users = subjects_that(state, NULL, has_its_own, name);
    CBR_FOR_EACH (const subject, item, *users) {
        const loaded *object = map_get(&item->now.process.by_name, name);
        if (object->file != file && !item->set_aside)
            return true;
    }
    return false;
}

static void add_neighbour(neighbourhood *around, const char *name, const char *path)
{
    exam *state = around->item->exam;
    binary *file = binary_at(&state->ldso.files, path);
    if (!map_get(&around->plan->links, name) && file->status == CUBRIDGE_OK &&
        !binary_is_program(file) && !is_stub(state, file) && !would_displace(state, name, file)) {
        map_put(state->arena, &around->plan->links, name, path);
        cbr_list_add_once(state->arena, &around->plan->neighbours, name);
    }
}

static binary *found_from(neighbourhood *around, loaded *library, const char *name)
{
    ldso_fault where;
    return ldso_search(&around->process, library, name, &where);
}

/* One of NVIDIA's is linked if the library would have got that very file. Any other, such as a
 * conda folder's libstdc++, is linked only if there would be none without it. */
static bool is_wanted(neighbourhood *around, const char *path)
{
    exam *state = around->item->exam;
    cbr_arena *arena = state->arena;
    const char *name = cbr_base_name(path);
    binary *library = around->in_place.file;
    if (owner_of(name) == CBR_DRIVER ||
        cbr_equal(stem_of(arena, name), stem_of(arena, name_of_file(library))))
        return false;
    bool is_beside =
        cbr_equal(cbr_folder_of(arena, path), cbr_folder_of(arena, library->real_path));
    if (is_beside && is_part(state, library, name) &&
        !is_of_other_major(arena, library, binary_at(&state->ldso.files, path)))
        return true;
    /* A wheel's folder holds nothing but what NVIDIA put there. */
    if (!is_named(state, library, name))
        return is_beside && strstr(path, "-packages/nvidia/") && is_outside_catalog(name) &&
               !is_system_runtime(name) && !found_from(around, &around->linked, name);
    return !found_from(around, &around->linked, name) ||
           (is_nvidia_file(state, path) &&
            found_from(around, &around->in_place, name) == binary_at(&state->ldso.files, path));
}

/* Its own folder counts even with no run path, since putting that on the library path would do. */
static cbr_list find_wanted(neighbourhood *around, const char *target)
{
    cbr_arena *arena = around->item->exam->arena;
    cbr_list run_path = ldso_run_path(&around->process, &around->in_place);
    cbr_list folders = {0};
    cbr_list paths = {0};
    cbr_list_add(arena, &folders, cbr_folder_of(arena, around->in_place.path));
    CBR_FOR_EACH (const char, folder, run_path)
        if (cbr_path_within(folder, folders.items[0]))
            cbr_list_add_once(arena, &folders, cbr_real_path(arena, folder));
    cbr_list_add_once(arena, &folders, cbr_folder_of(arena, target));
    CBR_FOR_EACH (const char, folder, folders) {
        cbr_list names = cbr_list_folder(arena, folder, "*.so*", NULL);
        CBR_FOR_EACH (const char, name, names)
            if (is_wanted(around, cbr_path(arena, folder, name)))
                cbr_list_add(arena, &paths, cbr_path(arena, folder, name));
    }
    return paths;
}

/* Every subject that lacks a library gets a plan with it, so its folders are gone through once. */
static void link_from_folders(neighbourhood *around, const char *target)
{
    exam *state = around->item->exam;
    const ldso_rules *rules = ldso_rules_of(&around->process);
    const char *key =
        cbr_format(state->arena, "%s//%s//%s", target, rules->ldso->path, rules->cache_path);
    cbr_list *paths = map_get(&state->neighbours, key);
    if (!paths) {
        map_put(state->arena, &state->neighbours, key, paths = NEW(state->arena, cbr_list));
        *paths = find_wanted(around, target);
    }
    CBR_FOR_EACH (const char, path, *paths)
        add_neighbour(around, cbr_base_name(path), path);
}

/* cuBLASLt opens NVRTC, which lies in another wheel and is on no run path. */
static void link_companions(neighbourhood *around)
{
    CBR_FOR_EACH (const char, name, *binary_cuda_names(around->in_place.file)) {
        cbr_library_name parsed = cbr_parse_library_name(name);
        int major = parsed.library < CBR_DRIVER && *parsed.suffix && !is_outside_catalog(name)
                        ? major_for(around->item, name)
                        : 0;
        const cbr_candidate *spare =
            major && !map_get(&around->plan->links, name) &&
                    !found_from(around, &around->linked, name)
                ? choose_spares(around->item, major, CBR_BIT(parsed.library)).chosen[parsed.library]
                : NULL;
        if (spare && cbr_equal(spare->soname, name))
            add_neighbour(around, name, spare->path);
    }
}

static neighbourhood neighbourhood_of(subject *item, repair *plan, binary *file)
{
    return (neighbourhood){
        .item = item,
        .plan = plan,
        .in_place = {.file = file, .path = file->real_path},
        .linked = {.file = file, .path = LDSO_PLANNED_FOLDER "/library"},
        .process = {.machine = &item->exam->ldso,
                    .environment = {.library_path = cbr_getenv("LD_LIBRARY_PATH")},
                    .rules = item->now.process.rules}};
}

static void link_around(subject *item, repair *plan, const char *name)
{
    exam *state = item->exam;
    const char *target = map_get(&plan->links, name);
    binary *file = target ? binary_at(&state->ldso.files, target) : NULL;
    if (!file || map_get(&plan->explored, file->real_path) || binary_is_stand_in(file) ||
        owner_of(name) == CBR_DRIVER)
        return;
    map_put(state->arena, &plan->explored, file->real_path, file);
    neighbourhood around = neighbourhood_of(item, plan, file);
    link_from_folders(&around, target);
    link_companions(&around);
}

void link_neighbours(subject *item, repair *plan)
{
    CBR_FOR_EACH (const char, name, plan->names)
        link_around(item, plan, name);
    CBR_FOR_EACH (const char, name, plan->neighbours)
        link_around(item, plan, name);
}

void link_own_runtime(subject *item, repair *plan, const ldso_fault *fault)
{
    if (!fault->provider || is_nvidia_object(fault->provider) ||
        !cbr_starts_with(fault->user->path, LDSO_PLANNED_FOLDER))
        return;
    neighbourhood around = neighbourhood_of(item, plan, fault->user->file);
    binary *own = found_from(&around, &around.in_place, fault->provider->name);
    /* glibc's libraries only work with their own ld.so. */
    if (own && own != fault->provider->file && !cbr_starts_with(fault->name, "GLIBC_"))
        add_link(item->exam->arena, plan, fault->provider->name, own->real_path);
}
