/* The neighbour search on the CPU. A counting sort by cell puts the atoms into slots, and so into
 * clusters. Workers then list the clusters' rows, and do so again if one needs more room. */
#include "providers/md/cpu/simulation.h"

enum { SLOTS_TO_SPARE = 16 }; /* vector loads run past the last cluster */

static void make_rows(cpu_simulation *self, int32_t capacity)
{
    pair_list *list = &self->list;
    size_t entries = (size_t)cluster_capacity(self->model->atom_count) * (size_t)capacity;
    uint32_t *block = zeroed_array(self, entries, sizeof(uint32_t) + 1);
    if (!block)
        return;
    cbr_release(&self->base, list->entries);
    list->entries = block;
    list->masks = (uint8_t *)(block + entries);
    list->row_capacity = capacity;
}

void cbr_md_prepare_list(cpu_simulation *self)
{
    const md_model *model = self->model;
    pair_list *list = &self->list;
    int32_t atoms = model->atom_count;
    size_t clusters = (size_t)cluster_capacity(atoms);
    size_t slots = clusters * CLUSTER_ATOMS + SLOTS_TO_SPARE;
    list->cell_starts = zeroed_array(self, (size_t)cell_capacity(atoms), sizeof(int32_t));
    list->placements = zeroed_array(self, (size_t)atoms, sizeof(md_placement));
    list->atoms = zeroed_array(self, slots, sizeof(int32_t));
    for (int axis = 0; axis < 3; axis++)
        list->anchors[axis] = zeroed_array(self, slots, sizeof(float));
    list->posq = zeroed_array(self, slots, sizeof(md_posq));
    list->lj = zeroed_array(self, slots, sizeof(md_lj_params));
    list->lengths = zeroed_array(self, clusters, sizeof(int32_t));
    make_rows(self, first_row_capacity(model));
}

static md_cells choose_cells(const cpu_simulation *self)
{
    const md_model *model = self->model;
    double cutoff = model->nonbonded->cutoff;
    if (model->nonbonded->periodic)
        return cells_in_box(&self->box, model->atom_count, cutoff, LIST_BUFFER);
    vec3 low = self->anchors[0];
    vec3 high = low;
    for (int32_t atom = 1; atom < model->atom_count; atom++) {
        low = vec3_least(low, self->anchors[atom]);
        high = vec3_most(high, self->anchors[atom]);
    }
    return cells_around(low, high, model->atom_count, cutoff, LIST_BUFFER);
}

/* Turns each cell's count into where it ends. */
static int32_t count_slots(const md_cells *cells, int32_t *ends)
{
    int32_t slots = 0;
    for (int32_t column = 0; column < cells->counts[0] * cells->counts[1]; column++) {
        for (int32_t z = 0; z <= cells->counts[2]; z++, ends++)
            slots = *ends += slots;
        slots = (slots + CLUSTER_ATOMS - 1) / CLUSTER_ATOMS * CLUSTER_ATOMS;
    }
    return slots;
}

/* A placement's slot holds the atom's cell at first. */
static void sort_atoms(cpu_simulation *self)
{
    pair_list *list = &self->list;
    const md_cells *cells = &list->cells;
    int32_t atoms = self->model->atom_count;
    memset(list->cell_starts, 0,
           (size_t)first_cell_of(cells, cells->counts[0], 0) * sizeof(int32_t));
    for (int32_t atom = 0; atom < atoms; atom++) {
        int32_t cell = cell_of(cells, in_search_box(cells, self->anchors[atom]));
        list->placements[atom].slot = cell;
        list->cell_starts[cell]++;
    }
    int32_t slots = count_slots(cells, list->cell_starts);
    list->cluster_count = slots / CLUSTER_ATOMS;
    for (int32_t slot = 0; slot < slots; slot++)
        list->atoms[slot] = NO_ATOM;
    for (int32_t atom = atoms; atom-- > 0;) {
        int32_t slot = --list->cell_starts[list->placements[atom].slot];
        list->placements[atom].slot = slot;
        list->atoms[slot] = atom;
    }
}

static void fill_slots(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    const md_nonbonded *nonbonded = self->model->nonbonded;
    pair_list *list = &self->list;
    work_share share = share_of((size_t)list->cluster_count * CLUSTER_ATOMS, worker);
    for (size_t slot = share.begin; slot < share.end; slot++) {
        int32_t atom = list->atoms[slot];
        vec3 wrapped = vec3_of(NAN, NAN, NAN);
        if (atom != NO_ATOM) {
            wrapped = in_search_box(&list->cells, self->anchors[atom]);
            list->placements[atom].wrap_shift =
                fixed3_of(&list->cells, vec3_sub(wrapped, self->anchors[atom]));
            list->posq[slot].charge = nonbonded->charges[atom];
            list->lj[slot] = nonbonded->lj[atom];
        }
        list->anchors[0][slot] = (float)wrapped.x;
        list->anchors[1][slot] = (float)wrapped.y;
        list->anchors[2][slot] = (float)wrapped.z;
    }
}

static void list_rows(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    work_share share = share_of((size_t)self->list.cluster_count, worker);
    for (size_t cluster = share.begin; cluster < share.end; cluster++)
        self->kernels.list_row(self, (int32_t)cluster);
}

static int32_t longest_row(const pair_list *list)
{
    int32_t longest = 0;
    for (int32_t cluster = 0; cluster < list->cluster_count; cluster++)
        longest = larger(longest, list->lengths[cluster]);
    return longest;
}

void cbr_md_search(cpu_simulation *self)
{
    pair_list *list = &self->list;
    memcpy(self->anchors, self->positions, (size_t)self->model->atom_count * sizeof(vec3));
    if (!self->model->nonbonded)
        return;
    list->cells = choose_cells(self);
    for (int code = 0; code < IMAGE_CODES; code++)
        list->shifts[code] = fixed3_of(&list->cells, image_shift(&list->cells.box, code));
    sort_atoms(self);
    run_workers(self, fill_slots);
    run_workers(self, list_rows);
    self->searches++;

    /* A row's last place holds candidates that lost. */
    int32_t longest = longest_row(list);
    if (longest < list->row_capacity)
        return;
    make_rows(self, grown_row_capacity(longest));
    self->list_growths++;
    if (is_ok(&self->base))
        run_workers(self, list_rows);
}
