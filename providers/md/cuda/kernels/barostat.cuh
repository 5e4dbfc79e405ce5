/* A new box, and a barostat's trial of one. md/cuda/trial.c says in which order these run. */
#include "providers/md/common/motion.h"
#include "providers/md/cuda/kernels/common.cuh"

CBR_INLINE bool has_alarm(const md_progress &progress)
{
    const md_alarms alarms = progress.alarms;
    return alarms.force_fault | alarms.motion_fault | alarms.halted | uint32_t(alarms.needed_row);
}

CBR_INLINE void begin_trial(const md_launch &launch)
{
    md_trial *trial = launch.trial;
    trial->proposal =
        propose_volume(&trial->barostat, &launch.space->box, launch.progress->next_step);
    trial->energy_change = 0;
    trial->is_lost = false;
    launch.space[OF_TRIAL].box = trial->proposal.box;
    launch.progress[OF_TRIAL] = {};
}

CBR_INLINE void add_to_centre(const md_launch &launch, int32_t atom)
{
    const md_trial &trial = *launch.trial;
    int32_t molecule = trial.molecule_of[atom];
    int32_t first = trial.molecules.items[trial.molecules.starts[molecule]];
    vec3 arm = vec3_scale(vec3_sub(launch.positions[atom], launch.positions[first]), CENTRE_UNITS);
    for (int axis = 0; atom != first && axis < 3; axis++)
        atomicAdd(&trial.centre_sums[3 * molecule + axis],
                  cbr_word(llrint(component_of(arm, axis))));
}

/* The first block derives a space from its box's three vectors. The host never does, since it would
 * round in another way, and a restart must find the space that a trial left. In a trial, the box is
 * the proposed one, and the other blocks sum the molecules' centres meanwhile. */
MD_KERNEL(md_derive_space, DEFAULT_THREADS)
{
    if (blockIdx.x > 0) {
        if (thread_index() - DEFAULT_THREADS < launch.atom_count)
            add_to_centre(launch, thread_index() - DEFAULT_THREADS);
        return;
    }
    md_space *space = launch.space + (launch.trial_sign ? OF_TRIAL : 0);
    if (threadIdx.x == 0 && launch.trial_sign)
        begin_trial(launch);
    __syncthreads();
    const md_box box = box_of(space->box.a, space->box.b, space->box.c);
    const bool has_cells = space->full_cells.periodic;
    __syncthreads();
    if (threadIdx.x == WARP_SIZE) {
        space->box = box;
        space->lattice = launch.mesh.forces ? lattice_of(&box) : md_lattice{};
    }
    if (threadIdx.x == 0 && has_cells)
        space->cells = space->full_cells =
            cells_in_box(&box, launch.atom_count, space->cutoff, LIST_BUFFER);
    __syncthreads();
    if (threadIdx.x < IMAGE_CODES && has_cells) {
        vec3 shift = image_shift(&box, int(threadIdx.x));
        space->images[threadIdx.x] = {fixed3_of(&space->cells, shift), float(shift.x),
                                      float(shift.y), float(shift.z)};
    }
}

MD_KERNEL(md_scale_molecules, DEFAULT_THREADS)
{
    const md_trial &trial = *launch.trial;
    int32_t atom = thread_index();
    if (atom >= launch.atom_count)
        return;
    int32_t molecule = trial.molecule_of[atom];
    const int32_t *starts = trial.molecules.starts + molecule;
    const long long *sums = reinterpret_cast<const long long *>(trial.centre_sums) + 3 * molecule;
    vec3 centre = vec3_add_scaled(launch.positions[trial.molecules.items[starts[0]]],
                                  vec3_of(double(sums[0]), double(sums[1]), double(sums[2])),
                                  1 / (CENTRE_UNITS * (starts[1] - starts[0])));
    vec3 strain = vec3_sub(trial.proposal.scale, vec3_of(1, 1, 1));
    trial.positions[atom] = vec3_add(launch.positions[atom], stretched(centre, strain));
}

/* Whether an atom is too far from where the box's scale alone would take its anchor. Otherwise no
 * pair that was beyond the list's radius can have come within the cutoff. */
CBR_INLINE bool outruns_list(const md_space &space, vec3 scale, vec3 anchor, vec3 position)
{
    double cutoff = fmin(space.cutoff, double(space.cells.reach)), buffer = space.cells.buffer;
    double least = fmin(scale.x, fmin(scale.y, scale.z));
    double room = (least * (cutoff + buffer) - cutoff) / 2;
    vec3 displacement = vec3_sub(position, stretched(anchor, scale));
    return room < 0 || vec3_dot(displacement, displacement) > room * room;
}

