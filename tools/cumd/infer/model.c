#include "tools/cumd/infer/model.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define SONAME "libcubridge_model.so.0"

typedef struct reader_calls {
    __typeof__(cubridge_model_file_open) *open;
    __typeof__(cubridge_model_file_close) *close;
    __typeof__(cubridge_model_file_error) *error;
    __typeof__(cubridge_model_file_model) *model;
    __typeof__(cubridge_model_file_warning) *warning;
    __typeof__(cubridge_model_file_precision) *precision;
} reader_calls;

/* Our own install comes first, and then wherever ld.so looks. The library stays loaded. */
static void *load_reader(cbr_arena *arena)
{
    const char *bin = cbr_folder_of(arena, cbr_real_path(arena, "/proc/self/exe"));
    const char *const places[] = {cbr_path(arena, bin, CUMD_BIN_TO_LIB "/" SONAME),
                                  cbr_path(arena, bin, "../lib/" SONAME),
                                  cbr_path(arena, bin, SONAME), SONAME};
    const char *cause = NULL;
    for (size_t i = 0; i < CBR_COUNT(places); i++) {
        if (strchr(places[i], '/') && !cbr_exists(places[i]))
            continue;
        void *library = dlopen(places[i], RTLD_NOW | RTLD_LOCAL);
        if (library)
            return library;
        cause = cause ? cause : cbr_copy(arena, dlerror());
    }
    cli_error("cannot load the reader of models: %s", cause);
    if (cause && (strstr(cause, "failed to map") || strstr(cause, "allocate")))
        cli_say("fix: free some memory, or raise ulimit -v; or else see that it is not on a noexec "
                "mount");
    else
        cli_say("fix: install HDF5, libyaml, Jansson and protobuf-c (on Debian, apt-get install "
                "libhdf5-dev libyaml-dev libjansson-dev libprotobuf-c-dev protobuf-c-compiler); "
                "if " SONAME " itself is missing, then build cubridge again");
    return NULL;
}

static bool find_call(void *library, const char *name, void *pointer)
{
    void *symbol = dlsym(library, name);
    memcpy(pointer, &symbol, sizeof symbol);
    return symbol || cli_fail(SONAME " lacks %s; install it and cumd from one release", name);
}

static bool find_calls(void *library, reader_calls *calls)
{
#define FIND(name) find_call(library, "cubridge_model_file_" #name, &calls->name)
    return FIND(open) && FIND(close) && FIND(error) && FIND(model) && FIND(warning) &&
           FIND(precision);
#undef FIND
}

/* The reader's text is safe to print as it is. */
static void print_lines(cbr_arena *arena, const char *text, bool is_error)
{
    cbr_list lines = cbr_split(arena, text, "\n");
    const char *first = lines.count ? lines.items[0] : text;
    if (is_error)
        cli_error("%s", first);
    else
        cli_say("warning: %s", first);
    for (size_t i = 1; i < lines.count; i++)
        fprintf(stderr, "%s\n", (const char *)lines.items[i]);
}

static bool load_next(cbr_arena *arena, const reader_calls *calls, const char *path,
                      loaded_models *models)
{
    cubridge_model_file **file = &models->files[models->count++];
    if (calls->open(path, file) != CUBRIDGE_OK) {
        print_lines(arena, calls->error(*file), true);
        return false;
    }
    if (calls->warning(*file))
        print_lines(arena, calls->warning(*file), false);
    const cubridge_dp_model *plain = models->plain[models->count - 1] = calls->model(*file);
    if (calls->precision(*file) > models->precision)
        models->precision = calls->precision(*file);
    if (models->types.names.count)
        return true;
    models->types.count = plain->type_count;
    for (int32_t type = 0; plain->type_names && type < plain->type_count; type++)
        cbr_list_add(arena, &models->types.names, plain->type_names[type]);
    return true;
}

bool models_load(cbr_arena *arena, cbr_list paths, loaded_models *models)
{
    *models = (loaded_models){0};
    reader_calls calls;
    void *library = load_reader(arena);
    if (!library || !find_calls(library, &calls))
        return false;
    models->close = calls.close;
    models->plain = cbr_alloc(arena, paths.count, sizeof(cubridge_dp_model *));
    models->files = cbr_alloc(arena, paths.count, sizeof(cubridge_model_file *));
    CBR_FOR_EACH (const char, path, paths)
        if (models->plain && models->files && !load_next(arena, &calls, path, models))
            return false;
    return !arena->failed || cli_fail("out of memory");
}

void models_free(loaded_models *models)
{
    for (int32_t i = 0; i < models->count; i++)
        models->close(models->files[i]);
    *models = (loaded_models){0};
}

bool models_to_potential(const loaded_models *models, const provider *opened,
                         cubridge_precision precision, uint32_t flags,
                         cubridge_potential *potential)
{
    cubridge_infer_config config = {
        .size = sizeof config, .precision = precision, .flags = flags | CUBRIDGE_INFER_GRAPHS};
    return provider_succeeded(
        opened, cubridge_potential_create_ensemble(opened->context, models->plain, models->count,
                                                   &config, potential, opened->report));
}
