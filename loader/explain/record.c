/* Every candidate goes into the report, with the reason why it lost. */
#include "loader/explain/explain.h"

#include "loader/base/text.h"
#include "loader/report/log.h"
#include "loader/report/report.h"

static const cbr_candidate *winner_for(const cbr_lookup *lookup, cbr_library_id library)
{
    return library == CBR_DRIVER ? lookup->driver : lookup->choice.chosen[library];
}

static cbr_verdict judge_driver(cbr_lookup *lookup, const cbr_candidate *driver)
{
    cbr_verdict verdict = cbr_judge_driver(&lookup->question, driver);
    if (verdict.code)
        return verdict;
    if (driver->failure.code)
        return cbr_failure_as_verdict(&lookup->arena, driver);
    if (cbr_driver_is_dormant(driver))
        return (cbr_verdict){CUBRIDGE_NOT_ON_PATH,
                             "is a compat driver that is not on the library path"};
    return driver->tried ? verdict : cbr_driver_doubt(&lookup->arena, &lookup->machine, driver);
}

static cbr_verdict judge_in_context(cbr_lookup *lookup, const cbr_candidate *candidate)
{
    const cbr_question *question = &lookup->question;
    cbr_arena *arena = &lookup->arena;
    int own = candidate->cuda_major;
    if (candidate->library == CBR_DRIVER)
        return judge_driver(lookup, candidate);
    if (candidate->library > CBR_DRIVER)
        return cbr_judge_of_driver(question, &lookup->machine, candidate);
    if (candidate->flaw.code)
        return candidate->flaw;
    cbr_verdict machine = own ? cbr_judge_major(question, own) : (cbr_verdict){CUBRIDGE_OK};
    if (machine.code)
        return (cbr_verdict){machine.code,
                             cbr_format(arena, "cannot run here: %s", machine.reason)};

    int major =
        lookup->choice.cuda_major ? lookup->choice.cuda_major : cbr_only_member(question->majors);
    if (!major)
        major = own ? own
                    : cbr_first_member(
                          cbr_majors_of_name(cbr_parse_any_library_name(candidate->soname)));
    cbr_verdict verdict = cbr_judge(question, candidate, major);
    for (cbr_library_id id = 0; id < CBR_DRIVER && !verdict.code; id++) {
        const cbr_candidate *user = lookup->choice.chosen[id];
        if (user && user->needs[candidate->library] &&
            (verdict = cbr_judge_pair(arena, user, candidate)).code)
            verdict = (cbr_verdict){
                CUBRIDGE_MIXED_INSTALLS,
                cbr_format(arena, "%s, so it cannot serve %s", verdict.reason, user->path)};
    }
    return verdict.code ? verdict : cbr_drawback(question, candidate);
}

static cbr_verdict why_it_lost(cbr_lookup *lookup, const cbr_candidate *candidate, bool succeeded)
{
    cbr_verdict verdict = judge_in_context(lookup, candidate);
    const cbr_candidate *winner = winner_for(lookup, candidate->library);
    if (verdict.code)
        return verdict;
    if (winner && winner != candidate)
        return (cbr_verdict){CUBRIDGE_OK,
                             cbr_format(&lookup->arena, "ranks after %s", winner->path)};
    return (cbr_verdict){CUBRIDGE_OK,
                         succeeded ? "is not needed" : "is usable, but the set is not"};
}

/* An add-on that a survey has merely come across is no reason for a warning. */
static bool matters(const cbr_lookup *lookup, cbr_library_id library)
{
    return (CBR_CORE_LIBRARIES | lookup->wants.libraries) & CBR_BIT(library);
}

/* A set that is older than the GPU is one fact, not one for each library. */
static bool repeats_drawback(const cbr_lookup *lookup, const cbr_candidate *candidate,
                             cbr_verdict drawback)
{
    for (cbr_library_id id = 0; id < candidate->library; id++)
        if (lookup->choice.chosen[id] && matters(lookup, id) &&
            cbr_drawback(&lookup->question, lookup->choice.chosen[id]).code == drawback.code)
            return true;
    return false;
}

/* A driver is chosen against the evidence of its files only if there is no other. */
static void record_doubt(cbr_lookup *lookup, const cbr_candidate *driver)
{
    cbr_verdict doubt = cbr_driver_doubt(&lookup->arena, &lookup->machine, driver);
    if (doubt.code && !driver->tried && !driver->loaded && driver->folder->tier != CBR_PINNED)
        cbr_explain_candidate(lookup, driver, doubt, CUBRIDGE_WARNING);
}

