#include "probes/machine/libraries.h"

#include "loader/internal.h"

#include <dlfcn.h>
#include <stdlib.h>

/* The child gives two answers for each file. One that does not load here may well load in the
 * subject, which has other run paths, so that is no fault. */
static cubridge_status ask(const probe *child, const void *files, cbr_list *answers)
{
    CBR_FOR_EACH (const binary, file, *(const cbr_list *)files) {
        probe_now_doing(child, cbr_format(child->arena, "loading %s", file->real_path));
        void *handle = dlopen(file->real_path, RTLD_LAZY | RTLD_LOCAL);
        cbr_library_id library = handle ? binary_library(file) : CBR_NO_LIBRARY;
        /* cudart would start a driver of its own choosing. */
        bool askable = library < CBR_CUDART;
        cbr_list_add(child->arena, answers,
                     askable ? cbr_version_text(child->arena, cbr_ask_version(library, handle))
                             : "");
        cbr_list_add(
            child->arena, answers,
            cbr_format(child->arena, "%d", askable ? cbr_ask_cuda_major(library, handle) : 0));
    }
    return CUBRIDGE_OK;
}

cubridge_status probe_libraries(const probe *parent, const cbr_list *files)
{
    cbr_list answers = {0};
    cubridge_status status = probe_in_child(parent, ask, files, "loading the CUDA libraries",
                                            CUBRIDGE_DAMAGED_FILE, &answers);
    for (size_t i = 0; i < files->count && 2 * i + 1 < answers.count; i++) {
        cbr_candidate *candidate = binary_candidate(files->items[i]);
        cbr_version version = cbr_version_parse(answers.items[2 * i], NULL);
        int cuda_major = (int)strtol(answers.items[2 * i + 1], NULL, 10);
        if (!candidate || !version.count)
            continue;
        candidate->verified = true;
        /* cuBLAS answers with cuBLASLt's version, so a file's own name is the better witness. */
        if (!candidate->version_from_name)
            candidate->version = version;
        if (cuda_major)
            candidate->cuda_major = cuda_major;
    }
    return status;
}
