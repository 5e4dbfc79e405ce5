#include "probes/machine/libraries.h"

#include "loader/base/text.h"
#include "loader/internal.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { VERSION, CUDA_MAJOR, ARCHITECTURES, ANSWERS_PER_FILE };
enum { MAX_ARCHITECTURES = 256 };

/* NVRTC has said what it compiles for since 11.2. The numbers are joined by spaces. */
static const char *ask_architectures(cbr_arena *arena, void *nvrtc)
{
    int (*get_count)(int *) = NULL;
    int (*get_list)(int *) = NULL;
    *(void **)&get_count = dlsym(nvrtc, "nvrtcGetNumSupportedArchs");
    *(void **)&get_list = dlsym(nvrtc, "nvrtcGetSupportedArchs");
    int count = 0;
    int list[MAX_ARCHITECTURES];
    if (!get_count || !get_list || get_count(&count) != 0 || count > MAX_ARCHITECTURES ||
        get_list(list) != 0)
        return "";
    const char *text = "";
    for (int i = 0; i < count; i++)
        text = cbr_format(arena, "%s %d", text, list[i]);
    return text;
}

/* A file that does not load here may well load in the subject, which has other run paths, so that
 * is no fault. */
static cubridge_status ask(const probe *child, const void *files, cbr_list *answers)
{
    cbr_arena *arena = child->arena;
    CBR_FOR_EACH (const binary, file, *(const cbr_list *)files) {
        probe_now_doing(child, cbr_format(arena, "loading %s", file->real_path));
        void *handle = dlopen(file->real_path, RTLD_LAZY | RTLD_LOCAL);
        cbr_library_id library = handle ? binary_library(file) : CBR_NO_LIBRARY;
        /* cudart would start a driver of its own choosing. */
        bool askable = library < CBR_CUDART;
        const char *const fields[ANSWERS_PER_FILE] = {
            [VERSION] = askable ? cbr_version_text(arena, cbr_ask_version(library, handle)) : "",
            [CUDA_MAJOR] =
                cbr_format(arena, "%d", askable ? cbr_ask_cuda_major(library, handle) : 0),
            [ARCHITECTURES] = library == CBR_NVRTC ? ask_architectures(arena, handle) : ""};
        for (size_t i = 0; i < ANSWERS_PER_FILE; i++)
            cbr_list_add(arena, answers, fields[i]);
    }
    return CUBRIDGE_OK;
}

static void believe(cbr_arena *arena, binary *file, const cbr_list *answers, size_t first)
{
    cbr_candidate *candidate = binary_candidate(file);
    cbr_version version = cbr_version_parse(answers->items[first + VERSION], NULL);
    int cuda_major = (int)strtol(answers->items[first + CUDA_MAJOR], NULL, 10);
    if (!candidate || !version.count)
        return;
    candidate->verified = true;
    /* cuBLAS answers with cuBLASLt's version, so a file's own name is the better witness. */
    if (!candidate->version_from_name)
        candidate->version = version;
    if (cuda_major)
        candidate->cuda_major = cuda_major;
    file->architectures = cbr_split(arena, answers->items[first + ARCHITECTURES], " ");
}

cubridge_status probe_libraries(const probe *parent, const cbr_list *files)
{
    cbr_list answers = {0};
    cubridge_status status = probe_in_child(parent, ask, files, "loading the CUDA libraries",
                                            CUBRIDGE_DAMAGED_FILE, &answers);
    for (size_t i = 0; i < files->count && ANSWERS_PER_FILE * (i + 1) <= answers.count; i++)
        believe(parent->arena, files->items[i], &answers, ANSWERS_PER_FILE * i);
    return status;
}
