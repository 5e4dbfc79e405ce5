/* A package may ship back ends that it can do without. Their failures are notes. */
#include "probes/check/verdict/verdict.h"

#include <string.h>

/* A package that always brings a library's wheel along does not mean to do without it. */
static bool is_always_required(const subject *item, const char *name)
{
    const requirement *wanted = own_requirement_for(item, name);
    return wanted && !wanted->extra;
}

/* A program, or a module that importing a package loads, is nobody's back end. PyTorch and its
 * extensions name theirs _C, and load it by other means than an import. */
static bool is_essential(const subject *item)
{
    bool top_level =
        item->site && cbr_equal(cbr_folder_of(item->exam->arena, item->path), item->group);
    return cbr_equal(item->path, item->operand) || binary_is_program(item->file) ||
           (top_level && cbr_starts_with(cbr_base_name(item->path), "_C.")) || is_imported(item);
}

/* The first library that it lacks and that is no part of CUDA proper, such as TensorRT's. */
static const char *absent_extra(const subject *item)
{
    CBR_FOR_EACH (const problem, found, item->now.problems) {
        if (!found->absent || found->severity != CUBRIDGE_ERROR ||
            is_always_required(item, found->absent))
            continue;
        if (found->library == CBR_NO_LIBRARY ||
            (found->library == CBR_DRIVER && !cbr_starts_with(found->absent, "libcuda.")))
            return found->absent;
        /* A binding to one optional library, such as CuPy's nccl.cpython-312.so. */
        const char *name =
            found->absent + (cbr_starts_with(found->absent, "lib") ? strlen("lib") : 0);
        const char *stem = cbr_copy_part(item->exam->arena, name, strcspn(name, "."));
        bool optional = found->library == CBR_NCCL || found->library == CBR_CUDNN;
        if (optional && cbr_find_in_any_case(cbr_base_name(item->path), stem))
            return found->absent;
    }
    return NULL;
}

static bool only_lacks_gpu_code(const subject *item)
{
    CBR_FOR_EACH (const problem, found, item->now.problems)
        if (found->severity == CUBRIDGE_ERROR &&
            (found->library != CBR_NO_LIBRARY || found->absent ||
             (found->code != CUBRIDGE_GPU_UNSUPPORTED && found->code != CUBRIDGE_PTX_TOO_NEW)))
            return false;
    return true;
}

static bool has_gpu_code_that_fits(const subject *item)
{
    CBR_FOR_EACH (const problem, found, item->now.problems)
        if (found->severity == CUBRIDGE_ERROR &&
            (found->code == CUBRIDGE_GPU_UNSUPPORTED || found->code == CUBRIDGE_PTX_TOO_NEW ||
             found->library == CBR_DRIVER))
            return false;
    return binary_gpu_code(item->file)->count > 0;
}

static size_t library_errors(const subject *item)
{
    size_t count = 0;
    CBR_FOR_EACH (const problem, found, item->now.problems)
        count += found->severity == CUBRIDGE_ERROR &&
                 (found->library != CBR_DRIVER || found->code == CUBRIDGE_DRIVER_TOO_OLD ||
                  found->code == CUBRIDGE_GPU_UNSUPPORTED);
    return count;
}

/* All that decides whether one back end makes another dispensable. */
typedef struct standing {
    const char *absent_extra;
    size_t errors;
    int major;
    bool fits_gpu, major_runs, uses_cuda, is_imported;
} standing;

static standing standing_of(const subject *item)
{
    return (standing){.absent_extra = absent_extra(item),
                      .errors = library_errors(item),
                      .major = item->now.cuda_major,
                      .fits_gpu = has_gpu_code_that_fits(item),
                      .major_runs = machine_runs_major(item, item->now.cuda_major),
                      .uses_cuda = item->now.uses_cuda,
                      .is_imported = !item->now.uses_cuda && is_imported(item)};
}

static bool stand_alike(const standing *a, const standing *b)
{
    return !a->absent_extra == !b->absent_extra && a->errors == b->errors && a->major == b->major &&
           a->fits_gpu == b->fits_gpu && a->major_runs == b->major_runs &&
           a->uses_cuda == b->uses_cuda && a->is_imported == b->is_imported;
}

/* Of two that fail, the one to mend is of a major that the machine runs, and then the newer. */
static bool has_better_major(const standing *one, const standing *other)
{
    if (one->errors == 0)
        return true;
    if (one->major_runs != other->major_runs)
        return one->major_runs;
    return one->errors <= other->errors && one->major > other->major;
}

