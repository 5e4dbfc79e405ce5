/* The versions that suit an order, as pip and conda spell them. */
#include "loader/explain/order.h"

#include "loader/base/text.h"

#include <string.h>

/* A bound that lies outside an edition's own major need not be written. */
static cbr_window without_outer_bounds(cbr_window window, cbr_version own)
{
    if (cbr_version_compare(window.from, own) < 0)
        window.from.count = 0;
    if (cbr_version_compare(window.below, own) > 0)
        window.below.count = 0;
    return window;
}

static cbr_window versions_that_suit(const cbr_order *order, const cbr_edition *edition)
{
    cbr_window window =
        cbr_versions_that_suit(edition->library, edition->cuda_major, order->driver_version,
                               order->gpus.oldest, order->gpus.newest);
    /* cuDNN has two majors of its own in one of CUDA's, and a bound may lie in the other. */
    cbr_version own = cbr_edition_version(edition);
    window.empty |= !cbr_window_holds(window, own);
    return without_outer_bounds(window, own);
}

static cbr_window versions_asked_for(const cbr_order *order, const cbr_edition *edition)
{
    cbr_window window =
        order->wants ? cbr_wants_window(order->wants, edition->library) : (cbr_window){0};
    cbr_version own = cbr_edition_version(edition);
    /* The choice of the edition has already met a bound such as "12 or newer". */
    if (window.from.count <= own.count)
        window.from.count = 0;
    return without_outer_bounds(window, own);
}

static cbr_window narrowed(cbr_window asked, cbr_window suiting)
{
    cbr_window both = cbr_window_overlap(asked, suiting);
    return both.empty ? asked : both;
}

cbr_window cbr_order_versions(const cbr_order *order, const cbr_edition *edition)
{
    return narrowed(versions_asked_for(order, edition), versions_that_suit(order, edition));
}

cbr_window cbr_order_releases(const cbr_order *order, const cbr_edition *edition)
{
    bool is_numbered_so = cbr_libraries[edition->library].follows_toolkit;
    return narrowed(is_numbered_so ? versions_asked_for(order, edition) : (cbr_window){0},
                    cbr_releases_that_suit(edition->library, edition->cuda_major,
                                           order->driver_version, order->gpus.oldest,
                                           order->gpus.newest));
}

static const char *bounds_of(const char *requirement)
{
    return requirement + strcspn(requirement, "<>=!~");
}

/* Whether one of a requirement's bounds, such as ">=9.3", lets in any version of a window. */
static bool admits(const char *bound, cbr_window window)
{
    cbr_version version = cbr_version_parse(bound + strspn(bound, "<>=!~ "), NULL);
    cbr_window from = {.from = window.from};
    cbr_window below = {.below = window.below};
    if (bound[0] == '<')
        return !from.from.count || cbr_version_compare(version, from.from) > 0 ||
               (cbr_window_holds(from, version) && (bound[1] == '=' || version.part[2]));
    if (bound[0] == '=')
        return cbr_window_holds(window, version);
    return bound[0] == '!' || cbr_window_holds(below, version);
}

bool cbr_requirement_misfits(const cbr_order *order, const cbr_edition *edition)
{
    const char *requirement = order->requirements[edition->library];
    cbr_window window = cbr_order_versions(order, edition);
    for (const char *at = requirement ? bounds_of(requirement) : ""; *at;
         at = bounds_of(at + strcspn(at, ",")))
        if (!admits(at, window))
            return true;
    return false;
}

const cbr_edition *cbr_order_misfit(const cbr_order *order)
{
    cbr_order for_gpus = *order;
    for_gpus.driver_version = 0;
    CBR_FOR_EACH (const cbr_edition, edition, order->editions)
        if (versions_that_suit(&for_gpus, edition).empty ||
            cbr_requirement_misfits(&for_gpus, edition))
            return edition;
    return NULL;
}

bool cbr_predates_wheels(const cbr_order *order, const cbr_edition *edition)
{
    cbr_window below = {.below = cbr_order_releases(order, edition).below};
    const char *first = cbr_major_numbered(edition->cuda_major)->first_wheels;
    return first && !cbr_window_holds(below, cbr_version_parse(first, NULL));
}

static const char *with_bound(cbr_arena *arena, const char *package, const char *relation,
                              cbr_version bound)
{
    return bound.count ? cbr_format(arena, "%s%s%s%s", package, *bounds_of(package) ? "," : "",
                                    relation, cbr_version_text(arena, bound))
                       : package;
}

static const char *within(cbr_arena *arena, const char *package, cbr_window window)
{
    return with_bound(arena, with_bound(arena, package, ">=", window.from), "<", window.below);
}

/* A framework is tested with what it requires, so that outranks the driver: PyTorch, for one, has
 * NVRTC write machine code. */
const char *cbr_pip_pin(cbr_arena *arena, const cbr_order *order, const cbr_edition *edition)
{
    const char *requirement = order->requirements[edition->library];
    bool exact = requirement && strstr(requirement, "==") && !strchr(requirement, '*');
    if (exact || cbr_requirement_misfits(order, edition))
        return requirement;
    /* The newest version that a loose requirement allows may have another soname. */
    const char *package = requirement ? requirement : edition->pip;
    if (requirement && *bounds_of(edition->pip) && !strpbrk(requirement, "<~*"))
        package = cbr_format(arena, "%s%s%s", package, *bounds_of(package) ? "," : "",
                             bounds_of(edition->pip));
    cbr_window window = cbr_order_versions(order, edition);
    if (cbr_predates_wheels(order, edition))
        window.below.count = 0;
    /* pip takes the newest version, unless it finds one installed. */
    if (!order->replaced)
        window.from.count = 0;
    return within(arena, package, window);
}

const char *cbr_conda_pin(cbr_arena *arena, const cbr_order *order, const cbr_edition *edition)
{
    if (cbr_equal(edition->conda, "cudatoolkit"))
        return within(arena, edition->conda, cbr_order_releases(order, edition));
    cbr_window window = cbr_order_versions(order, edition);
    const char *own_major = strchr(edition->conda, '=');
    if (!own_major || !(window.from.count || window.below.count))
        return within(arena, edition->conda, window);
    /* conda cannot add bounds to the short form, as in "cudnn=9". */
    return within(arena, cbr_format(arena, "%s.*", edition->conda), window);
}
