#include "probes/packages/nvidia_wheels.h"

#include "loader/base/text.h"

#include <string.h>

nvidia_wheel parse_wheel_name(cbr_arena *arena, const char *name)
{
    if (!cbr_starts_with(name, "nvidia-"))
        return (nvidia_wheel){0};
    nvidia_wheel wheel = {.component = cbr_replace(arena, name + strlen("nvidia-"), "-", "_")};
    const char *last = strrchr(wheel.component, '_');
    if (last && cbr_starts_with(last, "_cu") &&
        cbr_parse_count(last + strlen("_cu"), 31, &wheel.cuda_major))
        wheel.component = cbr_copy_part(arena, wheel.component, (size_t)(last - wheel.component));
    else if (cbr_majors[0].shares_wheel_folder)
        wheel.cuda_major = cbr_majors[0].number;
    return wheel;
}

const char *wheel_name_of(cbr_arena *arena, const cbr_edition *edition)
{
    return edition->pip ? cbr_copy_part(arena, edition->pip, strcspn(edition->pip, "=<>~")) : "";
}

/* Outside the catalog a wheel is named for its library, as nvidia-nvfatbin is for libnvfatbin. */
bool is_named_for_library(cbr_arena *arena, nvidia_wheel wheel, const char *soname)
{
    const char *stem = cbr_equal(wheel.component, "nvtx")
                           ? "nvtoolsext"
                           : cbr_replace(arena, wheel.component, "cuda_", "");
    return cbr_starts_with(canonical_name(arena, soname),
                           canonical_name(arena, cbr_format(arena, "lib%s", stem)));
}

cbr_list editions_in_wheel(cbr_arena *arena, const char *name)
{
    cbr_list editions = {0};
    for (const cbr_edition *edition = cbr_editions; edition->suffix; edition++)
        if (edition->pip && cbr_starts_with(edition->pip, name) &&
            cbr_equal(wheel_name_of(arena, edition), name))
            cbr_list_add(arena, &editions, edition);
    return editions;
}

/* A series such as 12.4 stands for its last patch release, which "==12.4.1" does not allow. */
static bool allows_series(cbr_arena *arena, const char *versions, cbr_version series)
{
    const char *last = cbr_format(arena, "%s.9999", cbr_version_text(arena, series));
    return version_satisfies(arena, last, versions);
}

/* The bound of each clause, and for "<12.5" the series before it. */
static const char *newest_named(cbr_arena *arena, const char *versions, int major, bool as_floors)
{
    const char *newest = NULL;
    cbr_list clauses = cbr_split(arena, versions, ",");
    CBR_FOR_EACH (const char, clause, clauses) {
        const char *bound = cbr_replace(arena, clause + strspn(clause, "<>=!~"), ".*", "");
        cbr_version named = cbr_version_parse(bound, NULL);
        bool is_floor = *clause == '>' || (*clause == '~' && named.count < 3);
        bool is_allowed = version_satisfies(arena, bound, versions);
        if (named.count < 2 || named.part[0] != major || is_floor != as_floors || *clause == '!')
            continue;
        if (!is_allowed && *clause == '<' && !named.part[2] && named.part[1])
            named = (cbr_version){2, {major, named.part[1] - 1}};
        else if (!is_allowed && *clause == '<' && named.part[2])
            named.part[2]--;
        if (!is_allowed && !allows_series(arena, versions, named))
            continue;
        if (!is_allowed || *clause == '~') {
            named.count = *clause == '~' ? 2 : named.count;
            bound = cbr_version_text(arena, named);
        }
        if (!newest || version_satisfies(arena, bound, cbr_format(arena, ">%s", newest)))
            newest = bound;
    }
    return newest;
}

static cbr_version newest_release_allowed(cbr_arena *arena, int major, const char *versions)
{
    cbr_version newest = {0};
    for (const cbr_release *release = cbr_releases; release->cuda; release++)
        if (release->cuda / 1000 == major &&
            allows_series(arena, versions, cbr_version_from_cuda(release->cuda)))
            newest = cbr_version_from_cuda(release->cuda);
    return newest;
}

/* Of a library with numbers of its own, the catalog knows only where it began to drop GPUs. */
static cbr_version first_without_old_gpus(const cbr_edition *edition, int own_major)
{
    enum { NEWEST_SM = 130 };
    int oldest_sm = cbr_oldest_sm_of(edition->cuda_major);
    cbr_version known = {0};
    for (int sm = oldest_sm; sm < NEWEST_SM; sm++) {
        cbr_version drop =
            cbr_versions_that_suit(edition->library, edition->cuda_major, 0, sm, sm).below;
        known = drop.count >= 2 && drop.part[0] == own_major ? drop : known;
    }
    return known;
}

