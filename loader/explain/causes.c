#include "loader/explain/causes.h"

#include "loader/base/text.h"

const char *cbr_cause_of_file(cbr_arena *arena, const char *path, const char *reason,
                              const char *found_by)
{
    return cbr_format(arena, "%s %s\nfound  through %s", path, reason, found_by);
}

const char *cbr_further_lines(cbr_arena *arena, const cbr_list *lines)
{
    return lines->count ? cbr_format(arena, "\n%s", cbr_join(arena, lines, "\n")) : "";
}

const char *cbr_cause_of_absence(cbr_arena *arena, const char *headline, const cbr_list *sonames,
                                 const cbr_list *lines)
{
    return cbr_format(arena, "%s\nneeds  %s%s", headline, cbr_join(arena, sonames, ", "),
                      cbr_further_lines(arena, lines));
}

const char *cbr_found_line(cbr_arena *arena, const cbr_candidate *copy, cbr_mention mention)
{
    if (mention == CBR_BY_FLAW)
        return cbr_format(arena, "found  %s, which %s", copy->path, copy->flaw.reason);
    cbr_list facts = {0};
    if (copy->version.count >= 2)
        cbr_list_add(arena, &facts, cbr_version_text(arena, copy->version));
    if (mention == CBR_BY_VERSION_AND_MAJOR && copy->cuda_major)
        cbr_list_add(arena, &facts, cbr_format(arena, "CUDA %d", copy->cuda_major));
    const char *aside =
        facts.count ? cbr_format(arena, " (%s)", cbr_join(arena, &facts, ", ")) : "";
    return cbr_format(arena, "found  %s%s in %s", copy->soname, aside, copy->folder->path);
}
