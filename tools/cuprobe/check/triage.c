/* A package may ship back ends that it can do without. Their failures are notes. */
#include "exam.h"

#include "report.h"

#include <string.h>

/* The first library that it lacks and that is no part of CUDA proper, such as TensorRT's. */
static const char *absent_extra(const subject *item)
{
    CBR_FOR_EACH (const problem, found, item->now.problems) {
        if (!found->absent || found->severity != CUBRIDGE_ERROR)
            continue;
        if (found->library == CBR_NO_LIBRARY)
            return found->absent;
        /* A binding to one optional library, such as CuPy's nccl.cpython-312.so. */
        bool optional = found->library == CBR_NCCL || found->library == CBR_CUDNN;
        if (optional && strstr(cbr_base_name(item->path), cbr_libraries[found->library].name))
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
    return only_lacks_gpu_code(item) && !has_error(&other->now) &&
                   binary_gpu_code(other->file)->count
               ? "it is for other GPUs"
               : NULL;
}

void set_optional_aside(exam *state)
{
    CBR_FOR_EACH (subject, item, state->subjects) {
        if (!has_error(&item->now) || !item->now.root || cbr_equal(item->path, item->operand))
            continue;
        CBR_FOR_EACH (const subject, other, state->subjects) {
            bool rival = other != item && !other->set_aside && other->now.uses_cuda &&
                         cbr_equal(item->group, other->group);
            const char *why = rival ? outranked_by(state->arena, item, other) : NULL;
            if (!why)
                continue;
            item->set_aside = true;
            cbr_report_add(
                state->run->report,
                (cubridge_diagnostic){
                    only_lacks_gpu_code(item) ? CUBRIDGE_GPU_UNSUPPORTED : CUBRIDGE_LIBRARY_MISSING,
                    CUBRIDGE_NOTE, "", item->path,
                    cbr_format(state->arena, "%s is an optional back end that will not load: %s",
                               cbr_base_name(item->path), why)});
            break;
        }
    }
}
