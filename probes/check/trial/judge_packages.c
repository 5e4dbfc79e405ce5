/* A trial's faults in terms of Python packages: which requirement is not met, and what to install.
 */
#include "probes/check/trial/trial.h"

#include "probes/binary/static_runtime.h"

#include <string.h>

static bool is_ours(const subject *item, const loaded *object)
{
    package *owner = package_of(item->exam, item->path);
    return cbr_path_within(object->path, item->group) ||
           (owner && package_of(item->exam, object->path) == owner);
}

/* The first object that the subject's package links to in a framework, such as libtorch.so. */
static const loaded *link_to(const subject *item, const trial *tried, const char *framework)
{
    CBR_FOR_EACH (const loaded, object, tried->process.objects) {
        const package *owner = is_nvidia_object(object) || is_system_object(object)
                                   ? NULL
                                   : package_of(item->exam, object->path);
        if (owner && cbr_equal(owner->name, framework))
            return object;
    }
    return NULL;
}

static int major_used_by(const subject *item, const trial *tried, const package *user)
{
    CBR_FOR_EACH (const use, wanted, tried->uses)
        if (wanted->library == CBR_CUDART && package_of(item->exam, wanted->user->path) == user)
            return cbr_only_member(cbr_majors_of_name(cbr_parse_library_name(wanted->name)));
    return 0;
}

/* Whatever an extension lacks follows from its being built for another release of its framework. */
static bool blame_framework(subject *item, trial *tried, package *owner, const requirement *wanted)
{
    cbr_arena *arena = item->exam->arena;
    package *framework = package_named(item->exam, item->site, wanted->name);
    if (!framework || framework == owner || !link_to(item, tried, wanted->name))
        return false;
    int own = major_used_by(item, tried, owner);
    int theirs = major_used_by(item, tried, framework);
    if (!own || !theirs || own == theirs)
        return false;
    cbr_list others = {0};
    CBR_FOR_EACH (const problem, found, tried->problems)
        if (found->severity != CUBRIDGE_ERROR || !found->user || !is_ours(item, found->user))
            cbr_list_add(arena, &others, found);
    bool fails = others.count < tried->problems.count;
    /* Two majors can share a process, so where the versions fit, the libraries are what is amiss.
     */
    if (fails && fits_framework(arena, owner, framework, wanted))
        return false;
    tried->problems = fails ? (cbr_list){0} : others;
    ADD_PROBLEM(item, tried, .code = CUBRIDGE_PACKAGE_CONFLICT,
                .severity = fails ? CUBRIDGE_ERROR : CUBRIDGE_WARNING, .library = CBR_NO_LIBRARY,
                .path = item->group,
                .message =
                    cbr_format(arena, "%s %s is built for CUDA %d, and %s %s for CUDA %d%s",
                               owner->name, owner->version, own, framework->name,
                               framework->version, theirs, requirement_line(item->exam, wanted)),
                .fix = matching_build_fix(item->exam, owner, framework, wanted));
    return fails;
}

/* A folder without metadata still has a name. */
static package *package_or_folder(const subject *item, const char *path)
{
    cbr_arena *arena = item->exam->arena;
    package *owner = package_of(item->exam, path);
    const char *site = owner ? NULL : site_around(item->exam, in_real_folder(arena, path));
    if (!site)
        return owner;
    const char *top = cbr_base_name(package_folder(arena, site, in_real_folder(arena, path)));
    *(owner = NEW(arena, package)) = (package){.name = canonical_name(arena, top),
                                               .version = "",
                                               .record = "",
                                               .base = site,
                                               .has_requirements = true};
    return owner;
}

static const char *titled(cbr_arena *arena, const package *installed)
{
    return cbr_format(arena, "%s%s%s", installed->name, *installed->version ? " " : "",
                      installed->version);
}

static void explain_symbol(subject *item, problem *found)
{
    exam *state = item->exam;
    cbr_arena *arena = state->arena;
    package *user = package_or_folder(item, found->user->path);
    package *provider = package_or_folder(item, found->provider->path);
    if (!user || !provider || cbr_equal(user->name, provider->name))
        return;
    const requirement *wanted = requirement_on(state, user, provider->name);
    if (!is_nvidia_object(found->provider)) {
        found->path = package_folder(arena, user->base, in_real_folder(arena, found->user->path));
        found->message = cbr_format(arena, "%s was built for another %s than the installed %s%s%s",
                                    titled(arena, user), provider->name,
                                    *provider->version ? provider->version : "one",
                                    strchr(found->message, '\n'), requirement_line(state, wanted));
        found->fix = matching_build_fix(state, user, provider, wanted);
    } else if (wanted && !version_satisfies(arena, provider->version, wanted->versions)) {
        found->message = cbr_format(arena, "%s%s", found->message, requirement_line(state, wanted));
        found->fix = requirement_fix(state, wanted);
    }
}

/* An extension that lacks libtorch_cuda_cu.so, and has libtorch.so, is for another build of that.
 */
static package *framework_named_like(const subject *item, const trial *tried, const char *absent)
{
    size_t stem = strcspn(absent, "_.-");
    CBR_FOR_EACH (const loaded, object, tried->process.objects)
        if (strcspn(object->name, "_.-") == stem && strncmp(object->name, absent, stem) == 0 &&
            !is_ours(item, object) && !is_nvidia_object(object))
            return package_of(item->exam, object->path);
    return NULL;
}

