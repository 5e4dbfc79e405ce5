/* The generated water and its tiling obey the laws that real input does. */
#include "tools/workloads/water.h"
#include "tests/support/check.h"

#include <math.h>
#include <stdlib.h>

static dp_system box_of(int tiles, tile_order order)
{
    dp_system box;
    assert_true(water_box(WATER_DEFAULT_SEED, CUBRIDGE_F64, tiles, order, &box));
    return box;
}

static const double *offset_in(const dp_system *box, size_t slot)
{
    return (const double *)box->rij + 3 * slot;
}

static double distance_in(const dp_system *box, size_t slot)
{
    const double *d = offset_in(box, slot);
    return hypot(hypot(d[0], d[1]), d[2]);
}

TEST(rows_are_as_full_as_in_liquid_water)
{
    dp_system box = box_of(1, TILE_IN_ORDER);
    size_t filled = 0, filled_after_empty = 0;
    for (size_t slot = 0; slot < dp_slot_count(&box); slot++) {
        size_t k = slot % (size_t)box.nnei;
        if (box.nlist[slot] < 0) {
            assert_memory_equal((double *)box.in_deriv + 12 * slot, (double[12]){0},
                                sizeof(double[12]));
            continue;
        }
        filled++;
        filled_after_empty += k > 0 && box.nlist[slot - 1] < 0;
        assert_true(distance_in(&box, slot) > 0.5 && distance_in(&box, slot) <= 6);
        assert_int_equal(box.nlist[slot] < WATER_CELL_ATOMS / 3, k < 46);
    }
    assert_in_range(filled / WATER_CELL_ATOMS, 86, 92);
    assert_int_equal(filled_after_empty, WATER_CELL_ATOMS);
    dp_system_free(&box);
}

/* Component c of the environment matrix, with the centre atom moved along one axis. */
static double environment(const double offset[3], size_t c, size_t axis, double shift)
{
    double d[3] = {offset[0], offset[1], offset[2]};
    d[axis] -= shift;
    double r = hypot(hypot(d[0], d[1]), d[2]), u = (r - 0.5) / 5.5;
    double weight = 1 - 10 * pow(u, 3) + 15 * pow(u, 4) - 6 * pow(u, 5);
    return c == 0 ? weight / r : weight * d[c - 1] / (r * r);
}

TEST(in_deriv_is_the_slope_of_the_environment_matrix)
{
    const double step = 1e-5;
    dp_system box = box_of(1, TILE_IN_ORDER);
    for (size_t slot = 0; slot < dp_slot_count(&box); slot += 7) {
        for (size_t ca = 0; ca < 12 && box.nlist[slot] >= 0; ca++) {
            double rise = environment(offset_in(&box, slot), ca / 3, ca % 3, step) -
                          environment(offset_in(&box, slot), ca / 3, ca % 3, -step);
            assert_true(fabs(((double *)box.in_deriv)[12 * slot + ca] - rise / (2 * step)) < 1e-7);
        }
    }
    dp_system_free(&box);
}

TEST(the_energy_exerts_no_torque)
{
    dp_system box = box_of(1, TILE_IN_ORDER);
    double virial[3][3] = {{0}};
    for (size_t c = 0; c < 4 * dp_slot_count(&box); c++)
        for (size_t ab = 0; ab < 9; ab++)
            virial[ab / 3][ab % 3] += ((double *)box.net_deriv)[c] *
                                      ((double *)box.in_deriv)[3 * c + ab / 3] *
                                      offset_in(&box, c / 4)[ab % 3];
    assert_true(fabs(virial[0][0]) > 1);
    for (size_t a = 0; a < 3; a++)
        assert_true(fabs(virial[a][(a + 1) % 3] - virial[(a + 1) % 3][a]) < 1e-10);
    dp_system_free(&box);
}

static bool is_listed_back(const dp_system *box, size_t slot)
{
    size_t nnei = (size_t)box->nnei, row = (size_t)box->nlist[slot] * nnei;
    for (size_t back = row; back < row + nnei; back++)
        if (box->nlist[back] == (int32_t)(slot / nnei))
            return fabs(offset_in(box, back)[0] + offset_in(box, slot)[0]) < 1e-12;
    return false;
}

/* Returns the share of the neighbours that are stored in their centre's own cell. */
static double assert_pairs_are_mutual(tile_order order)
{
    dp_system box = box_of(3, order);
    assert_int_equal(box.nloc, 27 * WATER_CELL_ATOMS);
    double pairs = 0, nearby = 0;
    for (size_t slot = 0; slot < dp_slot_count(&box); slot += 5) {
        if (box.nlist[slot] < 0)
            continue;
        assert_true(is_listed_back(&box, slot));
        pairs++;
        nearby += box.nlist[slot] / WATER_CELL_ATOMS == (int32_t)slot / box.nnei / WATER_CELL_ATOMS;
    }
    dp_system_free(&box);
    return nearby / pairs;
}

TEST(tiling_keeps_pairs_mutual_and_shuffling_parts_them)
{
    assert_true(assert_pairs_are_mutual(TILE_IN_ORDER) > 0.4);
    assert_true(assert_pairs_are_mutual(TILE_SHUFFLED) < 0.05);
}

TEST(the_seed_alone_decides_the_box)
{
    dp_system first, again, other;
    assert_true(water_cell(7, CUBRIDGE_F32, &first));
    assert_true(water_cell(7, CUBRIDGE_F32, &again));
    assert_true(water_cell(8, CUBRIDGE_F32, &other));
    size_t size = dp_sizes_of(&first).net_deriv;
    assert_memory_equal(first.net_deriv, again.net_deriv, size);
    assert_true(memcmp(first.net_deriv, other.net_deriv, size) != 0);
    dp_system_free(&first);
    dp_system_free(&again);
    dp_system_free(&other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_as_full_as_in_liquid_water),
        cmocka_unit_test(in_deriv_is_the_slope_of_the_environment_matrix),
        cmocka_unit_test(the_energy_exerts_no_torque),
        cmocka_unit_test(tiling_keeps_pairs_mutual_and_shuffling_parts_them),
        cmocka_unit_test(the_seed_alone_decides_the_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
