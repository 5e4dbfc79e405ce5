/* What cumd bench measures and checks. How fast anything is does not matter here. */
#include "tests/tools/cumd/sample.h"

#define BENCH(...) "bin/cumd", "bench", "--provider=cpu", "--repeats=1", __VA_ARGS__

static const char *peer(void)
{
    return built("tests/fixtures/libplain_peer.so");
}

static size_t rows_in(const char *table)
{
    size_t rows = 0;
    for (; (table = strstr(table, "\n| f")); table++)
        rows++;
    return rows;
}

TEST(has_a_row_for_each_size_precision_and_mode)
{
    const char *table = succeeds(RUN(BENCH("--tiles=1,2"))).out;
    assert_contains(table, "Provider cpu");
    assert_contains(table, "| f32  |     192 | full ");
    assert_contains(table, "| f64  |    1536 | shuffled ");
    assert_int_equal(rows_in(table), 2 * (2 + 3));
}

TEST(checks_the_results_against_the_peer)
{
    outcome agreed = RUN(BENCH("--tiles=2", "--precision=f64", "--peer", peer()));
    assert_contains(succeeds(agreed).out, "x | ");
    assert_fails(RUN("PEER_BIAS=1", BENCH("--tiles=1", "--precision=f64", "--peer", peer())), 1,
                 "in 2 of the rows, the results differ");
}

TEST(names_a_peer_that_will_not_do)
{
    assert_fails(RUN(BENCH("--peer", "./absent.so")), 1, "cannot load the peer");
    assert_fails(RUN(BENCH("--peer", peer())), 1, "no deepmd::prod_force_a_cpu");
}

TEST(tiles_a_case_that_has_images_and_no_ghosts)
{
    sample cell = make_sample(1, 4);
    save_sample(cell);
    assert_fails(RUN(BENCH("case")), 1, "no ghosts");

    for (size_t slot = 0; slot < count_of(cell.nlist); slot++)
        cell.nlist.values[slot] = (double)(slot % NLOC);
    save_sample(cell);
    assert_fails(RUN(BENCH("case")), 1, "case/image.npy: No such file");

    save_array("case/image.npy", cell.rij, "|i1", (encoding){0});
    outcome ran =
        RUN(BENCH("case", "--tiles=3", "--mode=full", "--precision=f64", "--peer", peer()));
    assert_contains(succeeds(ran).out, "| f64  |      81 | full ");
    assert_int_equal(rows_in(ran.out), 1);
}

TEST(refuses_a_size_that_cannot_exist)
{
    assert_fails(RUN(BENCH("--tiles=1000")), 1, "more than 2^31 - 1 atoms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(has_a_row_for_each_size_precision_and_mode),
        IN_FOLDER(checks_the_results_against_the_peer),
        IN_FOLDER(names_a_peer_that_will_not_do),
        IN_FOLDER(tiles_a_case_that_has_images_and_no_ghosts),
        IN_FOLDER(refuses_a_size_that_cannot_exist),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
