/* Installing the catalog's libraries where the subject will find them. */
#include "probes/check/verdict/cause.h"

static size_t count_wheels_reached(const cause *shared)
{
    cbr_arena *arena = shared->first->exam->arena;
    size_t count = 0;
    CBR_FOR_EACH (const cbr_edition, edition, shared->editions)
        count += reaches_wheel(shared->first, cbr_edition_soname(arena, edition),
                               cbr_wheel_folder(arena, edition, NULL));
    return count;
}

/* conda's packages have its lib folder on their run paths. */
static bool reaches_conda(const subject *item, const char *environment)
{
    cbr_arena *arena = item->exam->arena;
    if (!environment || !cbr_is_conda_environment(arena, environment))
        return false;
    const char *lib = cbr_real_path(arena, cbr_path(arena, environment, "lib"));
    cbr_list run_paths = run_paths_of(item);
    CBR_FOR_EACH (const char, folder, run_paths)
        if (cbr_equal(cbr_real_path(arena, folder), lib))
            return true;
    return false;
}

static cbr_order order_for(const cause *shared)
{
    const subject *item = shared->first;
    cbr_arena *arena = item->exam->arena;
    cbr_order order = {.machine = item->exam->survey.machine,
                       .editions = shared->editions,
                       .driver_version = item->now.driver_version,
                       .gpus = item->now.gpus,
                       .candidates = item->exam->spares.candidates};
    bool has_python = find_own_python(item, &order.environment);
    if (has_python && count_wheels_reached(shared))
        order.destination = CBR_AS_WHEELS;
    if (shared->is.code == CUBRIDGE_GPU_UNSUPPORTED || shared->is.code == CUBRIDGE_PTX_TOO_NEW)
        order.replaced = shared->is.path;
    CBR_FOR_EACH (const cbr_edition, edition, order.editions)
        order.requirements[edition->library] =
            requirement_for(item, cbr_edition_soname(arena, edition));
    return order;
}

/* A package that requires the very copy at fault keeps it. The good one goes apart, where that
 * requirement does not hold. */
static void spare_required_copies(const cause *shared, cbr_order *order)
{
    bool apart = false;
    if (shared->is.absent)
        return;
    cbr_install_command(shared->first->exam->arena, order, &apart);
    CBR_FOR_EACH (const cbr_edition, edition, order->editions) {
        if (apart || cbr_requirement_misfits(order, edition)) {
            order->requirements[edition->library] = NULL;
            order->destination = CBR_APART;
        }
    }
}

static const char *modules_for(const cause *shared, const cbr_order *order)
{
    cbr_arena *arena = shared->first->exam->arena;
    cbr_list sonames = shared->is.absent ? shared->names.list : (cbr_list){0};
    CBR_FOR_EACH (const cbr_edition, edition, shared->editions)
        if (!shared->is.absent)
            cbr_list_add_once(arena, &sonames, cbr_edition_soname(arena, edition));
    bool on_path = false;
    const char *fix = cbr_fix_modules(arena, order, &sonames, &on_path);
    /* The copy at fault may be found ahead of the module's. */
    return fix && !(on_path && shared->is.absent) ? then_run(shared, fix) : fix;
}

const char *modules_fix(const cause *shared)
{
    cbr_order order = order_for(shared);
    return modules_for(shared, &order);
}

static const char *install_fix(const cause *shared, const cbr_order *order)
{
    const subject *item = shared->first;
    cbr_arena *arena = item->exam->arena;
    bool apart = false;
    const char *command = cbr_install_command(arena, order, &apart);
    bool reached = order->destination == CBR_AS_WHEELS
                       ? count_wheels_reached(shared) == shared->editions.count
                       : reaches_conda(item, order->environment);
    bool shadowed = !shared->is.absent &&
                    !cbr_path_within(shared->is.path, order->environment ? order->environment
                                                      : item->site       ? item->site
                                                                         : "/");
    if (reached && !apart && !shadowed)
        return command;
    const char *modules = modules_for(shared, order);
    return modules ? cbr_format(arena, "%s\nor install them yourself:\n%s", modules,
                                then_run(shared, command))
                   : then_run(shared, command);
}

const char *editions_fix(const cause *shared)
{
    const subject *item = shared->first;
    cbr_arena *arena = item->exam->arena;
    cbr_order order = order_for(shared);
    const cbr_edition *misfit = cbr_order_misfit(&order);
    if (!misfit) {
        spare_required_copies(shared, &order);
        return install_fix(shared, &order);
    }
    const char *gpus =
        item->now.gpus.oldest == item->now.gpus.newest
            ? cbr_format(arena, "sm_%d", item->now.gpus.oldest)
            : cbr_format(arena, "sm_%d and sm_%d", item->now.gpus.oldest, item->now.gpus.newest);
    const char *build = cbr_format(
        arena, "install a build of %s for %s: the %s that this one takes has no code for that",
        cbr_base_name(item->group), gpus, cbr_libraries[misfit->library].title);
    return shared->is.absent ? cbr_format(arena, "%s\nor, just to make it load:\n%s", build,
                                          install_fix(shared, &order))
                             : build;
}
