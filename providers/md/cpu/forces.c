/* One evaluation of all the forces on the CPU. Each worker takes a range of clusters, and then
 * every so many batches of bonded terms, and adds their forces to fixed-point sums. A cluster or a
 * batch has its own partial energy, so no sum's order depends on the workers. PME follows. */
#include "providers/md/common/bonded.h"
#include "providers/md/common/sites.h"
#include "providers/md/cpu/simulation.h"

enum { BATCH_TERMS = 256 };

static size_t batches_in(const md_term_list *list)
{
    return divide_up((size_t)list->count, BATCH_TERMS);
}

void cbr_md_prepare_forces(cpu_simulation *self)
{
    const md_model *model = self->model;
    size_t atoms = (size_t)model->atom_count;
    size_t batches = 0;
    for (int32_t i = 0; i < model->term_list_count; i++)
        batches += batches_in(&model->term_lists[i]);
    self->forces = zeroed_array(self, atoms, sizeof(vec3));
    self->term_sums = zeroed_array(self, atoms, sizeof(force_sum));
    self->batch_energies = zeroed_array(self, batches, sizeof(double));
    self->caches = zeroed_array(self, (size_t)self->workers, sizeof(sum_cache));

    /* At worst, each atom is alone in its cluster. */
    int32_t slots = cluster_capacity(model->atom_count, model->atom_count) * CLUSTER_ATOMS;
    size_t lines = (size_t)smaller(slots / LINE_SUMS + 1, MAX_CACHE_LINES);
    for (int i = 0; self->caches && i < self->workers; i++)
        self->caches[i].sums = zeroed_array(self, lines * LINE_SUMS, sizeof(force_sum));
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

static void place_points(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    const pair_list *list = &self->list;
    work_share share = share_of((size_t)list->cluster_count * CLUSTER_ATOMS, worker);
    for (size_t slot = share.begin; slot < share.end; slot++) {
        int32_t atom = list->atoms[slot];
        if (atom != NO_ATOM)
            list->posq[slot].position = fixed3_add(fixed3_of(&list->cells, self->positions[atom]),
                                                   list->placements[atom].wrap_shift);
    }
}

static double add_batch(cpu_simulation *self, const md_term_list *list, size_t batch,
                        sum_cache *sums)
{
    const md_model *model = self->model;
    md_term_context context = {.box = list->periodic ? &self->box : NULL,
                               .maps = model->maps,
                               .map_coefficients = model->map_coefficients};
    size_t width = (size_t)term_atoms(list->kind);
    size_t count = (size_t)(self->in_step ? list->moving_count : list->count);
    double energy = 0;
    for (size_t term = batch * BATCH_TERMS; term < (batch + 1) * BATCH_TERMS && term < count;
         term++) {
        const int32_t *atoms = list->atoms + term * width;
        vec3 positions[MD_MAX_TERM_ATOMS] = {{0}};
        rvec forces[MD_MAX_TERM_ATOMS];
        for (size_t i = 0; i < width; i++)
            positions[i] = self->positions[atoms[i]];
        energy += evaluate_term(list->kind, positions,
                                list->parameters + term * (size_t)term_parameters(list->kind),
                                &context, self->with_energy, forces);
        for (size_t i = 0; i < width; i++)
            add_force(sums, (uint32_t)atoms[i], checked_force(self, forces[i], &atoms[i]));
    }
    return energy;
}

static void add_short_range(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    const md_model *model = self->model;
    sum_cache *sums = &self->caches[worker.index];
    sums->target = self->pair_sums;
    work_share rows = share_of((size_t)self->list.cluster_count, worker);
    for (size_t cluster = rows.begin; cluster < rows.end; cluster++)
        self->kernels.add_row(self, (int32_t)cluster, sums);
    empty_cache(sums);

    sums->target = self->term_sums;
    double *energies = self->batch_energies;
    for (int32_t i = 0; i < model->term_list_count; i++) {
        const md_term_list *list = &model->term_lists[i];
        for (size_t batch = (size_t)worker.index; batch < batches_in(list);
             batch += (size_t)worker.count)
            energies[batch] = add_batch(self, list, batch, sums);
        energies += batches_in(list);
    }
    empty_cache(sums);
}

static vec3 take_sum(force_sum *sum)
{
    vec3 force = force_of_words(sum->words[0], sum->words[1], sum->words[2]);
    *sum = (force_sum){{0}};
    return force;
}

static void collect(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    const md_model *model = self->model;
    work_share share = share_of((size_t)model->atom_count, worker);
    for (size_t atom = share.begin; atom < share.end; atom++) {
        vec3 force = take_sum(&self->term_sums[atom]);
        if (model->nonbonded)
            force = vec3_add(force, take_sum(&self->pair_sums[self->list.placements[atom].slot]));
        if (has_mesh(model))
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
    for (int32_t cluster = 0; cluster < self->list.cluster_count; cluster++) {
        sums->lennard_jones += self->row_energies[cluster].lennard_jones;
        sums->coulomb += self->row_energies[cluster].coulomb;
    }
    const double *energies = self->batch_energies;
    for (int32_t i = 0; i < self->model->term_list_count; i++) {
        sums->terms[i] = 0;
        for (size_t batch = batches_in(&self->model->term_lists[i]); batch > 0; batch--)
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
    if (self->model->nonbonded)
        update_list(self);
    if (!is_ok(&self->base))
        return;
    self->with_energy = sums != NULL;
    run_workers(self, add_short_range);
    double mesh_energy = has_mesh(self->model) ? cbr_md_mesh_forces(self) : 0;
    run_workers(self, collect);
    spread_site_forces(self);
    if (sums) {
        sum_energies(self, sums);
        sums->mesh = mesh_energy;
    }
}
