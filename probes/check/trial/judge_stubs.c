/* Link-time stubs outside the catalog, such as NVML's and NPP's. They load, and then every call
 * fails. judge_identity() finds those of the catalog. */
#include "probes/check/trial/trial.h"

/* NVML must be of the driver's own release, so the one beside the driver is the best. */
static const char *real_library(subject *item, trial *tried, const char *soname)
{
    exam *state = item->exam;
    ldso_fault where;
    const binary *driver = ldso_search(&tried->process, tried->root, "libcuda.so.1", &where);
    const char *beside =
        driver ? cbr_path(state->arena, cbr_folder_of(state->arena, driver->real_path), soname)
               : NULL;
    return is_good_copy(state, beside, soname) ? beside : find_spare_file(item, soname);
}

static void add_stub(subject *item, trial *tried, const loaded *stub)
{
    cbr_arena *arena = item->exam->arena;
    const char *soname = stub->file->elf.soname;
    const char *real = real_library(item, tried, soname);
    const char *fix = cbr_fix_file(arena, CUBRIDGE_STUB_LIBRARY, stub->path);
    if (cbr_equal(stub->found_by, "ld.so.cache"))
        fix = cbr_format(arena, "%s\nsudo ldconfig", fix);
    if (!real)
        fix = cbr_format(arena, "%s\nthen install the real %s, which comes with %s", fix, soname,
                         owner_of(soname) == CBR_DRIVER ? "NVIDIA's driver"
                                                        : "CUDA's run-time packages");
    ADD_PROBLEM(item, tried, .code = CUBRIDGE_STUB_LIBRARY, .severity = CUBRIDGE_ERROR,
                .library = CBR_NO_LIBRARY, .path = stub->path, .spare = real,
                .message =
                    cbr_cause_of_file(arena, stub->path, "is a link-time stub", stub->found_by),
                .fix = fix);
}

void judge_stubs(subject *item, trial *tried)
{
    CBR_FOR_EACH (const loaded, object, tried->process.objects) {
        const char *soname = object->file->elf.soname;
        if (soname && !binary_candidate(object->file) && is_stub(item->exam, object->file) &&
            !(owner_of(soname) == CBR_DRIVER && item->exam->inquiry == ASK_NO_DRIVER))
            add_stub(item, tried, object);
    }
}
