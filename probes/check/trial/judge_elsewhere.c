/* What a verdict for a profiled machine takes on trust. */
#include "probes/check/trial/trial.h"

static void add_note(subject *item, trial *tried, const char *path, const char *message)
{
    ADD_PROBLEM(item, tried, .code = CUBRIDGE_CANNOT_TELL, .severity = CUBRIDGE_NOTE,
                .library = CBR_NO_LIBRARY, .path = path, .message = message, .fix = "");
}

void judge_elsewhere(subject *item, trial *tried)
{
    cbr_arena *arena = item->exam->arena;
    CBR_FOR_EACH (const loaded, object, tried->process.objects) {
        const char *folder = cbr_folder_of(arena, object->path);
        if (elsewhere_is_unseen(object->file) && item->exam->ldso.there->ldso)
            add_note(item, tried, object->name,
                     cbr_format(arena,
                                "that machine has %s and this one has not, so its symbols and its "
                                "own needs were not seen",
                                object->name));
        else if (cbr_equal(object->found_by, ELSEWHERE_LIBRARY_PATH))
            add_note(item, tried, folder,
                     cbr_format(arena,
                                "a job needs %s on its LD_LIBRARY_PATH, as it was when the profile "
                                "was taken",
                                folder));
    }
}
