/* Toolkits from before the catalog's sonames. They have no wheels, but conda-forge keeps some. */
#include "probes/check/verdict/cause.h"

/* conda-forge's cudatoolkit starts here. */
enum { FIRST_IN_CONDA = 9020 };

/* Until 10.0 every soname held the release. cudart's did through 10.2, and NVRTC's through 11.1.
 * For the others that end in 10, the last release with that soname serves. */
static int release_in(const char *soname, bool *exact)
{
    cbr_library_name name = cbr_parse_library_name(soname);
    cbr_version version = cbr_version_parse(name.suffix, NULL);
    int cuda = version.part[0] <= 11 ? cbr_version_to_cuda(version) : 0;
    int limit = name.library == CBR_NVRTC ? 11010 : name.library == CBR_CUDART ? 10020 : 10000;
    if (name.library >= CBR_DRIVER || name.library == CBR_CUDNN || name.library == CBR_NCCL)
        return 0;
    *exact = version.count == 2;
    if (*exact)
        return cuda <= limit ? cuda : 0;
    if (version.part[0] != 10 || !is_outside_catalog(soname))
        return 0;
    return name.library == CBR_CUSOLVER ? 11000 : 10020;
}

int old_release_of(const subject *item)
{
    int guess = 0;
    CBR_FOR_EACH (const use, wanted, item->now.uses) {
        bool exact = false;
        int release = wanted->object && wanted->by_name ? 0 : release_in(wanted->name, &exact);
        if (release && exact)
            return release;
        guess = release && (!guess || release < guess) ? release : guess;
    }
    return guess;
}

static const char *conda_fix(const cause *shared, const char *release)
{
    cbr_arena *arena = shared->first->exam->arena;
    const char *packages = cbr_format(arena, "cudatoolkit=%s", release);
    CBR_FOR_EACH (const char, soname, shared->names) {
        cbr_library_name name = cbr_parse_library_name(soname);
        if (name.library == CBR_CUDNN || name.library == CBR_NCCL)
            packages = cbr_format(arena, "%s %s%s%s", packages, cbr_libraries[name.library].name,
                                  *name.suffix ? "=" : "", name.suffix);
    }
    const char *folder = cbr_format(arena, "~/" CBR_OWN_WHEELS "/cuda-%s", release);
    return cbr_format(arena,
                      "%s -p %s -c conda-forge %s\n"
                      "export LD_LIBRARY_PATH=%s/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}",
                      cbr_conda_command(arena, NULL, "create"), folder, packages, folder);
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
