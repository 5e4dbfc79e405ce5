/* Whether Python would get as far as loading a module, with all that the trial took for granted. */
#include "probes/check/trial/trial.h"

static bool is_imported_first(const subject *item, const char *folder)
{
    exam *state = item->exam;
    const imports *reached = imports_of(state, item->group);
    package *owner = package_of(state, item->path);
    const package *other = package_of(state, folder);
    return cbr_ends_with(folder, ".libs") || (reached && map_get(&reached->files, folder)) ||
           (owner && other && (owner == other || requirement_on(state, owner, other->name))) ||
           package_mentions(item, cbr_base_name(folder));
}

/* A library of another package is only there if something has imported that package. */
static void judge_sisters(subject *item, trial *tried)
{
    cbr_arena *arena = item->exam->arena;
    CBR_FOR_EACH (const loaded, object, tried->process.objects) {
        if (!cbr_equal(object->found_by, "its package") || object->loader != tried->root ||
            is_nvidia_object(object) || cbr_path_within(object->path, item->group))
            continue;
        const char *folder = package_folder(arena, item->site, object->path);
        if (is_imported_first(item, folder))
            continue;
        ADD_PROBLEM(item, tried, .code = CUBRIDGE_CANNOT_TELL, .severity = CUBRIDGE_WARNING,
                    .library = CBR_NO_LIBRARY, .path = item->group,
                    .message = cbr_format(
                        arena,
                        "%s finds %s only after %s has been imported, and does not import it",
                        cbr_base_name(item->group), object->name, cbr_base_name(folder)),
                    .fix = cbr_format(arena, "import %s first",
                                      cbr_printable(arena, cbr_base_name(folder), false)));
        return;
    }
}

void judge_module(subject *item, trial *tried)
{
    cbr_arena *arena = item->exam->arena;
    package *owner = package_of(item->exam, item->path);
    if (is_for_another_python(arena, item->site, item->path))
        ADD_PROBLEM(
            item, tried, .code = CUBRIDGE_PACKAGE_CONFLICT, .severity = CUBRIDGE_ERROR,
            .library = CBR_NO_LIBRARY, .path = item->group,
            .message = cbr_format(arena, "%s is built for another Python than this %s\nfound  %s",
                                  cbr_base_name(item->group), python_version_of(arena, item->site),
                                  item->path),
            .fix = owner ? reinstall_fix(item->exam, owner) : "build it again with this Python");
    else if (is_named_package(item) && is_imported(item))
        judge_sisters(item, tried);
}