static const package *required_cpu_build(exam *state, package *user)
{
    CBR_FOR_EACH (const requirement, wanted, *all_requirements(state, user)) {
        const package *required = package_named(state, user->base, wanted->name);
        if (required && cbr_ends_with(required->version, "+cpu"))
            return required;
    }
    return NULL;
}

/* The index's own build has no label, and that is the one for CUDA. Its wheels must come along. */
static const char *cuda_build_fix(exam *state, const package *installed)
{
    cbr_arena *arena = state->arena;
    const char *pin = cbr_format(arena, "%s==%s", installed->name,
                                 cbr_replace(arena, installed->version, "+cpu", ""));
    return cbr_format(arena, "%s --force-reinstall %s",
                      package_command(state, installed, "install"), cbr_shell_word(arena, pin));
}

static void explain_absence(subject *item, const trial *tried, problem *found)
{
    exam *state = item->exam;
    package *owner = package_of(state, item->path);
    const requirement *wanted = own_requirement_for(item, found->absent);
    if (wanted && wanted->extra && !package_named(state, item->site, wanted->name) &&
        !preloading_is_opt_in(item))
        found->fix = extra_fix(item, tried, wanted);
    if (!owner || wanted || is_nvidia_library(found->absent) ||
        find_spare_file(item, name_of(found)))
        return;
    const package *framework = framework_named_like(item, tried, found->absent);
    const package *on_cpu = strstr(found->absent, "cuda") ? required_cpu_build(state, owner) : NULL;
    found->fix =
        on_cpu ? cbr_format(state->arena, "%s %s has no CUDA support; install its CUDA build:\n%s",
                            on_cpu->name, on_cpu->version, cuda_build_fix(state, on_cpu))
        : framework ? matching_build_fix(state, owner, framework,
                                         requirement_on(state, owner, framework->name))
                    : missing_requirements_fix(state, owner);
}

static bool imports_version_call(cbr_arena *arena, binary *user, cbr_library_id library)
{
    const char *call = cbr_format(arena, "%sGetVersion", cbr_libraries[library].name);
    return binary_imports(user, cbr_libraries[library].version_function) ||
           binary_imports(user, call) || binary_imports(user, cbr_format(arena, "%s_v2", call));
}

/* Frameworks refuse a cuDNN that is older than the one they were built with. Of other libraries
 * they often ask the version only to log it, so a refusal is expected only below a stated floor. */
static bool would_refuse(const subject *item, const trial *tried, cbr_library_id library,
                         bool pinned)
{
    CBR_FOR_EACH (const use, wanted, tried->uses) {
        binary *user = wanted->user->file;
        if (wanted->library != library || (pinned && library != CBR_CUDNN))
            continue;
        if (imports_version_call(item->exam->arena, user, library) ||
            (library == CBR_CUDNN && (binary_mentions(user, "cudnnGetVersion") ||
                                      binary_mentions(user, "cudnnGetProperty"))))
            return true;
    }
    return false;
}

static void judge_version(subject *item, trial *tried, const use *used)
{
    cbr_arena *arena = item->exam->arena;
    const cbr_candidate *candidate = binary_candidate(used->object->file);
    const requirement *wanted = own_requirement_for(item, used->name);
    bool pinned = false;
    const char *oldest = wanted ? oldest_allowed(arena, wanted->versions, &pinned) : NULL;
    cbr_version floor = cbr_version_parse(oldest ? oldest : "", NULL);
    floor.count = floor.count > 2 ? 2 : floor.count;
    if (!wanted || !candidate || candidate->renamed || candidate->stand_in ||
        candidate->version.part[0] != floor.part[0] ||
        cbr_version_compare(candidate->version, floor) >= 0 || is_blamed(tried, used->object->path))
        return;
    bool refused = would_refuse(item, tried, used->library, pinned);
    const char *shadowing = shadowing_fix(arena, used->object);
    const package *wheel = package_named(item->exam, item->site, wanted->name);
    bool wheel_fits = wheel && version_satisfies(arena, wheel->version, wanted->versions);
    ADD_PROBLEM(item, tried, .code = CUBRIDGE_VERSION_OUT_OF_RANGE,
                .severity = refused ? CUBRIDGE_ERROR : CUBRIDGE_WARNING, .library = used->library,
                .path = used->object->path,
                .message = cbr_format(arena, "%s is older than %s was built for\nfound  %s%s",
                                      cbr_candidate_title(arena, candidate), wanted->by->name,
                                      describe_object(arena, used->object),
                                      requirement_line(item->exam, wanted)),
                .fix = shadowing && wheel_fits
                           ? shadowing
                           : cbr_format(arena, "%s%s%s", requirement_fix(item->exam, wanted),
                                        shadowing ? "\nthen " : "", shadowing ? shadowing : ""));
}

bool judge_framework(subject *item, trial *tried)
{
    package *owner = package_of(item->exam, item->path);
    if (owner)
        CBR_FOR_EACH (const requirement, wanted, *all_requirements(item->exam, owner))
            if (!wanted->extra && blame_framework(item, tried, owner, wanted))
                return true;
    return false;
}

void judge_requirements(subject *item, trial *tried)
{
    CBR_FOR_EACH (problem, found, tried->problems) {
        if (found->provider && found->code != CUBRIDGE_SYSTEM_LIBRARY_TOO_OLD)
            explain_symbol(item, found);
        else if (found->absent && !found->fix && found->severity > CUBRIDGE_NOTE)
            explain_absence(item, tried, found);
    }
    CBR_FOR_EACH (const use, used, tried->uses)
        if (used->object && used->library != CBR_DRIVER)
            judge_version(item, tried, used);
}
