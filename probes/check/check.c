#include "probes/check/check.h"

#include "probes/check/scratch.h"

bool exam_begin(exam *state, const probe *asker, inquiry how)
{
    *state = (exam){
        .arena = asker->arena, .report = asker->report, .seconds = asker->seconds, .inquiry = how};
    state->driver_probe = new_driver_probe(state->arena, state->seconds);
    cubridge_status status = cbr_survey_begin(&state->survey, state->report);
    if (!state->survey.machine)
        on_no_memory();
    ldso_machine_read(state->arena, state->survey.machine, &state->ldso);
    return status == CUBRIDGE_OK;
}

void exam_end(exam *state)
{
    scratch_remove(state);
    cbr_survey_end(&state->survey);
}

bool exam_found_cuda(const exam *state)
{
    CBR_FOR_EACH (const subject, item, state->subjects)
        if (item->now.uses_cuda)
            return true;
    return false;
}

static bool uses_cuda_within(const subject *item, const char *operand)
{
    return item->now.uses_cuda && cbr_equal(item->operand, operand);
}

/* In a folder that uses CUDA, the files that do not are none of our business, unless importing the
 * package that was named would load them. */
static bool matters(const subject *item)
{
    bool in_environment = is_in_named_environment(item);
    if (item->now.uses_cuda || item->file->status || cbr_equal(item->path, item->operand))
        return true;
    if (in_environment || (item->site && !cbr_path_within(item->path, item->operand)))
        return !in_environment && !item->is_in_doubt && is_imported(item);
    return !any_of_its_group(item, uses_cuda_within) || is_imported(item);
}

static void examine(exam *state)
{
    /* Programs go first, since a plugin beside one starts with what that has loaded. */
    for (int programs = 1; programs >= 0; programs--)
        CBR_FOR_EACH (subject, item, state->subjects)
            if (binary_is_program(item->file) == programs)
                trial_link(item, NULL, &item->now);
    CBR_FOR_EACH (subject, item, state->subjects)
        if (binary_is_program(item->file))
            CBR_FOR_EACH (const loaded, object, item->now.process.objects)
                definers_add(state->arena, &state->hosts, object->file, object->path);
    cbr_list kept = {0};
    CBR_FOR_EACH (subject, item, state->subjects)
        if (matters(item))
            cbr_list_add(state->arena, &kept, item);
    state->subjects = kept;
    forget_kin(state);

    ask_libraries(state);
    CBR_FOR_EACH (subject, item, state->subjects)
        trial_judge(item, &item->now);
    set_optional_aside(state);
}

static void find_repairable(exam *state)
{
    CBR_FOR_EACH (subject, item, state->subjects) {
        repair plan = {0};
        trial repaired;
        if (item->set_aside || !has_error(&item->now))
            continue;
        plan_repair(item, &plan, &repaired);
        item->repairable = !has_error(&repaired);
    }
}

/* Stand-ins are only weighed where the real libraries on this machine are not enough. */
static cbr_list weigh_shim(exam *state)
{
    cbr_list verdicts = {0};
    CBR_FOR_EACH (subject, item, state->subjects) {
        repair plan = {.may_stand_in = true};
        trial shimmed = item->now;
        if (item->set_aside)
            continue;
        if (!item->repairable)
            plan_repair(item, &plan, &shimmed);
        const shim_verdict *verdict = add_shim_verdict(&verdicts, item, &shimmed);
        if (verdict && plan.has_stand_ins) {
            item->shim_repairs = verdict->works;
            report_shim_verdict(verdict);
        }
    }
    return verdicts;
}

cbr_list exam_diagnose(exam *state)
{
    cbr_list all = state->subjects;
    examine(state);
    find_repairable(state);
    cbr_list verdicts = weigh_shim(state);
    report_packages(state);
    report_verdict(state);
    report_unmet_requirements(state);
    report_wheels(state);
    if (!cubridge_report_error(state->report))
        report_doubts(state, &all);
    report_lack_of_cuda(state);
    scratch_reword_report(state);
    return verdicts;
}

cbr_list exam_conclude(exam *state)
{
    find_repairable(state);
    cbr_list verdicts = weigh_shim(state);
    report_verdict(state);
    return verdicts;
}

/* True if the links would give a subject that works now another major's library, or a stand-in. */
static bool harms(const subject *item, const trial *after)
{
    CBR_FOR_EACH (const loaded, object, item->now.process.objects) {
        const cbr_candidate *before = binary_candidate(object->file);
        const loaded *later = before ? map_get(&after->process.by_name, object->name) : NULL;
        const cbr_candidate *now = later ? binary_candidate(later->file) : NULL;
        if (now && now->cuda_major && before->cuda_major && now->cuda_major != before->cuda_major)
            return true;
        if (now && now->stand_in && !before->stand_in)
            return true;
    }
    return has_error(after);
}

static bool is_repairable_alone(subject *item, bool may_stand_in)
{
    repair plan = {.may_stand_in = may_stand_in};
    trial alone;
    plan_repair(item, &plan, &alone);
    return !has_error(&alone);
}

static void refuse_ambiguity(exam *state, const subject *loser)
{
    cbr_arena *arena = state->arena;
    cbr_distinct lines = {0};
    cbr_distinct_add(arena, &lines, "name the one that your program uses:");
    CBR_FOR_EACH (const subject, item, state->subjects)
        if (!item->set_aside && (item == loser || has_error(&item->now)))
            cbr_distinct_add(arena, &lines,
                             cbr_format(arena, "cuprobe run --for %s -- ...",
                                        cbr_shell_word(arena, item->group)));
    cbr_fail(state->report, CUBRIDGE_MIXED_INSTALLS, cbr_join(arena, &lines.list, "\n"),
             "no one set of libraries serves everything here: repairing the rest would break %s",
             loser->path);
}

bool exam_plan_repair(exam *state, repair *plan)
{
    if (state->wheels.count) {
        cbr_fail(state->report, CUBRIDGE_INVALID_ARGUMENT,
                 "install the wheel, and name its package",
                 "a wheel cannot be repaired before it is installed");
        return false;
    }
    state->link_libraries = LINKS_IGNORED;
    examine(state);
    /* A launcher's own troubles are not ours to report. */
    CBR_FOR_EACH (subject, item, state->subjects)
        item->set_aside |= item->now.root && !item->now.uses_cuda;
    trial *after = must_allocate(state->arena, (state->subjects.count + 1) * sizeof *after);
    CBR_FOR_EACH (subject, item, state->subjects)
        if (!item->set_aside)
            plan_repair(item, plan, &after[item_at]);

    CBR_FOR_EACH (subject, item, state->subjects) {
        if (item->set_aside || plan->names.count == 0)
            continue;
        try_with(item, plan, &after[item_at]);
        if (has_error(&item->now) ? has_error(&after[item_at]) && state->subjects.count > 1 &&
                                        is_repairable_alone(item, plan->may_stand_in)
                                  : harms(item, &after[item_at])) {
            refuse_ambiguity(state, item);
            return false;
        }
    }
    CBR_FOR_EACH (subject, item, state->subjects)
        if (!item->set_aside && plan->names.count)
            item->now = after[item_at];
    report_packages(state);
    report_verdict(state);
    if (plan->may_stand_in)
        report_absent_stand_ins(state);
    return true;
}