/* A driver's release is spelt with its zeros, as in 580.65.06. */
static const char *version_text(cbr_arena *arena, const cbr_candidate *candidate)
{
    if (candidate->library > CBR_DRIVER && candidate->release.count &&
        cbr_version_compare(candidate->release, candidate->version) == 0)
        return cbr_driver_release(candidate);
    return candidate->version.count >= 2 ? cbr_version_text(arena, candidate->version) : "";
}

static void record(cbr_lookup *lookup, const cbr_candidate *candidate, bool succeeded)
{
    bool selected = candidate == winner_for(lookup, candidate->library) &&
                    (succeeded || candidate->library == CBR_DRIVER);
    cbr_verdict verdict =
        selected ? (cbr_verdict){CUBRIDGE_OK, ""} : why_it_lost(lookup, candidate, succeeded);
    cbr_report_add_candidate(
        lookup->report, (cubridge_candidate){.name = cbr_libraries[candidate->library].name,
                                             .soname = candidate->soname,
                                             .path = candidate->path,
                                             .version = version_text(&lookup->arena, candidate),
                                             .found_by = candidate->folder->found_by,
                                             .reason = verdict.reason,
                                             .code = verdict.code,
                                             .cuda_major = candidate->cuda_major,
                                             .selected = selected,
                                             .verified = candidate->verified});
    cbr_log(lookup->settings.log, "%s %s %s", selected ? "select" : "reject", candidate->path,
            verdict.reason);

    cbr_verdict drawback = cbr_drawback(&lookup->question, candidate);
    if (selected && drawback.code && matters(lookup, candidate->library) &&
        !repeats_drawback(lookup, candidate, drawback))
        cbr_explain_candidate(lookup, candidate, drawback, CUBRIDGE_WARNING);
    /* A broken file that was passed over is harmless here, but may trip up other programs. */
    bool broken = candidate->flaw.code && !candidate->stand_in && !cbr_driver_is_dormant(candidate);
    if (!selected && succeeded && broken && matters(lookup, candidate->library) &&
        winner_for(lookup, candidate->library))
        cbr_explain_candidate(lookup, candidate, candidate->flaw, CUBRIDGE_NOTE);
}

static void record_remarks_on_set(cbr_lookup *lookup)
{
    const cbr_choice *choice = &lookup->choice;
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        if (choice->absent_companions & CBR_BIT(id))
            CBR_REPORT(lookup->report, .code = CUBRIDGE_LIBRARY_MISSING, .severity = CUBRIDGE_NOTE,
                       .library = cbr_libraries[id].name,
                       .message =
                           cbr_format(&lookup->arena,
                                      "there is no %s for CUDA %d, which some features of the "
                                      "chosen libraries open at run time",
                                      cbr_libraries[id].title, choice->cuda_major));
    cbr_set in_use = lookup->question.loaded_majors;
    if (in_use && !(in_use & CBR_BIT(choice->cuda_major)) &&
        lookup->wants.libraries & CBR_TOOLKIT_LIBRARIES)
        CBR_REPORT(lookup->report, .code = CUBRIDGE_MIXED_INSTALLS, .severity = CUBRIDGE_WARNING,
                   .message = cbr_format(
                       &lookup->arena,
                       "these libraries are of CUDA %d, in a process that has loaded CUDA %d",
                       choice->cuda_major, cbr_first_member(in_use)),
                   .fix = "do not pass handles from one to the other");
}

void cbr_record_candidates(cbr_lookup *lookup, bool succeeded)
{
    if (!lookup->report && !lookup->settings.log)
        return;
    for (size_t id = CBR_LIBRARY_COUNT; id-- > 0;)
        CBR_FOR_EACH (const cbr_candidate, candidate, lookup->inventory.candidates[id])
            record(lookup, candidate, succeeded);
    if (lookup->driver)
        record_doubt(lookup, lookup->driver);
    if (succeeded && lookup->choice.cuda_major)
        record_remarks_on_set(lookup);
    CBR_FOR_EACH (const cubridge_diagnostic, note, lookup->inventory.skipped)
        cbr_report_add(lookup->report, *note);
}
