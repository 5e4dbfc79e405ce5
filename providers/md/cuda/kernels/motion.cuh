/* What sets positions, other than the integrator. */
#include "providers/md/common/sites.h"
#include "providers/md/cuda/kernels/positions.cuh"

/* A position that is out of range is not stored, so no kernel meets one. */
CBR_INLINE void set_checked_position(const md_launch &launch, int32_t atom, vec3 position)
{
    if (!is_within(position, MD_MAX_COORDINATE)) {
        note_motion_fault(launch, MD_BAD_POSITION, atom);
        return;
    }
    launch.positions[atom] = position;
    note_displacement(launch, update_posq(launch, list_record_of(launch, atom), position));
}

MD_KERNEL(md_set_positions, DEFAULT_THREADS)
{
    int32_t atom = thread_index();
    if (atom < launch.atom_count && !(launch.is_site && launch.is_site[atom]))
        set_checked_position(launch, atom, static_cast<const vec3 *>(launch.work)[atom]);
}

MD_KERNEL(md_place_sites, DEFAULT_THREADS)
{
    if (thread_index() >= launch.count)
        return;
    const md_site site = launch.sites[launch.first + thread_index()];
    set_checked_position(launch, site.atom,
                         site_position(&site, launch.site_parents, launch.site_weights,
                                       launch.positions, &launch.space->box));
}

MD_KERNEL(md_spread_site_forces, DEFAULT_THREADS)
{
    if (thread_index() >= launch.count)
        return;
    const md_site site = launch.sites[launch.first + thread_index()];
    vec3 force = take_force(launch, site.atom, placement_of(launch, site.atom).slot);
    for (int parent = 0; parent < site.parent_count; parent++)
        add_to_atom(
            launch, launch.site_parents[site.first_parent + parent],
            to_rvec(site_parent_force(&site, launch.site_parents, launch.site_weights,
                                      launch.positions, &launch.space->box, force, parent)));
}