const char *version_pip_takes(cbr_arena *arena, const cbr_edition *edition, const char *versions)
{
    cbr_version any = cbr_edition_version(edition);
    int major = any.part[0];
    bool pinned = false;
    const char *oldest = oldest_allowed(arena, versions, &pinned);
    /* cuFile's soname says nothing of its version, and CUPTI 11's has the minor one too. */
    if (any.count == 0)
        return oldest ? cbr_replace(arena, oldest, ".*", "") : "0";
    if (any.count > 1)
        return allows_series(arena, versions, any) ||
                       (oldest && !cbr_version_compare(cbr_version_parse(oldest, NULL), any))
                   ? cbr_version_text(arena, any)
                   : NULL;
    bool follows = cbr_libraries[edition->library].follows_toolkit;
    cbr_version known = follows ? newest_release_allowed(arena, major, versions)
                                : first_without_old_gpus(edition, major);
    if (!allows_series(arena, versions, any)) {
        const char *capped = newest_named(arena, versions, major, false);
        /* There was no CUDA 12.7, for "<12.8" to take. */
        return follows && known.count && (!capped || strchr(versions, '<'))
                   ? cbr_version_text(arena, known)
                   : capped;
    }
    const char *floor = newest_named(arena, versions, major, true);
    if (floor && (known.count || follows) &&
        (!known.count || cbr_version_compare(cbr_version_parse(floor, NULL), known) > 0))
        return floor;
    return cbr_version_text(arena, known.count ? known : any);
}

/* The release of the toolkit that the versions hold it to, as a clause; or NULL. */
static const char *toolkit_release(cbr_arena *arena, const char *versions, int major)
{
    const cbr_edition *runtime = cbr_edition_of(CBR_CUDART, major);
    const char *taken = runtime && !allows_series(arena, versions, (cbr_version){1, {major}})
                            ? version_pip_takes(arena, runtime, versions)
                            : NULL;
    cbr_version release = cbr_version_parse(taken ? taken : "", NULL);
    return taken ? cbr_format(arena, "==%d.%d.*", major, release.part[1]) : NULL;
}

static int toolkit_major(cbr_arena *arena, const char *versions)
{
    for (const cbr_major *major = cbr_majors; major->number; major++)
        if (version_pip_takes(arena, cbr_edition_of(CBR_CUDART, major->number), versions))
            return major->number;
    return 0;
}

static void add_requirement(cbr_arena *arena, cbr_list *all, const char *name, const char *versions)
{
    requirement *inner = NEW(arena, requirement);
    *inner = (requirement){.name = name, .versions = versions};
    cbr_list_add(arena, all, inner);
}

/* It has an extra named for each library. Its "all" leaves out those that are released apart, and
 * its nvJitLink may be any later one. */
cbr_list toolkit_requirements(cbr_arena *arena, const requirement *outer)
{
    cbr_list all = {0};
    int major = toolkit_major(arena, outer->versions);
    const char *release = toolkit_release(arena, outer->versions, major);
    cbr_set wanted = 0;
    CBR_FOR_EACH (const char, extra, outer->extras) {
        wanted |=
            cbr_equal(extra, "all") ? CBR_TOOLKIT_LIBRARIES : CBR_BIT(cbr_library_named(extra));
    }
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        const cbr_edition *edition = wanted & CBR_BIT(id) ? cbr_edition_of(id, major) : NULL;
        const char *name = edition ? wheel_name_of(arena, edition) : "";
        bool in_step = release && cbr_libraries[id].follows_toolkit && id != CBR_NVJITLINK;
        if (*name && !cbr_libraries[id].apart)
            add_requirement(arena, &all, name, in_step ? release : edition->pip + strlen(name));
    }
    const cbr_major *row = cbr_major_numbered(major);
    if (row && (cbr_list_has(&outer->extras, "nvtx") || cbr_list_has(&outer->extras, "all")))
        add_requirement(arena, &all,
                        row->shares_wheel_folder ? "nvidia-nvtx"
                                                 : cbr_format(arena, "nvidia-nvtx-cu%d", major),
                        release ? release : "");
    return all;
}

cbr_list needs_of_wheel(cbr_arena *arena, const cbr_edition *edition, const char *version)
{
    /* From the METADATA and the DT_NEEDED entries of the real wheels. */
    static const wheel_need needs[] = {
        {CBR_CUSOLVER, CBR_CUBLAS, .is_linked = true},
        {CBR_CUSOLVER, CBR_CUSPARSE, 12, .is_linked = true},
        {CBR_CUSOLVER, CBR_CUSPARSE, 13, .is_linked = true},
        {CBR_CUSOLVER, CBR_NVJITLINK, .is_linked = true},
        {CBR_CUSPARSE, CBR_NVJITLINK, .is_linked = true},
        {CBR_CUFFT, CBR_NVJITLINK, .since = "11.3"},
        {CBR_CUDSS, CBR_CUBLAS, .is_linked = true},
        {CBR_CUDSS, CBR_NVRTC, .since = "1", .is_linked = true},
        {CBR_CUDNN, CBR_CUBLAS},
        {CBR_CUDNN, CBR_NVRTC, 11, .since = "8.9.6"},
        {CBR_CUBLAS, CBR_NVRTC, 12, .since = "12.9.2"},
        {CBR_CUBLAS, CBR_NVRTC, 13, .since = "13.4"},
        {CBR_CURAND, CBR_CUDART, 13, .since = "10.4.5"},
    };
    cbr_list found = {0};
    for (const wheel_need *need = needs; need < needs + CBR_COUNT(needs); need++)
        if (need->user == edition->library &&
            (!need->cuda_major || need->cuda_major == edition->cuda_major) &&
            cbr_edition_of(need->needed, edition->cuda_major) &&
            cbr_version_compare(cbr_version_parse(version, NULL),
                                cbr_version_parse(need->since ? need->since : "", NULL)) >= 0)
            cbr_list_add(arena, &found, need);
    return found;
}
