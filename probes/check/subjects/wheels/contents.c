/* The subjects in a wheel: those of its package, as if that had been named, and its programs. */
#include "probes/check/subjects/wheels/wheels.h"

#include <string.h>

static bool is_importable(const char *top)
{
    return !cbr_ends_with(top, ".dist-info") && !cbr_ends_with(top, ".libs");
}

/* The package that is named most like the wheel, as cupy is like cupy-cuda12x. Failing that, it is
 * the one with binaries, and failing all the metadata stands for the wheel. */
static const char *main_package(exam *state, const placed_wheel *wheel)
{
    cbr_arena *arena = state->arena;
    cbr_list tops = top_levels_of(arena, wheel);
    cbr_list paths = binaries_of(state, wheel);
    const char *best = cbr_path(arena, wheel->home->site, wheel->given->file.dist_info);
    size_t best_rank = 0;
    CBR_FOR_EACH (const char, top, tops) {
        const char *base = cbr_base_name(top);
        const char *name = canonical_name(arena, cbr_copy_part(arena, base, strcspn(base, ".")));
        size_t rank = 1;
        CBR_FOR_EACH (const char, path, paths)
            rank = cbr_path_within(path, top) ? 2 : rank;
        if (cbr_starts_with(wheel->given->file.name, name) && !cbr_equal(name, "nvidia"))
            rank += 2 * strlen(name);
        if (is_importable(top) && rank > best_rank) {
            best = top;
            best_rank = rank;
        }
    }
    return best;
}

static bool shows_cuda(binary *file)
{
    CBR_FOR_EACH (const char, name, file->elf.needed)
        if (is_nvidia_library(name))
            return true;
    return binary_gpu_code(file)->count || binary_cuda_names(file)->count;
}

/* A package's own programs and NVIDIA's libraries are no subjects where it is installed. They are
 * in a wheel that has no other use for CUDA, and so is whatever lands outside site-packages. */
static void add_other_binaries(exam *state, const placed_wheel *wheel)
{
    cbr_list paths = binaries_of(state, wheel);
    string_map needed = {0};
    bool has_cuda_library = false;
    CBR_FOR_EACH (const char, path, paths) {
        binary *file = binary_at(&state->ldso.files, path);
        CBR_FOR_EACH (const char, name, file->elf.needed)
            map_put(state->arena, &needed, name, path);
        const char *name = cbr_base_name(path);
        has_cuda_library =
            has_cuda_library || (looks_like_library(name) && !is_nvidia_library(name) &&
                                 !strstr(path, "-packages/nvidia/") && shows_cuda(file));
    }
    CBR_FOR_EACH (const char, path, paths) {
        binary *file = binary_at(&state->ldso.files, path);
        const char *name = file->elf.soname ? file->elf.soname : cbr_base_name(path);
        bool is_inside = cbr_path_within(path, wheel->home->site);
        bool is_wanted =
            !is_inside || (!has_cuda_library && (is_nvidia_library(name) || shows_cuda(file)));
        if (is_wanted && file->elf.dynamic_count && !map_get(&needed, name) &&
            !strstr(path, "/stubs/"))
            add_subject_at(state, path, wheel->operand, NULL);
    }
}

static void add_contents(exam *state, const placed_wheel *wheel)
{
    cbr_list tops = top_levels_of(state->arena, wheel);
    CBR_FOR_EACH (const char, top, tops)
        if (!cbr_equal(top, wheel->operand))
            add_top_level(state, top, wheel->operand);
    add_other_binaries(state, wheel);
}

/* A wheel that another requires is not asked to have CUDA support of its own, and may never be
 * imported. */
void add_wheel_subjects(exam *state, const wheel_home *home)
{
    CBR_FOR_EACH (placed_wheel, wheel, home->wheels)
        if (!wheel->required_by)
            wheel->operand = main_package(state, wheel);
    CBR_FOR_EACH (placed_wheel, wheel, home->wheels) {
        if (wheel->required_by)
            continue;
        add_module(state, wheel->operand);
        add_contents(state, wheel);
    }
    size_t certain = state->subjects.count;
    CBR_FOR_EACH (placed_wheel, wheel, home->wheels) {
        const placed_wheel *first = wheel;
        while (first->required_by)
            first = first->required_by;
        wheel->operand = first->operand;
        if (wheel != first && !editions_in_wheel(state->arena, wheel->given->file.name).count &&
            !cbr_starts_with(wheel->given->file.name, "nvidia-"))
            add_contents(state, wheel);
    }
    CBR_FOR_EACH (subject, item, state->subjects)
        item->is_in_doubt |= item_at >= certain;
}
