/* A profile as JSON. Each library has a line, and its symbols are words of one string. */
#include "probes/profile/profile.h"

#include "probes/binary/gpu_code.h"

typedef struct members {
    cbr_arena *arena;
    cbr_list all;
} members;

static void add(members *object, const char *key, const char *json)
{
    cbr_arena *arena = object->arena;
    cbr_list_add(arena, &object->all,
                 cbr_format(arena, "%s: %s", cbr_json_string(arena, key), json));
}

/* What is unknown or empty is null. */
static void add_text(members *object, const char *key, const char *text)
{
    add(object, key, text && *text ? cbr_json_string(object->arena, text) : "null");
}

static void add_number(members *object, const char *key, int number)
{
    add(object, key, cbr_format(object->arena, "%d", number));
}

static void add_truth(members *object, const char *key, bool truth)
{
    add(object, key, truth ? "true" : "false");
}

static void add_texts(members *object, const char *key, const cbr_list *texts)
{
    add(object, key, cbr_json_strings(object->arena, texts));
}

static const char *on_one_line(const members *object)
{
    return cbr_format(object->arena, "{%s}", cbr_join(object->arena, &object->all, ", "));
}

static void add_array(members *object, const char *key, const cbr_list *values, const char *gap)
{
    cbr_arena *arena = object->arena;
    const char *joined = cbr_join(arena, values, cbr_format(arena, ",%s", *gap ? gap : " "));
    add(object, key, cbr_format(arena, "[%s%s]", values->count ? gap : "", joined));
}

/* Lists of words by a key, in the order in which the keys came. */
typedef struct groups {
    cbr_list keys;
    string_map words;
} groups;

static void add_to_group(cbr_arena *arena, groups *all, const char *key, const char *word)
{
    cbr_list *words = map_get(&all->words, key);
    if (!words) {
        map_put(arena, &all->words, key, words = NEW(arena, cbr_list));
        cbr_list_add(arena, &all->keys, key);
    }
    cbr_list_add(arena, words, word);
}

static void add_groups(members *object, const char *key, const groups *all)
{
    cbr_arena *arena = object->arena;
    members inner = {.arena = arena};
    CBR_FOR_EACH (const char, name, all->keys)
        add(&inner, name, cbr_json_string(arena, cbr_join(arena, map_get(&all->words, name), " ")));
    add(object, key, on_one_line(&inner));
}

static void add_symbols(members *object, const sketch *names)
{
    cbr_arena *arena = object->arena;
    groups exports = {0};
    groups imported = {0};
    CBR_FOR_EACH (const cbr_export, export, names->exports)
        add_to_group(arena, &exports, export->version ? export->version : "", export->name);
    CBR_FOR_EACH (const cbr_import, import, names->imports)
        if (is_profiled(import->file))
            add_to_group(arena, &imported,
                         cbr_format(arena, "%s %s", import->file, import->version), import->name);
    add_groups(object, "exports", &exports);
    add_groups(object, "imports", &imported);
}

/* Thousands of modules have the same few sets of images, so each set has a count. */
static void add_gpu_code(members *object, const cbr_list *modules)
{
    cbr_arena *arena = object->arena;
    groups alike = {0};
    CBR_FOR_EACH (const gpu_module, module, *modules) {
        cbr_list words = {0};
        CBR_FOR_EACH (const gpu_image, image, module->images)
            cbr_list_add(arena, &words, gpu_image_word(arena, image));
        add_to_group(arena, &alike, cbr_join(arena, &words, " "), "");
    }
    members counts = {.arena = arena};
    CBR_FOR_EACH (const char, images, alike.keys)
        add_number(&counts, images, (int)((const cbr_list *)map_get(&alike.words, images))->count);
    add(object, "gpu_code", on_one_line(&counts));
    add_text(object, "gpu_code_unread", gpu_code_unread(modules));
}

static const char *failure_object(cbr_arena *arena, const cubridge_diagnostic *failure)
{
    members object = {.arena = arena};
    if (!failure->code)
        return "null";
    add_text(&object, "code", cubridge_status_name(failure->code));
    add_text(&object, "message", failure->message);
    add_text(&object, "fix", failure->fix);
    return on_one_line(&object);
}

static void add_answer(members *object, const driver_answer *answer)
{
    add_text(object, "cuda", cbr_cuda_text(object->arena, answer->facts.version));
    add(object, "failure", failure_object(object->arena, &answer->failure));
}

static const char *answer_object(cbr_arena *arena, const driver_answer *answer)
{
    members object = {.arena = arena};
    if (!answer)
        return "null";
    add_answer(&object, answer);
    return on_one_line(&object);
}