/* The trial borrows the present list. If that is too old, a search renews it. A change that not
 * even a new list would serve loses, and so must its reverse, for the sake of detailed balance. */
MD_KERNEL(md_check_trial, DEFAULT_THREADS)
{
    md_trial *trial = launch.trial;
    int32_t atom = thread_index();
    if (atom >= launch.atom_count)
        return;
    vec3 old = launch.positions[atom], position = trial->positions[atom];
    vec3 scale = trial->proposal.scale, reverse = vec3_of(1 / scale.x, 1 / scale.y, 1 / scale.z);
    if (!is_within(position, MD_MAX_COORDINATE))
        trial->is_lost = true;
    if (!launch.list.slot_capacity || has_alarm(*launch.progress))
        return;
    if (outruns_list(*launch.space, scale, old, position) ||
        outruns_list(*launch.space, reverse, position, old))
        trial->is_lost = true;
    if (outruns_list(*launch.space, scale, launch.anchors[atom], position))
        launch.progress->must_search = true;
}

/* Each atom keeps its slot, and the image that the search gave it. */
MD_KERNEL(md_place_trial, DEFAULT_THREADS)
{
    const md_list_arrays &list = launch.list;
    const md_cells &cells = launch.space->cells;
    md_cells &trial_cells = launch.space[OF_TRIAL].cells;
    bool is_void = has_alarm(*launch.progress);
    int32_t slots = is_void ? 0 : launch.progress->slot_count, slot = thread_index();
    if (slot == 0) {
        launch.trial->is_void = is_void;
        launch.progress[OF_TRIAL].slot_count = slots;
        launch.progress[OF_TRIAL].max_displacement_square = __float_as_uint(INFINITY);
        if (!cells.periodic)
            trial_cells = cells;
    }
    if (slot >= slots)
        return;
    md_posq point = {};
    if (int32_t atom = list.atoms[slot]; atom != NO_ATOM) {
        vec3 wrap = vec3_sub(in_search_box(&cells, launch.anchors[atom]), launch.anchors[atom]);
        vec3 position =
            vec3_add(launch.trial->positions[atom], stretched(wrap, launch.trial->proposal.scale));
        point = {fixed3_of(cells.periodic ? &trial_cells : &cells, position), launch.charges[atom]};
    }
    list.posq[OF_TRIAL * list.slot_capacity + slot] = point;
}

/* `launch.first` says whether the search begins with md_choose_cells. */
CBR_INLINE void record_verdict(const md_launch &launch, bool accepted)
{
    md_trial *trial = launch.trial;
    md_progress *progress = launch.progress;
    const md_space &space = launch.space[OF_TRIAL];
    progress->tried_step = progress->next_step;
    if (trial->proposal.fault != MD_NO_FAULT)
        progress->alarms.motion_fault = fault_word(trial->proposal.fault, 0);
    else
        record_trial(&trial->barostat, &trial->proposal, accepted);
    progress->must_search = accepted;
    if (accepted && !launch.first && space.full_cells.periodic &&
        is_coarse(&space.full_cells, space.cutoff))
        progress->alarms.needed_row = BOX_IS_COARSE;
}

/* A trial that loses has changed nothing. One that wins leaves the search to the next step. */
MD_KERNEL(md_conclude_trial, DEFAULT_THREADS)
{
    const md_trial &trial = *launch.trial;
    int32_t atom = thread_index();
    double change = double(static_cast<long long>(trial.energy_change)) / TRIAL_ENERGY_UNITS;
    bool accepted = !trial.is_void && !trial.is_lost && !has_alarm(launch.progress[OF_TRIAL]) &&
                    trial.proposal.fault == MD_NO_FAULT && change < trial.proposal.allowance;
    for (int axis = 0; atom < trial.molecules.count && axis < 3; axis++)
        trial.centre_sums[3 * atom + axis] = 0;
    if (atom == 0 && !trial.is_void)
        record_verdict(launch, accepted);
    if (!accepted)
        return;
    if (atom < launch.atom_count)
        launch.anchors[atom] = launch.positions[atom] = trial.positions[atom];
    constexpr int DERIVED_WORDS = offsetof(md_space, cutoff) / sizeof(cbr_word);
    for (int i = int(threadIdx.x); blockIdx.x == 0 && i < DERIVED_WORDS; i += DEFAULT_THREADS)
        reinterpret_cast<cbr_word *>(launch.space)[i] =
            reinterpret_cast<const cbr_word *>(launch.space + OF_TRIAL)[i];
}
