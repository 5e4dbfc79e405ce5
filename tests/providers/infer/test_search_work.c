/* The work of the search, counted with the cells and the ranges that every provider uses. */
#include "providers/infer/common/search.h"
#include "providers/infer/cpu/frame.h"
#include "tests/support/check.h"
#include "tests/support/scatter.h"

#include <stdlib.h>

enum { MOST_ATOMS = 27000 };

static void check_work(const scatter *how, int32_t atoms)
{
    static double positions[MOST_ATOMS][3];
    static const int32_t types[MOST_ATOMS];
    double cell[3][3];
    bool periodic = scatter_atoms(how, atoms, 2.6, positions, cell);
    const infer_model model = {.type_count = 1, .cutoff = 6};
    cubridge_infer_args args = {sizeof args,
                                .nframes = 1,
                                .nloc = atoms,
                                .nall = atoms,
                                .coordinates = (double *)positions,
                                .types = types,
                                .cells = periodic ? (double *)cell : NULL};
    infer_frame frame = {0};
    assert_int_equal(cbr_sort_frame(&model, &args, 0, &frame, (error_sink){0}), CUBRIDGE_OK);

    int64_t candidates = 0;
    for (int32_t centre = 0; centre < frame.centre_count; centre++) {
        for (int32_t i = 0; i < range_count(&frame.scene); i++) {
            atom_range range = range_around(&frame.scene, frame.scene.centres[centre], i);
            candidates += range.end - range.begin;
        }
    }
    /* Full cells of the cutoff's width would give 332. */
    if (candidates > 400 * (int64_t)atoms)
        fail_msg("%s has %g candidates for an atom", how->name, (double)candidates / atoms);
    assert_int_equal(frame.centre_count, atoms);
    assert_int_equal(range_count(&frame.scene), 27);
    assert_in_range(frame.bytes, 1, 100 * (size_t)atoms);
    free(frame.memory);
}

TEST(empty_space_adds_nothing_to_an_atoms_candidates_at_any_size)
{
    for (int32_t atoms = MOST_ATOMS / 10; atoms <= MOST_ATOMS; atoms *= 10) {
        for (const scatter *how = scatters; how->name; how++)
            check_work(how, atoms);
        check_work(&droplet_in_vapour, atoms);
    }
}

int main(void)
{
    const struct CMUnitTest work[] = {
        cmocka_unit_test(empty_space_adds_nothing_to_an_atoms_candidates_at_any_size)};
    return cmocka_run_group_tests(work, NULL, NULL);
}