/* Why `other` makes `item` dispensable, or NULL. */
static const char *outranked_by(const subject *item, const standing *own, const standing *other)
{
    cbr_arena *arena = item->exam->arena;
    if (!other->uses_cuda && (own->uses_cuda || !other->is_imported))
        return NULL;
    if (own->absent_extra && !other->absent_extra)
        return cbr_format(arena, "it needs %s", own->absent_extra);
    if (other->major && own->major && other->major != own->major && !other->absent_extra &&
        own->errors && has_better_major(other, own))
        return cbr_format(arena, "it is for CUDA %d, and there is one for CUDA %d", own->major,
                          other->major);
    return other->fits_gpu && only_lacks_gpu_code(item) ? "it is for other GPUs" : NULL;
}

/* A package's thousands of files have only a few standings, so those are compared in their place.
 */
typedef struct rank {
    standing is;
    size_t members;
} rank;

/* One distribution may have several top-level folders, as CuPy has, so a subject has rivals under
 * two names. A provider's module can be replaced only by another in its own folder. */
static const char *name_of_rivals(const subject *item, bool by_owner)
{
    cbr_arena *arena = item->exam->arena;
    const char *file = cbr_base_name(item->path);
    if (cbr_starts_with(file, "cubridge-") && cbr_ends_with(file, ".so"))
        return by_owner ? NULL : cbr_path(arena, cbr_folder_of(arena, item->path), "cubridge-*.so");
    const package *owner = by_owner && item->site ? package_of(item->exam, item->path) : NULL;
    return owner ? owner->record : by_owner ? NULL : item->group;
}

static cbr_list *ranks_around(string_map *packages, const subject *item, bool by_owner)
{
    cbr_arena *arena = item->exam->arena;
    const char *name = name_of_rivals(item, by_owner);
    cbr_list *ranks = name ? map_get(packages, name) : NULL;
    if (name && !ranks)
        map_put(arena, packages, name, ranks = NEW(arena, cbr_list));
    return ranks;
}

static rank *rank_in(cbr_arena *arena, cbr_list *ranks, const standing *wanted)
{
    CBR_FOR_EACH (rank, known, *ranks)
        if (stand_alike(&known->is, wanted))
            return known;
    rank *added = NEW(arena, rank);
    added->is = *wanted;
    cbr_list_add(arena, ranks, added);
    return added;
}

static void count_as_rival(string_map *packages, const subject *item, bool counts)
{
    standing own = standing_of(item);
    for (int by_owner = 0; by_owner <= 1; by_owner++) {
        cbr_list *ranks = ranks_around(packages, item, by_owner);
        rank *its = ranks ? rank_in(item->exam->arena, ranks, &own) : NULL;
        if (its)
            its->members = counts ? its->members + 1 : its->members - 1;
    }
}

static const char *why_optional(string_map *packages, const subject *item)
{
    standing own = standing_of(item);
    const char *why = NULL;
    for (int by_owner = 0; by_owner <= 1; by_owner++) {
        const cbr_list *ranks = ranks_around(packages, item, by_owner);
        for (size_t i = 0; ranks && i < ranks->count && !why; i++) {
            const rank *other = ranks->items[i];
            why = other->members ? outranked_by(item, &own, &other->is) : NULL;
        }
    }
    return why;
}

static void triage(string_map *packages, subject *item)
{
    exam *state = item->exam;
    bool essential = is_essential(item);
    const char *why = essential ? NULL : why_optional(packages, item);
    item->set_aside = why != NULL;
    if (why)
        CBR_REPORT(
            state->report,
            .code = only_lacks_gpu_code(item) ? CUBRIDGE_GPU_UNSUPPORTED : CUBRIDGE_LIBRARY_MISSING,
            .severity = CUBRIDGE_NOTE, .path = item->path,
            .message = cbr_format(state->arena, "%s is an optional back end that will not load: %s",
                                  cbr_base_name(item->path), why));
    /* Nothing shows whether the package loads this file, or goes on without it. */
    else if (item->is_in_doubt || (!essential && item->site && !item->now.uses_cuda))
        doubt_errors(&item->now, 0);
}

static bool fails(const subject *item)
{
    return item->now.root && has_error(&item->now);
}

void set_optional_aside(exam *state)
{
    string_map packages = {0};
    bool any_fails = false;
    CBR_FOR_EACH (const subject, item, state->subjects)
        any_fails |= fails(item);
    if (!any_fails)
        return;
    CBR_FOR_EACH (const subject, item, state->subjects)
        count_as_rival(&packages, item, true);
    CBR_FOR_EACH (subject, item, state->subjects) {
        if (!fails(item))
            continue;
        count_as_rival(&packages, item, false);
        triage(&packages, item);
        if (!item->set_aside)
            count_as_rival(&packages, item, true);
    }
}
