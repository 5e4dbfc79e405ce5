/* The neighbour search on the CPU. A counting sort by cell puts the atoms into slots, and so into
 * clusters. Workers then list the clusters' rows, and do so again if one needs more room. */
#include "providers/md/cpu/simulation.h"

#include <stdlib.h>

/* The shared rules for a row's room count j-atoms. In a liquid, a tile stands for about so many. */
enum { ENTRIES_PER_TILE = 4 };

static void make_rows(cpu_simulation *self, int32_t columns, int32_t capacity)
{
    pair_list *list = &self->list;
    REPLACE(list->tiles,
            (size_t)cluster_capacity(self->model->atom_count, columns) * (size_t)capacity);
    if (is_ok(&self->base))
        list->row_capacity = capacity;
}

/* Makes every array whose size follows from the number of columns. */
static void make_columns(cpu_simulation *self, int32_t columns, int32_t row_capacity)
{
    pair_list *list = &self->list;
    int32_t atoms = self->model->atom_count;
    int32_t clusters = cluster_capacity(atoms, columns);
    int32_t slots = clusters * CLUSTER_ATOMS;
    REPLACE(list->table.keys, columns);
    REPLACE(list->occupied, columns);
    REPLACE(list->cell_starts, cell_capacity(atoms, columns));
    REPLACE(list->atoms, slots);
    for (int axis = 0; axis < 3; axis++)
        REPLACE(list->anchors[axis], slots);
    REPLACE(list->moves, slots);
    REPLACE(list->clusters, clusters);
    REPLACE(list->largest_moves, clusters);
    REPLACE(list->columns, clusters);
    REPLACE(list->lengths, clusters);
    REPLACE(self->pair_sums, slots / LINE_SUMS + 1);
    REPLACE(self->row_energies, clusters);
    make_rows(self, columns, row_capacity);
    if (is_ok(&self->base))
        list->table.size = columns;
}

void cbr_md_prepare_list(cpu_simulation *self)
{
    const md_model *model = self->model;
    self->list.placements = zeroed_array(self, (size_t)model->atom_count, sizeof(md_placement));
    make_columns(self, most_full_columns(model->atom_count),
                 first_row_capacity(model) / ENTRIES_PER_TILE);
}

static md_cells full_cells(const cpu_simulation *self)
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

static void clear_cells(pair_list *list)
{
    const md_cells *cells = &list->cells;
    int32_t columns = cells->sparse ? list->table.size : cells->counts[0] * cells->counts[1];
    memset(list->cell_starts, 0, (size_t)first_cell_of(cells, columns) * sizeof(int32_t));
}

static void choose_cells(cpu_simulation *self)
{
    pair_list *list = &self->list;
    int32_t atoms = self->model->atom_count, pairs = 0;
    double cutoff = self->model->nonbonded->cutoff;
    list->cells = full_cells(self);
    if (!is_coarse(&list->cells, cutoff))
        return;
    clear_cells(list);
    for (int32_t draw = 0; draw < crowding_draws(atoms); draw++)
        pairs += list->cell_starts[drawn_cell(&list->cells, self->anchors, atoms, draw)]++;
    if (is_crowded(pairs))
        list->cells = sparse_cells(&list->cells, cutoff);
}

/* Enters the position's column in the table, if it is new. */
static int32_t claim_sparse_cell(pair_list *list, vec3 position)
{
    int32_t z = 0;
    cbr_word key = key_of(sparse_column_of(&list->cells, position, &z));
    int32_t entry = find_entry(&list->table, key);
    if (!list->table.keys[entry])
        list->table.keys[entry] = list->occupied[list->occupied_count++] = key;
    return first_cell_of(&list->cells, entry) + z;
}

/* Counts each cell's atoms, and leaves an atom's cell as its placement's slot. Returns false if the
 * table is too full. */
static bool bin_atoms(cpu_simulation *self)
{
    pair_list *list = &self->list;
    const md_cells *cells = &list->cells;
    clear_cells(list);
    memset(list->table.keys, 0, (size_t)list->table.size * sizeof(cbr_word));
    list->occupied_count = 0;
    for (int32_t atom = 0; atom < self->model->atom_count; atom++) {
        vec3 position = in_search_box(cells, self->anchors[atom]);
        int32_t cell =
            cells->sparse ? claim_sparse_cell(list, position) : full_cell_of(cells, position);
        if (list->occupied_count > most_occupied(&list->table))
            return false;
        list->placements[atom].slot = cell;
        list->cell_starts[cell]++;
    }
    return true;
}

/* Gives a column the next clusters, and turns each of its cells' counts into where it ends. */
static void lay_out_column(pair_list *list, int32_t index, md_column column)
{
    const md_cells *cells = &list->cells;
    int32_t *ends = list->cell_starts + first_cell_of(cells, index);
    int32_t slots = list->cluster_count * CLUSTER_ATOMS;
    for (int32_t z = 0; z <= cells->height; z++)
        slots = ends[z] += slots;
    while (list->cluster_count * CLUSTER_ATOMS < slots)
        list->columns[list->cluster_count++] = column;
}

