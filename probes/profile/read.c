/* Reads a profile. Every key must be there with its type, since a guess could pass for a verdict.
 * Keys that a later release adds are ignored. */
#include "probes/profile/profile.h"

#include "probes/binary/gpu_code.h"

#include <json-c/json.h>

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* A node with six toolkits has a profile of 6 MB, and the largest library has 10,000 modules. */
enum { MAX_PROFILE_BYTES = 64 << 20, MAX_MODULES = 4 << 20, MAX_NUMBER = 1 << 20 };

typedef struct reader {
    cbr_arena *arena;
    const char *fault; /* the first */
    size_t modules;
} reader;

static void complain(reader *in, const char *key, const char *complaint)
{
    if (!in->fault)
        in->fault = cbr_format(in->arena, "is damaged: \"%s\" %s", key, complaint);
}

static json_object *typed(reader *in, const char *key, json_object *value, json_type type)
{
    if (json_object_is_type(value, type))
        return value;
    complain(in, key, cbr_format(in->arena, "should be of type %s", json_type_to_name(type)));
    return NULL;
}

static json_object *nullable(reader *in, json_object *object, const char *key, json_type type)
{
    json_object *value = NULL;
    if (!json_object_object_get_ex(object, key, &value))
        complain(in, key, "is missing");
    return value ? typed(in, key, value, type) : NULL;
}

static json_object *member(reader *in, json_object *object, const char *key, json_type type)
{
    return typed(in, key, nullable(in, object, key, type), type);
}

static const char *copy_of(reader *in, json_object *string)
{
    return cbr_copy(in->arena, json_object_get_string(string));
}

/* Null is read as "". */
static const char *text(reader *in, json_object *object, const char *key)
{
    return copy_of(in, nullable(in, object, key, json_type_string));
}

static const char *text_or_null(reader *in, json_object *object, const char *key)
{
    const char *value = text(in, object, key);
    return *value ? value : NULL;
}

static const char *path(reader *in, json_object *object, const char *key)
{
    const char *value = text(in, object, key);
    if (value[0] != '/')
        complain(in, key, "should be an absolute path");
    return value;
}

static int number(reader *in, json_object *object, const char *key, int most)
{
    int value = json_object_get_int(member(in, object, key, json_type_int));
    if (value >= 0 && value <= most)
        return value;
    complain(in, key, "is out of range");
    return 0;
}

static bool truth(reader *in, json_object *object, const char *key)
{
    return json_object_get_boolean(member(in, object, key, json_type_boolean));
}

static cbr_version version(reader *in, json_object *object, const char *key)
{
    const char *end = NULL;
    cbr_version value = cbr_version_parse(text(in, object, key), &end);
    if (*end)
        complain(in, key, "should be a version, such as 12.4");
    return value;
}

static cbr_list elements(reader *in, json_object *object, const char *key, json_type type)
{
    json_object *array = member(in, object, key, json_type_array);
    cbr_list all = {0};
    for (size_t i = 0; array && !in->fault && i < json_object_array_length(array); i++)
        if (typed(in, key, json_object_array_get_idx(array, i), type))
            cbr_list_add(in->arena, &all, json_object_array_get_idx(array, i));
    return all;
}

static cbr_list texts(reader *in, json_object *object, const char *key)
{
    cbr_list all = elements(in, object, key, json_type_string);
    CBR_FOR_EACH (json_object, string, all)
        all.items[string_at] = (void *)copy_of(in, string);
    return all;
}

static cbr_list keys_of(reader *in, json_object *object)
{
    cbr_list keys = {0};
    struct lh_entry *entry = object ? lh_table_head(json_object_get_object(object)) : NULL;
    for (; entry; entry = lh_entry_next(entry))
        cbr_list_add(in->arena, &keys, cbr_copy(in->arena, lh_entry_k(entry)));
    return keys;
}

static void read_exports(reader *in, json_object *groups, sketch *names)
{
    cbr_list versions = keys_of(in, groups);
    CBR_FOR_EACH (const char, key, versions) {
        cbr_list words = cbr_split(in->arena, text(in, groups, key), " ");
        CBR_FOR_EACH (const char, word, words) {
            cbr_export *export = NEW(in->arena, cbr_export);
            *export = (cbr_export){.name = word, .version = *key ? key : NULL};
            cbr_list_add(in->arena, &names->exports, export);
        }
    }
}

static void read_imports(reader *in, json_object *groups, sketch *names)
{
    cbr_list keys = keys_of(in, groups);
    CBR_FOR_EACH (const char, key, keys) {
        cbr_list source = cbr_split(in->arena, key, " ");
        cbr_list words = cbr_split(in->arena, text(in, groups, key), " ");
        if (source.count != 2) {
            complain(in, key, "should be a soname and a version");
            return;
        }
        CBR_FOR_EACH (const char, word, words) {
            cbr_import *import = NEW(in->arena, cbr_import);
            *import =
                (cbr_import){.name = word, .file = source.items[0], .version = source.items[1]};
            cbr_list_add(in->arena, &names->imports, import);
        }
    }
}

