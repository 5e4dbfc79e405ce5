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

/* Why `other` makes `item` dispensable, or NULL. */
static const char *outranked_by(cbr_arena *arena, const subject *item, const subject *other)
{
    const char *extra = absent_extra(item);
    if (extra && !absent_extra(other))
        return cbr_format(arena, "it needs %s", extra);
    int major = other->now.cuda_major;
    if (major && item->now.cuda_major && major != item->now.cuda_major) {
        size_t own = library_errors(item);
        size_t theirs = library_errors(other);
        if (!absent_extra(other) && own &&
            (theirs == 0 || (theirs <= own && major > item->now.cuda_major && !extra)))
            return cbr_format(arena, "it is for CUDA %d, and there is one for CUDA %d",
                              item->now.cuda_major, major);
    }
    return only_lacks_gpu_code(item) && has_gpu_code_that_fits(other) ? "it is for other GPUs"
                                                                      : NULL;
}

/* One distribution may have several top-level folders, as CuPy has. */
static bool are_of_one_package(const subject *a, const subject *b)
{
    const package *owner = a->site && b->site ? package_of(a->exam, a->path) : NULL;
    return cbr_equal(a->group, b->group) || (owner && owner == package_of(a->exam, b->path));
}

static const char *why_optional(const subject *item)
{
    CBR_FOR_EACH (const subject, other, item->exam->subjects) {
        bool rival = other != item && !other->set_aside && are_of_one_package(item, other) &&
                     (other->now.uses_cuda || (!item->now.uses_cuda && is_imported(other)));
        const char *why = rival ? outranked_by(item->exam->arena, item, other) : NULL;
        if (why)
            return why;
    }
    return NULL;
}

void set_optional_aside(exam *state)
{
    CBR_FOR_EACH (subject, item, state->subjects) {
        if (!has_error(&item->now) || !item->now.root)
            continue;
        bool essential = is_essential(item);
        const char *why = essential ? NULL : why_optional(item);
        item->set_aside = why != NULL;
        if (why)
            CBR_REPORT(state->report,
                       .code = only_lacks_gpu_code(item) ? CUBRIDGE_GPU_UNSUPPORTED
                                                         : CUBRIDGE_LIBRARY_MISSING,
                       .severity = CUBRIDGE_NOTE, .path = item->path,
                       .message = cbr_format(state->arena,
                                             "%s is an optional back end that will not load: %s",
                                             cbr_base_name(item->path), why));
        /* Nothing shows whether the package loads this file, or goes on without it. */
        else if (item->is_in_doubt || (!essential && item->site && !item->now.uses_cuda))
            doubt_errors(&item->now, 0);
    }
}
