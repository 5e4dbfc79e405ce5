/* What sets positions. Each kernel also tells the pair loop and the search of them. */
#include "common.cuh"
#include "common/md/motion.h"
#include "common/md/sites.h"
#include "common/md/units.h"

CBR_INLINE void note_motion_fault(const md_launch &launch, md_fault_kind kind, int32_t atom)
{
    atomicMax(&launch.progress->alarms.motion_fault, fault_word(kind, atom));
}

/* The two constants of md_cells that setting a position needs. */
CBR_INLINE md_cells scales_of(const md_launch &launch)
{
    md_cells cells = {};
    cells.stray_square = launch.space->cells.stray_square;
    cells.quanta_per_nm = launch.space->cells.quanta_per_nm;
    return cells;
}

CBR_INLINE void set_position(const md_launch &launch, const md_cells &cells, int32_t atom,
                             md_placement placement, vec3 anchor, vec3 position)
{
    launch.positions[atom] = position;
    if (!launch.list.slot_capacity)
        return;
    launch.list.points[placement.slot].place =
        quanta_add(quanta_of(&cells, position), placement.into_brick);
    if (has_strayed(&cells, position, anchor))
        launch.progress->must_search = true;
}

/* A position that is out of range is not stored, so no kernel meets one. */
CBR_INLINE void set_checked_position(const md_launch &launch, int32_t atom, vec3 position)
{
    if (is_within(position, MD_MAX_COORDINATE))
        set_position(launch, scales_of(launch), atom, placement_of(launch, atom),
                     launch.anchors[atom], position);
    else
        note_motion_fault(launch, MD_BAD_POSITION, atom);
}

/* All loads come before the first store, so that they are in flight together. */
template <int KIND, int SIZE>
CBR_INLINE void move_unit(const md_launch &launch, const md_unit &unit, int64_t step,
                          cbr_word (&momentum)[3])
{
    const md_motion motion = *launch.motion;
    const md_shape shape = launch.shapes[unit.shape];
    const md_cells cells = scales_of(launch);
    vec3 drift = {};
    if (removes_drift(&motion, step))
        drift = drift_of(launch.progress->momentum[step & 1], &motion);
    md_placement placements[SIZE];
    vec3 forces[SIZE], positions[SIZE], velocities[SIZE], anchors[SIZE];
    gather_unit(&unit, SIZE, launch.positions, positions);
    gather_unit(&unit, SIZE, launch.velocities, velocities);
    gather_unit(&unit, SIZE, launch.anchors, anchors);
    UNROLLED
    for (int i = 0; i < SIZE; i++) {
        placements[i] = placement_of(launch, unit.atoms[i]);
        forces[i] = total_force(launch, unit.atoms[i], placements[i].slot);
    }

    md_fault_kind fault = advance_unit(&shape, KIND, SIZE, unit.atoms, &motion, step, drift, forces,
                                       positions, velocities);
    if (fault != MD_NO_FAULT) {
        note_motion_fault(launch, fault, unit.atoms[0]);
        return;
    }
    scatter_unit(&unit, SIZE, velocities, launch.velocities);
    UNROLLED
    for (int i = 0; i < SIZE; i++) {
        clear_sums(launch, unit.atoms[i], placements[i].slot);
        set_position(launch, cells, unit.atoms[i], placements[i], anchors[i], positions[i]);
        add_momentum(momentum, shape.masses[i], velocities[i]);
    }
}

/* The end of a step: a thread for each unit. */
MD_KERNEL(md_move_units, MOVE_THREADS)
{
    md_progress *progress = launch.progress;
    const md_unit unit =
        thread_index() < launch.count ? launch.units[thread_index()] : md_unit{NO_SHAPE};
    int64_t step = progress->step;
    if (progress->alarms.force_fault | progress->alarms.halted | progress->alarms.needed_row)
        return;

    cbr_word momentum[3] = {};
#define MOVE(kind, size) move_unit<kind, size>(launch, unit, step, momentum)
    if (unit.shape != NO_SHAPE)
        WITH_CONSTANT_SHAPE(&launch.shapes[unit.shape], MOVE);
#undef MOVE
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        cbr_word sum = warp_sum(momentum[axis]);
        if (lane_index() == 0)
            atomicAdd(&progress->momentum[~step & 1][axis], sum);
    }
    if (thread_index() == 0)
        progress->next_step = step + 1;
    refresh_mesh_order(launch);
}

MD_KERNEL(md_adopt_positions, USUAL_THREADS)
{
    int32_t atom = thread_index();
    if (atom < launch.atom_count && !(launch.is_site && launch.is_site[atom]))
        set_checked_position(launch, atom, launch.input[atom]);
}

MD_KERNEL(md_place_sites, USUAL_THREADS)
{
    if (thread_index() >= launch.count)
        return;
    const md_site site = launch.sites[launch.first + thread_index()];
    set_checked_position(launch, site.atom,
                         site_position(&site, launch.site_parents, launch.site_weights,
                                       launch.positions, &launch.space->box));
}

MD_KERNEL(md_hand_on_site_forces, USUAL_THREADS)
{
    if (thread_index() >= launch.count)
        return;
    const md_site site = launch.sites[launch.first + thread_index()];
    int32_t slot = placement_of(launch, site.atom).slot;
    vec3 force = total_force(launch, site.atom, slot);
    clear_sums(launch, site.atom, slot);
    for (int parent = 0; parent < site.parent_count; parent++)
        add_to_atom(
            launch, launch.site_parents[site.first_parent + parent],
            narrowed(site_parent_force(&site, launch.site_parents, launch.site_weights,
                                       launch.positions, &launch.space->box, force, parent)));
}

/* A warp for each molecule. A search always follows. */
MD_KERNEL(md_scale_molecules, USUAL_THREADS)
{
    const md_rows &molecules = launch.molecules;
    if (warp_index() >= molecules.count)
        return;
    int32_t begin = molecules.starts[warp_index()], end = molecules.starts[warp_index() + 1];
    vec3 sum = {};
    for (int32_t i = begin + lane_index(); i < end; i += WARP_LANES)
        sum = vec3_add(sum, launch.input[molecules.items[i]]);
    sum = vec3{warp_sum(sum.x), warp_sum(sum.y), warp_sum(sum.z)};
    for (int32_t i = begin + lane_index(); i < end; i += WARP_LANES) {
        int32_t atom = molecules.items[i];
        launch.positions[atom] =
            vec3_add_scaled(launch.input[atom], sum, (launch.factor - 1) / (end - begin));
    }
}
