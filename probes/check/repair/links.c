/* The links of a plan. */
#include "probes/check/repair/repair.h"

void add_link(cbr_arena *arena, repair *plan, const char *name, const char *target)
{
    if (cbr_list_has(&plan->names, name))
        return;
    map_put(arena, &plan->links, name, target);
    cbr_list_add(arena, &plan->names, name);
}

void link_file(subject *item, repair *plan, const char *path)
{
    const binary *file = binary_at(&item->exam->ldso.files, path);
    if (file->status == CUBRIDGE_OK)
        add_link(item->exam->arena, plan, file->elf.soname ? file->elf.soname : cbr_base_name(path),
                 path);
}

void link_with_parts(subject *item, repair *plan, const cbr_candidate *candidate)
{
    CBR_FOR_EACH (const char, part, candidate->parts)
        link_file(item, plan, part);
    link_file(item, plan, candidate->path);
}

/* The subject may also ask by another name, such as libcudart.so. */
void link_candidate(subject *item, repair *plan, const cbr_candidate *candidate, int cuda_major)
{
    link_with_parts(item, plan, candidate);
    CBR_FOR_EACH (const use, wanted, item->now.uses)
        if (wanted->library == candidate->library &&
            !cbr_parse_library_name(wanted->name).renamed && !is_outside_catalog(wanted->name) &&
            major_for(item, wanted->name) == cuda_major)
            add_link(item->exam->arena, plan, wanted->name, candidate->path);
}
