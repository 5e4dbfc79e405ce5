/* When nothing can be chosen: one root cause, and its fix. */
#include "loader/explain/explain.h"

#include "loader/base/text.h"
#include "loader/explain/causes.h"
#include "loader/explain/fixes.h"
#include "loader/report/report.h"

#include <string.h>

const char *cbr_fix_pin(cbr_lookup *lookup)
{
    cbr_pin pin = cbr_inventory_pin(&lookup->inventory);
    if (lookup->inventory.saved)
        return cbr_selection_fix(&lookup->arena, pin.value);
    if (!pin.value)
        return NULL;
    /* A user cannot edit the site's file, but can overrule it. */
    if (pin.origin == lookup->settings.site_file)
        return "set CUBRIDGE_CUDA_PATH to folders that hold these libraries";
    return cbr_format(&lookup->arena, "make %s name folders that hold them, or remove that pin",
                      pin.origin);
}

static bool has_usable(const cbr_lookup *lookup, cbr_library_id library, int cuda_major)
{
    CBR_FOR_EACH (const cbr_candidate, candidate, lookup->inventory.candidates[library])
        if (cbr_judge(&lookup->question, candidate, cuda_major).code == CUBRIDGE_OK)
            return true;
    return false;
}

static const char *install_fix(cbr_lookup *lookup, cbr_set libraries, int cuda_major)
{
    cbr_arena *arena = &lookup->arena;
    cbr_list editions = {0};
    cbr_set linked = 0;
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        const cbr_edition *edition = cbr_wants_edition(&lookup->wants, id, cuda_major);
        if (!edition || !(libraries & CBR_BIT(id) ||
                          (linked & CBR_BIT(id) && !has_usable(lookup, id, cuda_major))))
            continue;
        cbr_list_add(arena, &editions, edition);
        /* The core's wheels bring what they link to, and not all of the add-ons' do. */
        if (CBR_ADD_ONS & CBR_BIT(id))
            linked |= cbr_libraries[id].links;
    }
    const char *unpin = cbr_fix_pin(lookup);
    if (unpin)
        return unpin;
    if (editions.count == 0)
        return "ask for versions that one CUDA major ships together";
    return cbr_fix_install(arena, &(cbr_order){.machine = &lookup->machine,
                                               .editions = editions,
                                               .driver_version = lookup->question.driver_version,
                                               .gpus = lookup->question.gpus,
                                               .wants = &lookup->wants,
                                               .candidates = lookup->inventory.candidates});
}

static const char *driver_fix(cbr_lookup *lookup, const cbr_candidate *driver, cubridge_status code)
{
    if (code == CUBRIDGE_DRIVER_MISMATCH && driver->library != CBR_DRIVER && !lookup->machine.wsl)
        return cbr_format(&lookup->arena,
                          "if the driver was just upgraded, reboot to load its kernel module\n"
                          "otherwise %s",
                          cbr_fix_driver_part(&lookup->arena, &lookup->machine, driver->soname));
    if (code == CUBRIDGE_DRIVER_MISMATCH)
        return cbr_fix_driver_mismatch(&lookup->arena, &lookup->machine);
    if (code == CUBRIDGE_DRIVER_TOO_OLD)
        return CBR_FIX_OLD_DRIVER;
    if (code == CUBRIDGE_MIXED_INSTALLS)
        return "load the driver through cubridge before anything else loads it, or remove the pin";
    return cbr_fix_library_file(&lookup->arena, &lookup->machine, driver->library, code,
                                driver->path);
}

/* The newest major that is allowed, runs here, and ships everything that is wanted; or 0. */
static int major_to_install(const cbr_lookup *lookup, cbr_set among)
{
    for (const cbr_major *major = cbr_majors; major->number; major++) {
        bool ships = among & CBR_BIT(major->number) &&
                     cbr_judge_major(&lookup->question, major->number).code == CUBRIDGE_OK;
        for (cbr_library_id id = 0; id < CBR_DRIVER && ships; id++)
            ships = !(lookup->wants.libraries & CBR_BIT(id)) ||
                    cbr_wants_edition(&lookup->wants, id, major->number);
        if (ships)
            return major->number;
    }
    return 0;
}