static const char *library_object(cbr_arena *arena, const profiled_library *library)
{
    members object = {.arena = arena};
    add_text(&object, "soname", library->names.soname);
    add_text(&object, "path", library->path);
    add_text(&object, "version", cbr_version_text(arena, library->version));
    add_number(&object, "cuda_major", library->cuda_major);
    add_truth(&object, "verified", library->verified);
    add_truth(&object, "stub", library->names.is_stub);
    add(&object, "started", answer_object(arena, library->started));
    add_texts(&object, "links", &library->links);
    add_texts(&object, "needed", &library->names.needed);
    add_text(&object, "rpath", library->names.rpath);
    add_text(&object, "runpath", library->names.runpath);
    add_texts(&object, "opens", &library->opens);
    add_texts(&object, "compiles_for", &library->architectures);
    add_number(&object, "static_runtime", library->runtime);
    add_gpu_code(&object, &library->gpu_code);
    add_symbols(&object, &library->names);
    return on_one_line(&object);
}

static const char *driver_object(cbr_arena *arena, const profile *machine)
{
    members object = {.arena = arena};
    add_text(&object, "release", machine->driver_release);
    add_answer(&object, &machine->driver);
    add_text(&object, "kernel_module", machine->kernel_release);
    add_truth(&object, "wsl", machine->wsl);
    return on_one_line(&object);
}

static const char *gpu_object(cbr_arena *arena, const cbr_device *device)
{
    members object = {.arena = arena};
    add_text(&object, "name", device->name);
    add_number(&object, "sm", device->sm);
    add_number(&object, "compute_mode", device->compute_mode);
    return on_one_line(&object);
}

static const char *ldso_object(cbr_arena *arena, const interpreter *ldso)
{
    members object = {.arena = arena};
    add_text(&object, "path", ldso->path);
    add_truth(&object, "can_start_with_execstack", ldso->can_start_with_execstack);
    add_truth(&object, "can_widen_static_tls", ldso->can_widen_static_tls);
    add_truth(&object, "heeds_segment_alignment", ldso->heeds_segment_alignment);
    return on_one_line(&object);
}

static void add_names(members *object, const cbr_list *names)
{
    cbr_arena *arena = object->arena;
    cbr_list all = {0};
    CBR_FOR_EACH (const profiled_name, listed, *names) {
        members one = {.arena = arena};
        add_text(&one, "name", listed->name);
        add_text(&one, "path", listed->found.path);
        add_text(&one, "found_by", listed->found.found_by);
        cbr_list_add(arena, &all, on_one_line(&one));
    }
    add_array(object, "found", &all, "\n  ");
}

static void add_folder_links(members *object, const cbr_list *links)
{
    members targets = {.arena = object->arena};
    CBR_FOR_EACH (const folder_link, link, *links)
        add_text(&targets, link->path, link->target);
    add(object, "folder_links", on_one_line(&targets));
}

static members summary_of(cbr_arena *arena, const profile *machine)
{
    members object = {.arena = arena};
    cbr_list gpus = {0};
    CBR_FOR_EACH (const cbr_device, device, machine->driver.facts.devices)
        cbr_list_add(arena, &gpus, gpu_object(arena, device));
    add_text(&object, "name", machine->name);
    add(&object, "driver", driver_object(arena, machine));
    add_array(&object, "gpus", &gpus, "");
    add_text(&object, "glibc", cbr_version_text(arena, machine->glibc));
    return object;
}

const char *profile_summary_as_json(cbr_arena *arena, const profile *machine)
{
    members object = summary_of(arena, machine);
    add_text(&object, "profile", machine->file);
    return cbr_join(arena, &object.all, ", ");
}

const char *profile_as_json(cbr_arena *arena, const profile *machine)
{
    members object = summary_of(arena, machine);
    cbr_list libraries = {0};
    CBR_FOR_EACH (const profiled_library, library, machine->libraries)
        cbr_list_add(arena, &libraries, library_object(arena, library));
    add_text(&object, "processor", machine->processor);
    add(&object, "ld_so", ldso_object(arena, &machine->ldso));
    add_text(&object, "driver_path", machine->driver_path);
    add_names(&object, &machine->names);
    add_folder_links(&object, &machine->links);
    add_texts(&object, "other_files", &machine->others);
    add_array(&object, "libraries", &libraries, "\n  ");
    return cbr_format(arena, "{\"schema\": %d,\n \"kind\": \"" PROFILE_KIND "\",\n %s}\n",
                      PROFILE_SCHEMA, cbr_join(arena, &object.all, ",\n "));
}
