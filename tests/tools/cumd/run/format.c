/* The checkpoint's format. Every release must open format-1.chk, so never write that file again.
 * The release that introduced the format made it with:
 *
 *     cumd run --water 1 --steps 37 --seed 11 --temperature 310 --friction 2 --pressure 5 \
 *         --barostat-interval 4 --log-interval 10 --trajectory-interval 20 */
#include "tests/tools/cumd/run/runs.h"

#include "loader/base/text.h"
#include "tools/cumd/common/provenance.h"
#include "tools/workloads/random.h"

#include <math.h>
#include <sys/stat.h>
#include <zlib.h>

static span fixture(void)
{
    return contents_of(built("tests/fixtures"), "format-1.chk");
}

static checkpoint parsed(span file)
{
    checkpoint saved;
    const char *problem = checkpoint_parse(&arena, file, &saved);
    if (problem)
        fail_msg("%s", problem);
    return saved;
}

static const char *refusal(span file)
{
    cbr_arena scratch = {0};
    const char *problem = checkpoint_parse(&scratch, file, &(checkpoint){0});
    problem = cbr_copy(&arena, problem ? problem : "");
    cbr_arena_free(&scratch);
    return problem;
}

static void seal(char *bytes, size_t size)
{
    uint32_t crc = (uint32_t)crc32_z(0, (const Bytef *)bytes, size - sizeof crc);
    memcpy(bytes + size - sizeof crc, &crc, sizeof crc);
}

/* The fixture with some of its text replaced, and a checksum to match. */
static span edited(const char *old, const char *with)
{
    span file = fixture();
    size_t length = strlen(file.bytes);
    assert_contains(file.bytes, old);
    const char *start = cbr_replace(&arena, file.bytes, old, with);
    size_t new_length = strlen(start), size = file.size - length + new_length;
    char *bytes = cbr_alloc(&arena, 1, size);
    memcpy(bytes, start, new_length + 1);
    memcpy(bytes + new_length, (const char *)file.bytes + length, file.size - length);
    seal(bytes, size);
    return (span){bytes, size};
}

static void put_in_out(span file)
{
    mkdir("out", 0700);
    write_file("out/checkpoint.chk", file.bytes, file.size);
}

TEST(format_1_opens_whole)
{
    checkpoint saved = parsed(fixture());
    assert_string_equal(settings_summary(&arena, &saved.settings),
                        "langevin at 310 K with friction 2/ps, steps of 0.002 ps, 5 bar, seed 11");
    assert_int_equal(saved.settings.dynamics.barostat_interval, 4);
    assert_int_equal(saved.settings.dynamics.centre_of_mass_interval, 1);
    assert_int_equal(saved.settings.steps, 37);
    assert_int_equal(saved.atom_count, 192);
    assert_int_equal(saved.state.step, 37);
    assert_int_equal(saved.state.volume_trials, 9);
    assert_true(saved.log.records == 4 && saved.log.next == 40);
    assert_true(saved.trajectory.records == 2 && saved.trajectory.next == 40);
    assert_string_equal(provenance_get(&saved.provenance, "water"), "1");

    /* Each array is known by what it holds: rigid molecules, thermal speeds, and nearby points. */
    for (size_t at = 0; at < 9 * (size_t)64; at += 9) {
        const double *x = saved.state.positions + at;
        assert_near(hypot(hypot(x[3] - x[0], x[4] - x[1]), x[5] - x[2]), 0.09572, 1e-8);
        assert_near(saved.state.velocities[at], 0, 3);
        assert_near(saved.state.anchors[at], x[0], 0.2);
    }
}

/* Later releases may add keys, but must keep every line and every number that format 1 had. */
TEST(format_1_loses_nothing_when_written_again)
{
    span old = fixture();
    checkpoint saved = parsed(old);
    FILE *stream = fopen("again", "wb");
    assert_non_null(stream);
    assert_true(checkpoint_write(stream, &saved));
    assert_int_equal(fclose(stream), 0);

    span again = contents_of(".", "again");
    size_t arrays = sizeof(double[3][192][3]), tail = arrays + sizeof(uint32_t);
    cbr_list before = cbr_split(&arena, cbr_copy_part(&arena, old.bytes, old.size - tail), "\n");
    cbr_list after = cbr_split(&arena, cbr_copy_part(&arena, again.bytes, again.size - tail), "\n");
    CBR_FOR_EACH (const char, line, before)
        assert_true(cbr_list_has(&after, line));
    assert_memory_equal((const char *)old.bytes + old.size - tail,
                        (const char *)again.bytes + again.size - tail, arrays);
}