static const char *candidate_fix(cbr_lookup *lookup, const cbr_candidate *candidate,
                                 cbr_verdict verdict)
{
    cbr_arena *arena = &lookup->arena;
    if (candidate->library >= CBR_DRIVER)
        return driver_fix(lookup, candidate, verdict.code);
    if (verdict.code == CUBRIDGE_PTX_TOO_NEW || verdict.code == CUBRIDGE_GPU_UNSUPPORTED)
        return cbr_fix_drawback(arena, &lookup->question, &lookup->machine, candidate,
                                verdict.code);

    cbr_set majors = lookup->question.majors;
    int major = major_to_install(lookup, majors & CBR_BIT(candidate->cuda_major));
    const char *install = install_fix(lookup, CBR_BIT(candidate->library) | cbr_needs_of(candidate),
                                      major ? major : major_to_install(lookup, majors));
    if (verdict.code == candidate->flaw.code && verdict.code != CUBRIDGE_LIBRARY_MISSING)
        return cbr_format(arena, "%s\nor get a good copy:\n%s",
                          cbr_fix_file(arena, verdict.code, candidate->path), install);
    if (verdict.code == CUBRIDGE_MIXED_INSTALLS && lookup->question.loaded_majors)
        return cbr_format(
            arena,
            "ask for all your libraries in one call, before anything else loads CUDA\n"
            "or get a matching set:\n%s",
            install);
    return install;
}

static cubridge_diagnostic diagnose_candidate(cbr_lookup *lookup, const cbr_candidate *candidate,
                                              cbr_verdict verdict, cubridge_severity severity)
{
    return (cubridge_diagnostic){
        .code = verdict.code,
        .severity = severity,
        .library = cbr_libraries[candidate->library].name,
        .path = candidate->path,
        .message = cbr_cause_of_file(&lookup->arena, candidate->path, verdict.reason,
                                     candidate->folder->found_by),
        .fix = severity == CUBRIDGE_NOTE ? "" : candidate_fix(lookup, candidate, verdict)};
}

cubridge_status cbr_explain_candidate(cbr_lookup *lookup, const cbr_candidate *candidate,
                                      cbr_verdict verdict, cubridge_severity severity)
{
    return cbr_report_add(lookup->report, diagnose_candidate(lookup, candidate, verdict, severity));
}

/* True if another driver could not fail in the same way. */
static bool is_fault_of_file(cubridge_status code)
{
    return code == CUBRIDGE_DRIVER_MISMATCH || code == CUBRIDGE_DAMAGED_FILE ||
           code == CUBRIDGE_STUB_LIBRARY || code == CUBRIDGE_SYMBOL_MISSING;
}

void cbr_blame_failed_start(cbr_lookup *lookup, cbr_candidate *driver, cubridge_diagnostic said)
{
    cbr_arena *arena = &lookup->arena;
    cbr_verdict mismatch = cbr_mismatch_behind(arena, &lookup->machine, driver, said.code);
    driver->failure = (cubridge_diagnostic){.code = said.code,
                                            .severity = CUBRIDGE_ERROR,
                                            .library = cbr_libraries[CBR_DRIVER].name,
                                            .path = driver->path,
                                            .message = said.message,
                                            .fix = said.fix};
    if (mismatch.code) {
        const char *cause = strstr(said.message, "\ncause  ");
        driver->flaw = mismatch;
        driver->failure = diagnose_candidate(lookup, driver, mismatch, CUBRIDGE_ERROR);
        driver->failure.message =
            cbr_format(arena, "%s%s", driver->failure.message, cause ? cause : "");
    } else if (is_fault_of_file(said.code) || cbr_driver_is_dormant(driver)) {
        driver->flaw = cbr_failure_as_verdict(arena, driver);
    }
}

cbr_verdict cbr_failure_as_verdict(cbr_arena *arena, const cbr_candidate *driver)
{
    const char *message = driver->failure.message;
    return (cbr_verdict){driver->failure.code, cbr_format(arena, "does not start: %.*s",
                                                          (int)strcspn(message, "\n"), message)};
}

