/* One evaluation of all the forces on the CPU. Each worker takes a range of clusters, and then
 * every so many batches of bonded terms, and adds their forces to fixed-point sums. A cluster or a
 * batch has its own partial energy, so no sum's order depends on the workers. PME follows. */
#include "providers/md/common/bonded.h"
#include "providers/md/common/sites.h"
#include "providers/md/cpu/simulation.h"

enum { BATCH_TERMS = 256 };

/* The term lists come first, and then the custom lists. */
static int32_t list_count(const md_model *model)
{
    return model->term_list_count + model->custom_list_count;
}

static size_t batches_in(const md_model *model, int32_t list)
{
    int32_t custom = list - model->term_list_count;
    int32_t terms = custom < 0 ? model->term_lists[list].count : model->custom_lists[custom].count;
    return divide_up((size_t)terms, BATCH_TERMS);
}

void cbr_md_prepare_forces(cpu_simulation *self)
{
    const md_model *model = self->model;
    int32_t points = model->atom_count + model->centroids.members.count;
    size_t batches = 0;
    for (int32_t i = 0; i < list_count(model); i++)
        batches += batches_in(model, i);
    REPLACE(self->forces, model->atom_count);
    REPLACE(self->centroids, model->centroids.members.count);
    REPLACE(self->term_sums, points / LINE_SUMS + 1);
    REPLACE(self->batch_energies, batches);
    REPLACE(self->trial_energies, summed_energy_count(model));
    REPLACE(self->registers, self->workers * (model->register_count + 1));

    /* At worst, each atom is alone in its cluster. */
    int32_t slots = cluster_capacity(model->atom_count, model->atom_count) * CLUSTER_ATOMS;
    size_t lines = (size_t)smaller(larger(slots, points) / LINE_SUMS + 1, MAX_CACHE_LINES);
    for (int i = 0; self->caches && i < self->workers; i++) {
        self->caches[i].is_alone = self->workers == 1;
        REPLACE(self->caches[i].lines, self->caches[i].is_alone ? 0 : lines);
    }
    self->is_prepared = is_ok(&self->base);
}

static void check_anchors(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    work_share share = share_of((size_t)self->model->atom_count, worker);
    bool due = false;
    for (size_t atom = share.begin; atom < share.end; atom++)
        due |= needs_search(&self->list.cells, self->positions[atom], self->anchors[atom]);
    if (due)
        __atomic_store_n(&self->must_search, true, __ATOMIC_RELAXED);
}

/* Returns how far the slot's atom has moved since the search. */
static uint8_t place_point(const cpu_simulation *self, size_t slot, cluster_atoms *cluster)
{
    const pair_list *list = &self->list;
    int32_t atom = list->atoms[slot];
    if (atom == NO_ATOM)
        return 0;
    md_fixed3 at = fixed3_add(fixed3_of(&list->cells, self->positions[atom]),
                              list->placements[atom].wrap_shift);
    cluster->positions[0][slot % CLUSTER_ATOMS] = at.x;
    cluster->positions[1][slot % CLUSTER_ATOMS] = at.y;
    cluster->positions[2][slot % CLUSTER_ATOMS] = at.z;
    vec3 move = vec3_sub(self->positions[atom], self->anchors[atom]);
    float parts = sqrtf((float)vec3_dot(move, move)) * (BUFFER_PARTS / list->cells.buffer) + 1;
    return parts < MOST_MOVE ? (uint8_t)parts : MOST_MOVE;
}

static void place_points(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    const pair_list *list = &self->list;
    work_share share = share_of((size_t)list->cluster_count, worker);
    for (size_t cluster = share.begin; cluster < share.end; cluster++) {
        int largest = 0;
        for (size_t slot = cluster * CLUSTER_ATOMS; slot < (cluster + 1) * CLUSTER_ATOMS; slot++) {
            list->moves[slot] = place_point(self, slot, &list->clusters[cluster]);
            largest = larger(largest, list->moves[slot]);
        }
        list->largest_moves[cluster] = (uint8_t)largest;
    }
}

CBR_INLINE double add_batch_of(cpu_simulation *self, int kind, const md_term_list *list,
                               size_t batch, sum_cache *sums)
{
    const md_model *model = self->model;
    md_term_context context = {.box = list->periodic ? &self->box : NULL,
                               .maps = model->maps,
                               .map_coefficients = model->map_coefficients,
                               .law = &self->law};
    size_t width = (size_t)term_atoms(kind);
    size_t count = (size_t)(self->in_step ? list->moving_count : list->count);
    double energy = 0;
    for (size_t term = batch * BATCH_TERMS; term < (batch + 1) * BATCH_TERMS && term < count;
         term++) {
        const int32_t *atoms = list->atoms + term * width;
        vec3 positions[MD_MAX_TERM_ATOMS] = {{0}};
        rvec forces[MD_MAX_TERM_ATOMS];
        for (size_t i = 0; i < width; i++)
            positions[i] = self->positions[atoms[i]];
        energy +=
            evaluate_term(kind, positions, list->parameters + term * (size_t)term_parameters(kind),
                          &context, self->with_energy, forces);
        for (size_t i = 0; i < width; i++)
            add_force(sums, (uint32_t)atoms[i], checked_force(self, forces[i], &atoms[i]));
    }
    return energy;
}