static cbr_list read_gpu_code(reader *in, json_object *counts, const char *unread)
{
    cbr_list modules = {0};
    cbr_list keys = keys_of(in, counts);
    CBR_FOR_EACH (const char, key, keys) {
        gpu_module *module = NEW(in->arena, gpu_module);
        cbr_list words = cbr_split(in->arena, key, " ");
        module->unread = unread;
        CBR_FOR_EACH (const char, word, words) {
            gpu_image *image = NEW(in->arena, gpu_image);
            if (!gpu_image_from_word(word, image))
                complain(in, word, "names no GPU code");
            cbr_list_add(in->arena, &module->images, image);
        }
        int count = number(in, counts, key, (int)(MAX_MODULES - in->modules));
        in->modules += (size_t)count;
        while (count-- > 0)
            cbr_list_add(in->arena, &modules, module);
    }
    return modules;
}

/* A code from a later release still says that the driver does not start. */
static cubridge_status status_named(const char *name)
{
    for (cubridge_status code = CUBRIDGE_OK + 1; !cbr_equal(cubridge_status_name(code), "unknown");
         code++)
        if (cbr_equal(cubridge_status_name(code), name))
            return code;
    return CUBRIDGE_DRIVER_NOT_READY;
}

static driver_answer *read_answer(reader *in, json_object *object)
{
    driver_answer *answer = NEW(in->arena, driver_answer);
    cbr_version cuda = version(in, object, "cuda");
    json_object *failure = nullable(in, object, "failure", json_type_object);
    if (cuda.part[0] > PROFILE_LAST_MAJOR || cuda.part[1] > 99 || (!cuda.count && !failure))
        complain(in, "cuda", "should be a version of CUDA, such as 12.4");
    else
        answer->facts.version = cbr_version_to_cuda(cuda);
    if (failure)
        answer->failure = (cubridge_diagnostic){.code = status_named(text(in, failure, "code")),
                                                .message = text(in, failure, "message"),
                                                .fix = text(in, failure, "fix")};
    return answer;
}

static profiled_library *read_library(reader *in, json_object *object)
{
    profiled_library *library = NEW(in->arena, profiled_library);
    sketch *names = &library->names;
    names->soname = copy_of(in, member(in, object, "soname", json_type_string));
    library->path = path(in, object, "path");
    library->version = version(in, object, "version");
    library->cuda_major = number(in, object, "cuda_major", PROFILE_LAST_MAJOR);
    library->verified = truth(in, object, "verified");
    names->is_stub = truth(in, object, "stub");
    library->presumed = names->is_stub ? "*" : NULL;
    json_object *started = nullable(in, object, "started", json_type_object);
    library->started = started ? read_answer(in, started) : NULL;
    library->links = texts(in, object, "links");
    names->needed = texts(in, object, "needed");
    names->rpath = text_or_null(in, object, "rpath");
    names->runpath = text_or_null(in, object, "runpath");
    library->opens = texts(in, object, "opens");
    library->architectures = texts(in, object, "compiles_for");
    library->runtime = number(in, object, "static_runtime", 1000 * PROFILE_LAST_MAJOR);
    const char *unread = text_or_null(in, object, "gpu_code_unread");
    library->gpu_code = read_gpu_code(in, member(in, object, "gpu_code", json_type_object), unread);
    read_exports(in, member(in, object, "exports", json_type_object), names);
    read_imports(in, member(in, object, "imports", json_type_object), names);
    return library;
}

static void read_driver(reader *in, json_object *object, profile *machine)
{
    machine->driver_release = text(in, object, "release");
    machine->driver = *read_answer(in, object);
    machine->kernel_release = text(in, object, "kernel_module");
    machine->wsl = truth(in, object, "wsl");
}

static void read_gpus(reader *in, json_object *root, profile *machine)
{
    cbr_list gpus = elements(in, root, "gpus", json_type_object);
    CBR_FOR_EACH (json_object, gpu, gpus) {
        cbr_device device = {.name = text(in, gpu, "name")};
        device.sm = number(in, gpu, "sm", MAX_NUMBER);
        device.compute_mode = number(in, gpu, "compute_mode", MAX_NUMBER);
        if (!cbr_parse_architecture(cbr_format(in->arena, "%d", device.sm)))
            complain(in, "sm", "should be an architecture, such as 80");
        driver_facts_add(in->arena, &machine->driver.facts, device);
    }
    if (!gpus.count && !machine->driver.failure.code)
        complain(in, "gpus", "is empty, though the driver started");
}

static void read_system(reader *in, json_object *root, profile *machine)
{
    machine->glibc = version(in, root, "glibc");
    if (machine->glibc.count < 2)
        complain(in, "glibc", "should be a version, such as 2.28");
    machine->processor = text(in, root, "processor");
    json_object *ldso = member(in, root, "ld_so", json_type_object);
    machine->ldso.release = machine->glibc;
    machine->ldso.path = path(in, ldso, "path");
    machine->ldso.can_start_with_execstack = truth(in, ldso, "can_start_with_execstack");
    machine->ldso.can_widen_static_tls = truth(in, ldso, "can_widen_static_tls");
    machine->ldso.heeds_segment_alignment = truth(in, ldso, "heeds_segment_alignment");
}