TEST(format_1_resumes)
{
    put_in_out(fixture());
    outcome ran = RUN(CUMD_RUN, "--water=1", "--steps=50", "--resume", "--out=out");
    assert_contains(succeeds(ran).err, "resuming after 37 of 50 steps");
    double values[MAX_ROWS];
    assert_int_equal(log_column("out", "step", values), 2);
    assert_near(values[0], 40, 0);
    log_column("out", "potential_energy", values);
    assert_near(values[0] / 64, -45, 10); /* of a molecule in the liquid */
    checkpoint before = parsed(fixture()), after = checkpoint_in("out");
    assert_near(after.state.positions[0], before.state.positions[0], 0.05);
}

/* Release 0.2.0 made this one with --water 1 --steps 37 --seed 11 --log-interval 10 --fast-pme,
 * when the fast mode was smooth PME. */
TEST(a_run_of_the_older_fast_mode_resumes_and_is_told_of_the_change)
{
    put_in_out(contents_of(built("tests/fixtures"), "format-1-fast.chk"));
    outcome ran = succeeds(RUN(CUMD_RUN, "--water=1", "--steps=50", "--resume", "--out=out"));
    assert_contains(ran.err, "resuming after 37 of 50 steps");
    assert_contains(ran.err, "may not match those of an uninterrupted run: cubridge was 0.2.0");
    double values[MAX_ROWS];
    assert_int_equal(log_column("out", "potential_energy", values), 2);
    assert_near(values[0] / 64, -45, 10);
    assert_true(checkpoint_in("out").settings.fast_pme);
}

TEST(damage_is_always_noticed)
{
    uint64_t seed = 1;
    span good = fixture();
    char *bytes = cbr_alloc(&arena, 1, good.size);
    for (int trial = 0; trial < 300; trial++) {
        size_t at = random_bits(&seed) % (trial % 2 ? good.size : 1000);
        memcpy(bytes, good.bytes, good.size);
        assert_string_not_equal(refusal((span){bytes, at}), "");
        bytes[at] = (char)(bytes[at] ^ 1 << random_bits(&seed) % 8);
        assert_string_not_equal(refusal((span){bytes, good.size}), "");
    }
}

/* With a checksum to match, the damage reaches the parser. */
TEST(any_text_is_either_refused_or_in_range)
{
    uint64_t seed = 2;
    span good = fixture();
    size_t text = good.size - sizeof(double[3][192][3]) - sizeof(uint32_t);
    char *bytes = cbr_alloc(&arena, 1, good.size);
    int refused = 0;
    for (int trial = 0; trial < 500; trial++) {
        static const char alphabet[] = "\n -.09ez\377";
        memcpy(bytes, good.bytes, good.size);
        bytes[random_bits(&seed) % text] = alphabet[random_bits(&seed) % sizeof alphabet];
        seal(bytes, good.size);
        cbr_arena scratch = {0};
        checkpoint saved;
        if (checkpoint_parse(&scratch, (span){bytes, good.size}, &saved))
            refused++;
        else
            assert_true(saved.atom_count == 192 && saved.settings.dynamics.time_step > 0 &&
                        saved.log.tail_bytes <= JOURNAL_MAX_TAIL);
        cbr_arena_free(&scratch);
    }
    assert_in_range(refused, 100, 499);
}

TEST(a_refusal_gives_the_cause)
{
    assert_contains(refusal(edited("checkpoint 1", "checkpoint 4")), "it is in format 4");
    assert_contains(refusal(edited("checkpoint 1", "checkpoint 3")), "it has no x_volume_step");
    assert_contains(refusal(edited("\natoms 192", "\natoms 193")), "not those of 193 atoms");
    assert_contains(refusal(edited("\ndt 0.002", "\ndt 0")), "its dt is '0'");
    assert_contains(refusal(edited("\nbox_ax", "\nbox")), "it has no box_ax");
    assert_contains(refusal(edited("\nfirst_step 0", "\nfirst_step 38")), "before its first_step");
    assert_string_equal(refusal(edited("\natoms", "\nnovelty 1\natoms")), "");
}

TEST(a_damaged_checkpoint_stops_the_run_and_is_left_alone)
{
    span cut = {fixture().bytes, 5000};
    put_in_out(cut);
    assert_fails(RUN(CUMD_RUN, "--water=1", "--resume", "--out=out"), 1,
                 "out/checkpoint.chk: it is damaged or cut short");
    assert_int_equal(contents_of("out", "checkpoint.chk").size, cut.size);
    assert_false(cbr_exists("out/log.csv"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(format_1_opens_whole),
        IN_FOLDER(format_1_loses_nothing_when_written_again),
        IN_FOLDER(format_1_resumes),
        IN_FOLDER(a_run_of_the_older_fast_mode_resumes_and_is_told_of_the_change),
        IN_FOLDER(damage_is_always_noticed),
        IN_FOLDER(any_text_is_either_refused_or_in_range),
        IN_FOLDER(a_refusal_gives_the_cause),
        IN_FOLDER(a_damaged_checkpoint_stops_the_run_and_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
