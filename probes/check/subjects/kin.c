/* What a subject asks about the others. A folder may have thousands that all ask the same, so each
 * question is answered once. */
#include "probes/check/subjects/subjects.h"

static kinship *up_to_date(exam *state)
{
    kinship *kin = &state->kin;
    for (; kin->known < state->subjects.count; kin->known++) {
        const subject *item = state->subjects.items[kin->known];
        cbr_list *members = map_get(&kin->groups, item->group);
        if (!members)
            map_put(state->arena, &kin->groups, item->group, members = NEW(state->arena, cbr_list));
        cbr_list_add(state->arena, members, item);
        kin->answers = (string_map){0};
    }
    return kin;
}

void forget_kin(exam *state)
{
    state->kin = (kinship){0};
}

const cbr_list *subjects_of_group(exam *state, const char *group)
{
    static const cbr_list none;
    const cbr_list *members = map_get(&up_to_date(state)->groups, group);
    return members ? members : &none;
}

const cbr_list *subjects_that(exam *state, const char *group, subject_test *test, const char *about)
{
    cbr_arena *arena = state->arena;
    string_map *answers = &up_to_date(state)->answers;
    const char *question = cbr_format(arena, "%jx %s//%s", (uintmax_t)(uintptr_t)test,
                                      group ? group : "", about ? about : "");
    cbr_list *passed = map_get(answers, question);
    if (passed)
        return passed;
    map_put(arena, answers, question, passed = NEW(arena, cbr_list));
    const cbr_list *among = group ? subjects_of_group(state, group) : &state->subjects;
    CBR_FOR_EACH (const subject, item, *among)
        if (test(item, about))
            cbr_list_add(arena, passed, item);
    return passed;
}

bool any_of_its_group(const subject *item, subject_test *test)
{
    return subjects_that(item->exam, item->group, test, item->operand)->count > 0;
}