/* Such a file is normal on a machine without a driver, and so is not the cause. */
static bool is_bystander(const cbr_candidate *driver, cubridge_status code)
{
    bool asked_for = driver->folder->tier <= CBR_LOADED;
    return !asked_for && (cbr_driver_is_dormant(driver) || code == CUBRIDGE_WRONG_ARCHITECTURE ||
                          (code == CUBRIDGE_STUB_LIBRARY && cbr_ends_with(driver->path, ".so")));
}

cubridge_diagnostic cbr_diagnose_no_driver(cbr_lookup *lookup, cubridge_severity severity)
{
    CBR_FOR_EACH (const cbr_candidate, driver, lookup->inventory.candidates[CBR_DRIVER]) {
        cbr_verdict verdict = cbr_judge_driver(&lookup->question, driver);
        if (!verdict.code || verdict.code == CUBRIDGE_EXCLUDED ||
            is_bystander(driver, verdict.code))
            continue;
        if (!driver->failure.code || !driver->flaw.code)
            return diagnose_candidate(lookup, driver, verdict, severity);
        cubridge_diagnostic failure = driver->failure;
        failure.severity = severity;
        return failure;
    }
    cubridge_diagnostic missing = {.code = CUBRIDGE_DRIVER_MISSING,
                                   .severity = severity,
                                   .library = "cuda",
                                   .path = "",
                                   .message =
                                       "there is no NVIDIA driver: libcuda.so.1 was not found",
                                   .fix = cbr_fix_no_driver(&lookup->arena, &lookup->machine)};
    cbr_pin pin = lookup->settings.driver;
    if (pin.value) {
        missing.message =
            cbr_format(&lookup->arena, "%s names %s, which was not found", pin.origin, pin.value);
        missing.fix =
            cbr_format(&lookup->arena, "give %s the path of libcuda.so.1, or unset it", pin.origin);
    }
    return missing;
}

cubridge_status cbr_explain_none_of_driver(cbr_lookup *lookup, cbr_library_id library)
{
    cbr_arena *arena = &lookup->arena;
    const cbr_machine *machine = &lookup->machine;
    CBR_FOR_EACH (const cbr_candidate, copy, lookup->inventory.candidates[library]) {
        cbr_verdict verdict = cbr_judge_of_driver(&lookup->question, machine, copy);
        if (verdict.code != CUBRIDGE_EXCLUDED && !is_bystander(copy, verdict.code))
            return cbr_explain_candidate(lookup, copy, verdict, CUBRIDGE_ERROR);
    }
    const char *soname = cbr_driver_soname(arena, library);
    cbr_inventory_add_of_driver(&lookup->inventory, CBR_DRIVER, false);
    bool has_driver = lookup->driver || cbr_select_driver(&lookup->question, machine, false);
    return CBR_REPORT(
        lookup->report, .code = has_driver ? CUBRIDGE_LIBRARY_MISSING : CUBRIDGE_DRIVER_MISSING,
        .severity = CUBRIDGE_ERROR, .library = cbr_libraries[library].name,
        .message = has_driver
                       ? cbr_format(arena, "the driver lacks %s, %s", soname,
                                    cbr_driver_part_purpose(soname))
                       : cbr_format(arena, "there is no NVIDIA driver: %s was not found", soname),
        .fix = has_driver ? cbr_fix_driver_part(arena, machine, soname)
                          : cbr_fix_no_driver(arena, machine));
}

/* Those that are worth advising: they have started, or their files leave no doubt. */
static cbr_list plausible_drivers(cbr_lookup *lookup)
{
    cbr_list drivers = {0};
    CBR_FOR_EACH (const cbr_candidate, driver, lookup->inventory.candidates[CBR_DRIVER])
        if (driver->tried ? !driver->failure.code
                          : !cbr_driver_doubt(&lookup->arena, &lookup->machine, driver).code)
            cbr_list_add(&lookup->arena, &drivers, driver);
    return drivers;
}