static int compare_keys(const void *first, const void *second)
{
    cbr_word a = *(const cbr_word *)first, b = *(const cbr_word *)second;
    return (a > b) - (a < b);
}

/* Energies are summed in the clusters' order, so that must not follow the table's. The keys' order
 * also gives each worker a compact share. */
static void lay_out_columns(pair_list *list)
{
    const md_cells *cells = &list->cells;
    list->cluster_count = 0;
    if (cells->sparse) {
        qsort(list->occupied, (size_t)list->occupied_count, sizeof(cbr_word), compare_keys);
        for (int32_t i = 0; i < list->occupied_count; i++)
            lay_out_column(list, find_entry(&list->table, list->occupied[i]),
                           column_of_key(list->occupied[i]));
    } else {
        for (int32_t i = 0; i < cells->counts[0] * cells->counts[1]; i++)
            lay_out_column(list, i, full_column_at(cells, i));
    }
}

static void sort_atoms(cpu_simulation *self)
{
    pair_list *list = &self->list;
    int32_t atoms = self->model->atom_count;
    while (!bin_atoms(self)) {
        make_columns(self, grown_column_count(&self->base, atoms, list->table.size),
                     list->row_capacity);
        self->list_growths++;
        if (is_ok(&self->base))
            continue;
        /* The placements hold cells, which must not be taken for slots. */
        memset(list->placements, 0, (size_t)atoms * sizeof *list->placements);
        return;
    }
    lay_out_columns(list);
    for (int32_t slot = 0; slot < list->cluster_count * CLUSTER_ATOMS; slot++)
        list->atoms[slot] = NO_ATOM;
    for (int32_t atom = atoms; atom-- > 0;) {
        int32_t slot = --list->cell_starts[list->placements[atom].slot];
        list->placements[atom].slot = slot;
        list->atoms[slot] = atom;
    }
}

void cbr_md_refresh_slot(cpu_simulation *self, int32_t atom)
{
    const md_nonbonded *nonbonded = self->model->nonbonded;
    pair_list *list = &self->list;
    int32_t slot = list->placements[atom].slot;
    cluster_atoms *cluster = &list->clusters[slot / CLUSTER_ATOMS];
    int32_t rank = slot % CLUSTER_ATOMS;
    cluster->charges[rank] = nonbonded->charges[atom];
    if (nonbonded->form == LJ_MIXED) {
        cluster->sigma_parts[rank] = nonbonded->lj[atom].mixed.sigma_part;
        cluster->epsilon_parts[rank] = nonbonded->lj[atom].mixed.epsilon_part;
    } else {
        cluster->types[rank] = nonbonded->lj[atom].type;
    }
}

static void fill_slots(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    pair_list *list = &self->list;
    work_share share = share_of((size_t)list->cluster_count, worker);
    /* Padding must have a type that the table holds. */
    memset(list->clusters + share.begin, 0, (share.end - share.begin) * sizeof *list->clusters);
    for (size_t slot = share.begin * CLUSTER_ATOMS; slot < share.end * CLUSTER_ATOMS; slot++) {
        int32_t atom = list->atoms[slot];
        vec3 wrapped = vec3_of(NAN, NAN, NAN);
        if (atom != NO_ATOM) {
            wrapped = in_search_box(&list->cells, self->anchors[atom]);
            list->placements[atom].wrap_shift =
                fixed3_of(&list->cells, vec3_sub(wrapped, self->anchors[atom]));
            cbr_md_refresh_slot(self, atom);
        }
        vec3 anchor =
            vec3_sub(wrapped, corner_of(&list->cells, list->columns[slot / CLUSTER_ATOMS]));
        list->anchors[0][slot] = (float)anchor.x;
        list->anchors[1][slot] = (float)anchor.y;
        list->anchors[2][slot] = (float)anchor.z;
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
    choose_cells(self);
    for (int code = 0; code < IMAGE_CODES; code++)
        list->shifts[code] = fixed3_of(&list->cells, image_shift(&list->cells.box, code));
    sort_atoms(self);
    if (!is_ok(&self->base))
        return;
    run_workers(self, fill_slots);
    run_workers(self, list_rows);
    self->searches++;

    /* A row's last place holds candidates that lost. */
    int32_t longest = longest_row(list);
    if (longest < list->row_capacity)
        return;
    make_rows(self, list->table.size,
              grown_row_capacity(longest * ENTRIES_PER_TILE) / ENTRIES_PER_TILE);
    self->list_growths++;
    if (is_ok(&self->base))
        run_workers(self, list_rows);
}
