/* Toolkits from before the catalog's sonames. They have no wheels, but conda-forge keeps some. */
#include "probes/check/verdict/cause.h"

enum { FIRST_IN_CONDA = 9020, LAST_OF_CUDA_10 = 10020 };

/* The sonames that CUDA 11 had only in its first releases are outside the catalog too. Where a
 * soname has no minor version, the last release that shipped it serves. */
static int old_release_in(cbr_library_name name, int cuda_major)
{
    bool exact = cbr_version_parse(name.suffix, NULL).count == 2;
    int release = cbr_release_outside_catalog(name);
    if (release)
        return release >= cbr_releases->cuda ? 0 : exact ? release : LAST_OF_CUDA_10;
    if (name.library == CBR_NVRTC &&
        (cbr_equal(name.suffix, "11.0") || cbr_equal(name.suffix, "11.1")))
        return cbr_version_to_cuda(cbr_version_parse(name.suffix, NULL));
    if (name.library == CBR_CUSOLVER && cbr_equal(name.suffix, "10"))
        return cuda_major == LAST_OF_CUDA_10 / 1000 ? LAST_OF_CUDA_10 : cbr_releases->cuda;
    return 0;
}

int old_release_of(const subject *item)
{
    int major = item->now.cuda_major;
    int oldest = 0;
    CBR_FOR_EACH (const use, wanted, item->now.uses) {
        int release = old_release_in(cbr_parse_library_name(wanted->name), major);
        if (release && (!major || release / 1000 == major) && (!oldest || release < oldest))
            oldest = release;
    }
    return oldest;
}

static const char *conda_fix(const cause *shared, const char *release)
{
    cbr_arena *arena = shared->first->exam->arena;
    const char *packages = cbr_format(arena, "cudatoolkit=%s", release);
    CBR_FOR_EACH (const char, soname, shared->names.list) {
        cbr_library_name name = cbr_parse_library_name(soname);
        if (name.library == CBR_CUDNN || name.library == CBR_NCCL)
            packages = cbr_format(arena, "%s %s%s%s", packages, cbr_libraries[name.library].name,
                                  *name.suffix ? "=" : "", name.suffix);
    }
    const char *folder = cbr_format(arena, "~/" CBR_OWN_WHEELS "/cuda-%s", release);
    return cbr_format(arena, "%s -p %s -c conda-forge %s\n%s",
                      cbr_conda_command(arena, NULL, "create"), folder, packages,
                      cbr_fix_library_path(arena, cbr_path(arena, folder, "lib")));
}

const char *old_cuda_fix(const cause *shared)
{
    const subject *item = shared->first;
    cbr_arena *arena = item->exam->arena;
    const char *release = cbr_cuda_text(arena, shared->old_release);
    const char *build =
        cbr_format(arena, "install a build of %s for a current CUDA", cbr_base_name(item->group));
    const char *old = modules_fix(shared);
    if (!old)
        old = shared->old_release >= FIRST_IN_CONDA
                  ? conda_fix(shared, release)
                  : cbr_format(arena, "install CUDA %s from NVIDIA's archive of toolkits", release);
    if (cbr_release_knows_gpu(shared->old_release, item->now.gpus.newest))
        return cbr_format(arena, "%s\nor %s", old, build);
    return cbr_format(arena,
                      "%s: CUDA %s has no code for this sm_%d GPU\nor, just to make it load:\n%s",
                      build, release, item->now.gpus.newest, old);
}