/* The libraries are there, or could be, but this machine cannot run their major. */
static cubridge_status explain_machine(cbr_lookup *lookup, int cuda_major)
{
    cbr_arena *arena = &lookup->arena;
    cbr_verdict verdict = cbr_judge_major(&lookup->question, cuda_major);
    int other = major_to_install(lookup, cbr_all_majors());
    const char *instead = cbr_format(arena, "use a build for CUDA %d", other);
    if (lookup->settings.cuda_major)
        instead = cbr_format(arena, "choose CUDA %d instead: %s pins %d", other,
                             lookup->settings.cuda_major_origin, lookup->settings.cuda_major);
    else if (lookup->question.majors & CBR_BIT(other))
        instead = cbr_format(arena, "use CUDA %d:\n%s", other,
                             install_fix(lookup, lookup->wants.libraries, other));

    const char *fix = other ? instead : "use a newer GPU, or the CPU provider";
    cbr_list drivers = plausible_drivers(lookup);
    if (verdict.code == CUBRIDGE_DRIVER_TOO_OLD)
        fix = cbr_format(arena, "%s%s%s", cbr_fix_upgrade_driver(arena, &drivers, cuda_major),
                         other ? "\nor " : "", other ? instead : "");
    return CBR_REPORT(lookup->report, .code = verdict.code, .severity = CUBRIDGE_ERROR,
                      .library = "cuda", .path = lookup->driver ? lookup->driver->path : "",
                      .message = verdict.reason, .fix = fix);
}

static cbr_set unavailable_in(const cbr_lookup *lookup, int cuda_major)
{
    cbr_set unavailable = lookup->wants.libraries & CBR_TOOLKIT_LIBRARIES;
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        if (has_usable(lookup, id, cuda_major))
            unavailable &= ~CBR_BIT(id);
    return unavailable;
}

/* A copy of the right major that something else rules out, or NULL. */
static const cbr_candidate *near_miss(const cbr_lookup *lookup, cbr_set libraries, int cuda_major)
{
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        CBR_FOR_EACH (const cbr_candidate, candidate, lookup->inventory.candidates[id]) {
            cubridge_status code = cbr_judge(&lookup->question, candidate, cuda_major).code;
            bool this_major = !candidate->cuda_major || candidate->cuda_major == cuda_major;
            bool outside_pin = candidate->loaded && code == CUBRIDGE_EXCLUDED;
            if (libraries & CBR_BIT(id) && this_major && code != CUBRIDGE_WRONG_MAJOR &&
                !outside_pin)
                return candidate;
        }
    }
    return NULL;
}

/* How many of the libraries that the wanted add-ons link to are there. */
static int count_links_at_hand(const cbr_lookup *lookup, int cuda_major)
{
    cbr_set linked = 0;
    int count = 0;
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        if (lookup->wants.libraries & CBR_ADD_ONS & CBR_BIT(id))
            linked |= cbr_libraries[id].links;
        count += linked & CBR_BIT(id) && has_usable(lookup, id, cuda_major);
    }
    return count;
}

/* The major that lacks the fewest libraries. Among equals it is one that has a near miss, then one
 * that has what they link to, and then the newest. */
static int nearest_major(const cbr_lookup *lookup)
{
    int nearest = 0;
    cbr_rank best = {0};
    for (const cbr_major *major = cbr_majors; major->number; major++) {
        if (!major_to_install(lookup, lookup->question.majors & CBR_BIT(major->number)))
            continue;
        cbr_set unavailable = unavailable_in(lookup, major->number);
        cbr_rank rank = {{cbr_count_members(unavailable),
                          !near_miss(lookup, unavailable, major->number),
                          -count_links_at_hand(lookup, major->number)}};
        if (!nearest || cbr_rank_compare(rank, best) < 0) {
            nearest = major->number;
            best = rank;
        }
    }
    return nearest;
}

