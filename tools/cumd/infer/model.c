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
    __typeof__(cubridge_model_file_type_name) *type_name;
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
        cli_say("fix: install HDF5, libyaml and Jansson (on Debian, apt-get install libhdf5-dev "
                "libyaml-dev libjansson-dev); if " SONAME " itself is missing, then build cubridge "
                "from source");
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
    return FIND(open) && FIND(close) && FIND(error) && FIND(model) && FIND(type_name) &&
           FIND(precision);
#undef FIND
}

static void print_error(cbr_arena *arena, const char *text)
{
    cbr_list lines = cbr_split(arena, text, "\n");
    cli_error("%s", lines.count ? (const char *)lines.items[0] : text);
    for (size_t i = 1; i < lines.count; i++)
        fprintf(stderr, "%s\n", (const char *)lines.items[i]);
}

bool model_load(cbr_arena *arena, const char *path, loaded_model *model)
{
    *model = (loaded_model){0};
    reader_calls calls;
    void *library = load_reader(arena);
    if (!library || !find_calls(library, &calls))
        return false;
    model->close = calls.close;
    if (calls.open(path, &model->file) != CUBRIDGE_OK) {
        print_error(arena, calls.error(model->file));
        return false;
    }
    model->plain = calls.model(model->file);
    model->precision = calls.precision(model->file);
    model->types.count = model->plain->type_count;
    const char *name;
    for (int32_t type = 0; (name = calls.type_name(model->file, type)); type++)
        cbr_list_add(arena, &model->types.names, name);
    return !arena->failed || cli_fail("out of memory");
}

void model_free(loaded_model *model)
{
    if (model->close)
        model->close(model->file);
    *model = (loaded_model){0};
}

bool model_to_potential(const loaded_model *model, const provider *opened,
                        cubridge_precision precision, uint32_t flags, cubridge_potential *potential)
{
    cubridge_infer_config config = {.size = sizeof config, .precision = precision, .flags = flags};
    return provider_succeeded(opened,
                              cubridge_potential_create(opened->context, model->plain, &config,
                                                        potential, opened->report));
}
