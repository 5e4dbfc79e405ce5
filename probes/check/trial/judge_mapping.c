/* Sound libraries that ld.so refuses all the same, for its age or for how they are asked for.
 * cbr_elf_open() finds those that every ld.so refuses. */
#include "probes/check/trial/trial.h"

#include <unistd.h>

/* Old releases of patchelf leave such segments, which go unnoticed on a newer glibc. */
static bool breaks_own_alignment(const cbr_elf *elf)
{
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        if (segment->p_type == PT_LOAD &&
            (segment->p_align % (uint64_t)getpagesize() != 0 ||
             (segment->p_vaddr - segment->p_offset) & (segment->p_align - 1)))
            return true;
    }
    return false;
}

static void add_refusal(subject *item, trial *tried, const loaded *object, cubridge_status code,
                        const char *reason, const char *fix)
{
    ADD_PROBLEM(item, tried, .code = code, .severity = CUBRIDGE_ERROR,
                .library = binary_library(object->file), .path = object->path,
                .message = cbr_cause_of_file(item->exam->arena, shown_path(object), reason,
                                             object->found_by),
                .fix = fix);
}

void judge_mapping(subject *item, trial *tried)
{
    const ldso_process *process = &tried->process;
    bool is_strict = ldso_rules_of(&tried->process)->ldso->heeds_segment_alignment;
    bool opens = tried->root == process->program || is_python_module(item->path);
    CBR_FOR_EACH (const loaded, object, process->objects) {
        const cbr_elf *elf = &object->file->elf;
        if (object == process->program)
            continue;
        if (is_strict && breaks_own_alignment(elf))
            add_refusal(item, tried, object, CUBRIDGE_DAMAGED_FILE,
                        "has a segment that is not aligned as glibc demands before 2.35",
                        "install another build of it, or use a newer system's container");
        else if (opens && cbr_elf_tag(elf, DT_FLAGS_1) & DF_1_NOOPEN &&
                 ldso_is_opened_later(process, object))
            add_refusal(item, tried, object, CUBRIDGE_PERMISSION_DENIED,
                        "is linked with -z nodlopen, so dlopen refuses it",
                        preload_fix(item->exam->arena, "load it as the program starts",
                                    object->file->real_path));
    }
}