static void read_folder_links(reader *in, json_object *targets, profile *machine)
{
    cbr_list paths = keys_of(in, targets);
    CBR_FOR_EACH (const char, key, paths) {
        folder_link *link = NEW(in->arena, folder_link);
        *link = (folder_link){.path = key, .target = path(in, targets, key)};
        if (strstr(cbr_format(in->arena, "%s/", link->target), "/../"))
            complain(in, key, "should be a real path");
        cbr_list_add(in->arena, &machine->links, link);
    }
}

static void read_files(reader *in, json_object *root, profile *machine)
{
    machine->driver_path = text(in, root, "driver_path");
    read_folder_links(in, member(in, root, "folder_links", json_type_object), machine);
    cbr_list found = elements(in, root, "found", json_type_object);
    CBR_FOR_EACH (json_object, object, found) {
        profiled_name *listed = NEW(in->arena, profiled_name);
        listed->name = text(in, object, "name");
        listed->found.path = path(in, object, "path");
        listed->found.found_by = text(in, object, "found_by");
        cbr_list_add(in->arena, &machine->names, listed);
    }
    machine->others = texts(in, root, "other_files");
}

static void read_root(reader *in, json_object *root, profile *machine)
{
    if (!cbr_equal(copy_of(in, json_object_object_get(root, "kind")), PROFILE_KIND)) {
        in->fault = "is JSON, but not a profile";
        return;
    }
    int schema = number(in, root, "schema", INT_MAX);
    if (!in->fault && schema != PROFILE_SCHEMA)
        in->fault = cbr_format(in->arena, "has schema %d, and this cuprobe reads only version %d",
                               schema, PROFILE_SCHEMA);
    machine->name = text(in, root, "name");
    read_driver(in, member(in, root, "driver", json_type_object), machine);
    read_gpus(in, root, machine);
    read_system(in, root, machine);
    read_files(in, root, machine);
    cbr_list libraries = elements(in, root, "libraries", json_type_object);
    for (size_t i = 0; i < libraries.count && !in->fault; i++)
        cbr_list_add(in->arena, &machine->libraries, read_library(in, libraries.items[i]));
}

static size_t line_at(const char *bytes, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += bytes[i] == '\n';
    return line;
}

static void parse(reader *in, const char *bytes, size_t size, profile *machine)
{
    json_tokener *parser = json_tokener_new();
    if (!parser)
        on_no_memory();
    json_tokener_set_flags(parser, JSON_TOKENER_STRICT);
    json_object *root = json_tokener_parse_ex(parser, bytes, (int)size);
    enum json_tokener_error error = json_tokener_get_error(parser);
    if (error == json_tokener_continue)
        in->fault = size ? "is cut short" : "is empty";
    else if (error != json_tokener_success)
        in->fault = cbr_format(in->arena, "is not JSON in UTF-8: %s on line %zu",
                               json_tokener_error_desc(error),
                               line_at(bytes, json_tokener_get_parse_end(parser)));
    else
        read_root(in, root, machine);
    json_object_put(root);
    json_tokener_free(parser);
}

/* A profile may come through a pipe, straight from ssh or srun. */
static const char *read_all(cbr_arena *arena, const char *file, size_t *size)
{
    char *bytes = cbr_alloc(arena, MAX_PROFILE_BYTES + 2, 1);
    FILE *stream = bytes ? fopen(cbr_equal(file, "-") ? "/dev/stdin" : file, "re") : NULL;
    if (!stream)
        return NULL;
    *size = fread(bytes, 1, MAX_PROFILE_BYTES + 1, stream);
    int error = ferror(stream) ? errno : *size > MAX_PROFILE_BYTES ? EFBIG : 0;
    (void)fclose(stream);
    errno = error;
    return error ? NULL : bytes;
}

bool read_profile(cbr_arena *arena, const char *file, profile *machine, cubridge_report *report)
{
    reader in = {.arena = arena};
    cbr_arena scratch = {0};
    size_t size = 0;
    const char *bytes = read_all(&scratch, file, &size);
    *machine = (profile){.file = file};
    if (bytes) {
        size_t mark = cbr_starts_with(bytes, CBR_BYTE_ORDER_MARK) ? strlen(CBR_BYTE_ORDER_MARK) : 0;
        parse(&in, bytes + mark, size - mark, machine);
    } else {
        in.fault = errno == EFBIG
                       ? cbr_format(arena, "is larger than %d MiB", MAX_PROFILE_BYTES >> 20)
                       : cbr_format(arena, "cannot be read: %s", cbr_error_text(arena, errno));
    }
    cbr_arena_free(&scratch);
    if (in.fault)
        CBR_REPORT(report, .code = bytes ? CUBRIDGE_DAMAGED_FILE : CUBRIDGE_IO_ERROR,
                   .severity = CUBRIDGE_ERROR, .path = file,
                   .message = cbr_format(arena, "the profile %s %s", file, in.fault),
                   .fix = "take it on that machine, with this release of cuprobe:\ncuprobe profile "
                          "--out FILE");
    return !in.fault;
}
