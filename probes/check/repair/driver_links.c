/* The links that put another driver in front. */
#include "probes/check/repair/repair.h"

#include "probes/machine/driver_files.h"

static const char driver_soname[] = "libcuda.so.1";

/* The links of a driver that was planned earlier give way. */
static void put_link(cbr_arena *arena, repair *plan, const char *name, const char *target)
{
    add_link(arena, plan, name, target);
    map_put(arena, &plan->links, name, target);
}

static const char *put_file(exam *state, repair *plan, const char *path)
{
    const binary *file = binary_at(&state->ldso.files, path);
    const char *name = file->elf.soname ? file->elf.soname : cbr_base_name(path);
    if (file->status == CUBRIDGE_OK)
        put_link(state->arena, plan, name, path);
    return name;
}

static const cbr_list *companions_of(exam *state, const cbr_candidate *driver)
{
    cbr_list *paths = map_get(&state->driver_companions, driver->real_path);
    if (!paths) {
        map_put(state->arena, &state->driver_companions, driver->real_path,
                paths = NEW(state->arena, cbr_list));
        *paths = driver_companions(state->arena, driver);
    }
    return paths;
}

static void put_driver(exam *state, repair *plan, const cbr_candidate *driver)
{
    cbr_list compilers = cbr_driver_compilers(state->arena, driver);
    cbr_list compiler_names = {0};
    CBR_FOR_EACH (const char, path, compilers)
        cbr_list_add(state->arena, &compiler_names, put_file(state, plan, path));
    CBR_FOR_EACH (const char, path, *companions_of(state, driver)) {
        const char *name = put_file(state, plan, path);
        if (!cbr_list_has(&compiler_names, name))
            cbr_list_add_once(state->arena, &plan->on_demand, name);
    }
    put_link(state->arena, plan, driver_soname, driver->path);
    put_link(state->arena, plan, "libcuda.so", driver->path);
}

/* Where no driver starts, another one only helps if the subject's trouble is a different one. */
static bool fails_alike(const subject *item, const cbr_candidate *driver)
{
    CBR_FOR_EACH (const problem, found, item->now.problems)
        if (found->library == CBR_DRIVER && found->code == driver->failure.code)
            return true;
    return false;
}

void link_driver(subject *item, repair *plan)
{
    const cbr_candidate *driver =
        map_get(&plan->links, driver_soname) ? NULL : choose_spare_driver(item->exam);
    if (driver && !fails_alike(item, driver))
        put_driver(item->exam, plan, driver);
}

bool other_driver_could_help(const problem *found)
{
    return !is_for_want_of_newer_driver(found) && found->code != CUBRIDGE_GPU_UNSUPPORTED &&
           found->code != CUBRIDGE_DEVICE_BUSY;
}

bool link_newer_driver(subject *item, const trial *tried, repair *plan)
{
    const char *planned = map_get(&plan->links, driver_soname);
    if (!tried->newer_driver || (planned && cbr_equal(planned, tried->newer_driver->path)))
        return false;
    put_driver(item->exam, plan, tried->newer_driver);
    return true;
}

/* With one driver on the machine there is nothing to choose, so it is not started. */
static bool is_refused(exam *state, binary *driver)
{
    return driver_is_in_doubt(state, driver) && cbr_survey_drivers(&state->survey)->count > 1 &&
           ask_driver(state->driver_probe, driver->real_path)->failure.code;
}

void plan_driver_alone(exam *state, repair *plan)
{
    ldso_process process = {&state->ldso, {cbr_getenv("LD_LIBRARY_PATH")}};
    /* The command's last program may have an ld.so of its own. */
    CBR_FOR_EACH (const subject, item, state->subjects)
        process.rules = item->now.process.rules;
    ldso_fault where;
    binary *found = ldso_search(&process, NULL, driver_soname, &where);
    const cbr_candidate *driver = found ? binary_candidate(found) : NULL;
    bool unsound = !driver || driver->flaw.code;
    const cbr_candidate *spare =
        unsound || is_refused(state, found) ? choose_spare_driver(state) : NULL;
    if (spare && (unsound || !spare->failure.code))
        put_driver(state, plan, spare);
}