static cbr_list found_lines(cbr_lookup *lookup, cbr_set libraries)
{
    cbr_arena *arena = &lookup->arena;
    cbr_list lines = {0};
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        CBR_FOR_EACH (const cbr_candidate, other, lookup->inventory.candidates[id])
            if (libraries & CBR_BIT(id) && (other->stand_in || !other->flaw.code))
                cbr_list_add(
                    arena, &lines,
                    cbr_found_line(arena, other,
                                   other->stand_in ? CBR_BY_FLAW : CBR_BY_VERSION_AND_MAJOR));
    return lines;
}

static const char *copies_of_wanted(cbr_lookup *lookup)
{
    cbr_list lines = found_lines(lookup, lookup->wants.libraries);
    return cbr_further_lines(&lookup->arena, &lines);
}

static cubridge_status explain_absence(cbr_lookup *lookup, cbr_set absent, int cuda_major)
{
    cbr_arena *arena = &lookup->arena;
    cbr_list titles = {0};
    cbr_list sonames = {0};
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        const cbr_edition *edition = cbr_wants_edition(&lookup->wants, id, cuda_major);
        if (absent & CBR_BIT(id) && edition) {
            cbr_list_add(arena, &titles, cbr_libraries[id].title);
            cbr_list_add(arena, &sonames, cbr_edition_soname(arena, edition));
        }
    }
    cbr_pin pin = cbr_inventory_pin(&lookup->inventory);
    const char *where =
        pin.value ? cbr_format(arena, "%s (%s) has", pin.origin, pin.value) : "this machine has";
    cbr_list found = found_lines(lookup, absent);
    bool any_major = !found.count && !cbr_only_member(lookup->question.majors) &&
                     absent == (lookup->wants.libraries & CBR_TOOLKIT_LIBRARIES);
    const char *headline =
        cbr_format(arena, "%s no %s%s", where, cbr_join(arena, &titles, ", "),
                   any_major ? "" : cbr_format(arena, " that fits CUDA %d", cuda_major));
    const char *message = cbr_cause_of_absence(arena, headline, &sonames, &found);
    return CBR_REPORT(
        lookup->report, .code = found.count ? CUBRIDGE_WRONG_MAJOR : CUBRIDGE_LIBRARY_MISSING,
        .severity = CUBRIDGE_ERROR, .library = cbr_libraries[cbr_first_member(absent)].name,
        .message = message, .fix = install_fix(lookup, absent, cuda_major));
}

static cubridge_status explain_libraries(cbr_lookup *lookup, int cuda_major)
{
    cbr_set unavailable = unavailable_in(lookup, cuda_major);
    const cbr_candidate *miss = near_miss(lookup, unavailable, cuda_major);
    if (miss)
        return cbr_explain_candidate(lookup, miss, cbr_judge(&lookup->question, miss, cuda_major),
                                     CUBRIDGE_ERROR);
    if (unavailable)
        return explain_absence(lookup, unavailable, cuda_major);
    return cbr_fail(lookup->report, CUBRIDGE_MIXED_INSTALLS,
                    install_fix(lookup, lookup->wants.libraries, cuda_major),
                    "each library is there for CUDA %d, but no copies of them work together%s",
                    cuda_major, copies_of_wanted(lookup));
}

cubridge_status cbr_explain_no_set(cbr_lookup *lookup)
{
    const cbr_question *question = &lookup->question;
    int blocked = 0;
    int complete = 0;
    for (const cbr_major *major = cbr_majors; major->number; major++) {
        if (!(question->majors & CBR_BIT(major->number)) ||
            !cbr_judge_major(question, major->number).code)
            continue;
        blocked = major->number;
        if (cbr_select_within(question, major->number, lookup->wants.libraries).cuda_major)
            complete = major->number;
    }
    int nearest = nearest_major(lookup);
    if (complete || (blocked && !nearest))
        return explain_machine(lookup, complete ? complete : blocked);
    if (nearest)
        return explain_libraries(lookup, nearest);
    return cbr_fail(lookup->report, CUBRIDGE_WRONG_MAJOR,
                    "widen the version ranges, or allow another CUDA major",
                    "no CUDA major that is allowed here ships the requested versions together%s",
                    copies_of_wanted(lookup));
}
