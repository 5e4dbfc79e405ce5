/* The work of the search, counted in the CPU provider's own list. A GPU shares its geometry. */
#include "providers/md/common/engine/engine.h"
#include "providers/md/cpu/simulation.h"
#include "tests/support/capability.h"
#include "tests/support/scatter.h"

enum { MOST_ATOMS = 27000 };

/* All but the first two are per atom. */
typedef struct search_work {
    bool sparse;
    int32_t fullest_cell;
    double strips, candidates, entries, bytes;
} search_work;

static md_cluster cluster_at(const pair_list *list, int32_t index)
{
    md_cluster cluster =
        cluster_in(list->columns[index], index * CLUSTER_ATOMS, list->cells.sparse);
    for (int axis = 0; axis < 3; axis++) {
        cluster.low[axis] = cluster.high[axis] = NAN;
        for (int32_t slot = cluster.first_slot; slot < cluster.first_slot + CLUSTER_ATOMS; slot++) {
            cluster.low[axis] = fminf(cluster.low[axis], list->anchors[axis][slot]);
            cluster.high[axis] = fmaxf(cluster.high[axis], list->anchors[axis][slot]);
        }
    }
    return cluster;
}

static void count_row(const pair_list *list, int32_t index, double share, search_work *work)
{
    const md_cells *cells = &list->cells;
    md_cluster cluster = cluster_at(list, index);
    for (int c = -1; c <= 1; c++) {
        md_layer layer = layer_around(cells, &cluster, c);
        for (int32_t i = 0; i < layer.strips * (layer.end_z - layer.first_z); i++) {
            md_strip strip = strip_of(cells, &cluster, &layer, layer.first_z + i / layer.strips,
                                      i % layer.strips, &list->table, list->cell_starts);
            work->strips += share;
            work->candidates += share * larger(strip.end - strip.begin, 0);
        }
    }
    work->entries += share * list->lengths[index];
    md_column own = cluster.column;
    int32_t column =
        cells->sparse ? find_column(&list->table, own) : full_column_index(cells, own.x, own.y);
    const int32_t *starts = list->cell_starts + first_cell_of(cells, column);
    for (int32_t z = 0; z < cells->height; z++)
        work->fullest_cell = larger(work->fullest_cell, starts[z + 1] - starts[z]);
}

static search_work count_work(const scatter *how, int32_t atoms, double spacing)
{
    static double positions[MOST_ATOMS][3], zeros[MOST_ATOMS];
    cubridge_md_nonbonded nonbonded = {sizeof nonbonded, .method = CUBRIDGE_MD_CUTOFF,
                                       .cutoff = 0.9,    .solvent_dielectric = 1,
                                       .charges = zeros, .sigmas = zeros,
                                       .epsilons = zeros};
    cubridge_md_system system = {sizeof system, .atom_count = atoms, .masses = zeros,
                                 .nonbonded = &nonbonded};
    cubridge_md_state state = {sizeof state, .positions = (double *)positions};
    if (scatter_atoms(how, atoms, spacing, positions, system.box))
        nonbonded.method = CUBRIDGE_MD_CUTOFF_PERIODIC;
    memcpy(state.box, system.box, sizeof state.box);
    cubridge_md md;
    assert_ok(cubridge_md_create(provider, &system, &md, report));
    assert_ok(cubridge_md_set_state(&md, &state, report));
    assert_ok(md.simulation ? CUBRIDGE_OK : CUBRIDGE_INVALID_ARGUMENT); /* for the analyser */

    const cpu_simulation *simulation = ((const md_engine *)md.simulation)->backend;
    search_work work = {simulation->list.cells.sparse,
                        .bytes = (double)simulation->base.bytes / atoms};
    for (int32_t cluster = 0; cluster < simulation->list.cluster_count; cluster++)
        count_row(&simulation->list, cluster, 1.0 / atoms, &work);
    cubridge_md_destroy(&md);
    return work;
}

static void assert_at_most(const scatter *how, const char *what, double actual, double most)
{
    if (!(actual <= most))
        fail_msg("%s has %g %s, which is more than %g", how->name, actual, what, most);
}

TEST(empty_space_adds_little_to_an_atoms_work_at_any_size)
{
    const search_work dense = count_work(&scatters[0], MOST_ATOMS, 0.215);
    for (const scatter *how = scatters; how->name; how++) {
        for (int32_t atoms = MOST_ATOMS / 10; atoms <= MOST_ATOMS; atoms *= 10) {
            search_work work = count_work(how, atoms, 0.215);
            assert_at_most(how, "atoms in a cell", work.fullest_cell, 18);
            assert_at_most(how, "strips", work.strips, 4 * dense.strips);
            assert_at_most(how, "candidates", work.candidates, 1.3 * dense.candidates);
            assert_at_most(how, "entries", work.entries, 1.2 * dense.entries);
            assert_at_most(how, "bytes", work.bytes, 4 * dense.bytes);
        }
    }
}

/* A stray atom has a cluster to itself, whose row is as large as any. */
TEST(vapour_takes_memory_in_proportion_to_its_atoms)
{
    search_work few = count_work(&droplet_in_vapour, MOST_ATOMS / 10, 0.215);
    search_work many = count_work(&droplet_in_vapour, MOST_ATOMS, 0.215);
    assert_at_most(&droplet_in_vapour, "atoms in a cell", many.fullest_cell, 18);
    assert_at_most(&droplet_in_vapour, "bytes", many.bytes, 1.5 * few.bytes);
}

TEST(a_liquid_and_a_gas_keep_the_full_grid)
{
    assert_false(count_work(&scatters[0], MOST_ATOMS, 0.215).sparse);
    assert_false(count_work(&scatters[0], MOST_ATOMS, 3.4).sparse);
}

static int run_all(void)
{
    const struct CMUnitTest work[] = {
        cmocka_unit_test(empty_space_adds_little_to_an_atoms_work_at_any_size),
        cmocka_unit_test(vapour_takes_memory_in_proportion_to_its_atoms),
        cmocka_unit_test(a_liquid_and_a_gas_keep_the_full_grid),
    };
    return cmocka_run_group_tests(work, NULL, NULL);
}

int main(int argc, char **argv)
{
    return run_on_provider("cpu", NULL, run_all, argc, argv);
}