/* With its kind as a constant, a term's loops unroll and its arrays stay in registers. */
static double add_batch(cpu_simulation *self, const md_term_list *list, size_t batch,
                        sum_cache *sums)
{
#define ADD_BATCH_OF(kind, ...) \
    case kind:                  \
        return add_batch_of(self, kind, list, batch, sums);
    switch (list->kind) {
    default:
        MD_TERMS(ADD_BATCH_OF)
    }
}

static double add_any_batch(cpu_simulation *self, int32_t index, size_t batch, int worker)
{
    const md_model *model = self->model;
    if (index < model->term_list_count) {
        const md_term_list *list = &model->term_lists[index];
        return is_skipped(self->skipped_groups, list->booking.group)
                   ? 0
                   : add_batch(self, list, batch, &self->caches[worker]);
    }
    const md_custom_list *list = &model->custom_lists[index - model->term_list_count];
    size_t first = batch * BATCH_TERMS,
           end = (size_t)smaller((int)first + BATCH_TERMS, list->count);
    return is_skipped(self->skipped_groups, list->booking.group)
               ? 0
               : cbr_md_add_custom_terms(self, list, first, end, worker);
}

static void add_short_range(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    const md_model *model = self->model;
    sum_cache *sums = &self->caches[worker.index];
    sums->target = self->pair_sums;
    work_share rows = share_of((size_t)self->list.cluster_count, worker);
    bool has_pairs = needs_pairs(model, self->skipped_groups);
    for (size_t cluster = rows.begin; has_pairs && cluster < rows.end; cluster++)
        self->kernels.add_row(self, (int32_t)cluster, sums);
    empty_cache(sums);

    sums->target = self->term_sums;
    double *energies = self->batch_energies;
    for (int32_t i = 0; i < list_count(model); i++) {
        for (size_t batch = (size_t)worker.index; batch < batches_in(model, i);
             batch += (size_t)worker.count)
            energies[batch] = add_any_batch(self, i, batch, worker.index);
        energies += batches_in(model, i);
    }
    empty_cache(sums);
}

static void collect(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    const md_model *model = self->model;
    work_share share = share_of((size_t)model->atom_count, worker);
    for (size_t atom = share.begin; atom < share.end; atom++) {
        vec3 force = take_sum(self->term_sums, (uint32_t)atom);
        if (model->nonbonded)
            force = vec3_add(force,
                             take_sum(self->pair_sums, (uint32_t)self->list.placements[atom].slot));
        if (needs_mesh(model, self->skipped_groups))
            force = vec3_add(force, widened(checked_force(self, to_rvec(self->forces[atom]),
                                                          &(int32_t){(int32_t)atom})));
        self->forces[atom] = force;
    }
}

static void spread_site_forces(cpu_simulation *self)
{
    const md_model *model = self->model;
    for (int32_t i = model->site_count; i-- > 0;) {
        const md_site *site = &model->sites[i];
        for (int parent = 0; parent < site->parent_count; parent++) {
            const int32_t *atom = &model->site_parents[site->first_parent + parent];
            vec3 share =
                site_parent_force(site, model->site_parents, model->site_weights, self->positions,
                                  &self->box, self->forces[site->atom], parent);
            self->forces[*atom] =
                vec3_add(self->forces[*atom], widened(checked_force(self, to_rvec(share), atom)));
        }
        self->forces[site->atom] = vec3_of(0, 0, 0);
    }
}

static void sum_energies(const cpu_simulation *self, md_sums *sums)
{
    sums->lennard_jones = sums->coulomb = 0;
    bool has_pairs = needs_pairs(self->model, self->skipped_groups);
    for (int32_t cluster = 0; has_pairs && cluster < self->list.cluster_count; cluster++) {
        sums->lennard_jones += self->row_energies[cluster].lennard_jones;
        sums->coulomb += self->row_energies[cluster].coulomb;
    }
    const double *energies = self->batch_energies;
    for (int32_t i = 0; i < list_count(self->model); i++) {
        sums->terms[i] = 0;
        for (size_t batch = batches_in(self->model, i); batch > 0; batch--)
            sums->terms[i] += *energies++;
    }
}

static void update_list(cpu_simulation *self)
{
    self->must_search = false;
    run_workers(self, check_anchors);
    if (self->must_search)
        cbr_md_search(self);
    if (is_ok(&self->base))
        run_workers(self, place_points);
}

void cbr_md_forces(cpu_simulation *self, md_sums *sums)
{
    const md_model *model = self->model;
    if (model->nonbonded) {
        self->law = law_without(model->nonbonded, self->skipped_groups);
        update_list(self);
    }
    if (!is_ok(&self->base))
        return;
    self->with_energy = sums != NULL;
    cbr_md_place_centroids(self);
    run_workers(self, add_short_range);
    cbr_md_spread_centroid_forces(self);
    for (int32_t i = 0; i < model->pair_force_count; i++) {
        const md_pair_force *force = &model->pair_forces[i];
        bool counts = !is_skipped(self->skipped_groups, force->booking.group);
        double energy = counts ? cbr_md_add_custom_pairs(self, force) : 0;
        if (sums)
            sums->terms[list_count(model) + i] = energy;
    }
    double mesh_energy = needs_mesh(model, self->skipped_groups) ? cbr_md_mesh_forces(self) : 0;
    run_workers(self, collect);
    spread_site_forces(self);
    if (sums) {
        sum_energies(self, sums);
        sums->mesh = mesh_energy;
    }
}
