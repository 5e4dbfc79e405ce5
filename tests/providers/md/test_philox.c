/* The generator behind every random number in MD, against its authors' known answers. */
#include "providers/md/common/random.h"
#include "tests/support/capability.h"

/* These are the "philox4x32 10" lines of tests/kat_vectors in D. E. Shaw Research's Random123. */
static const struct known_answer {
    md_random_bits counter;
    uint32_t key[2];
    md_random_bits expected;
} answers[] = {
    {.counter = {0, 0, 0, 0},
     .key = {0, 0},
     .expected = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
    {.counter = {0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff},
     .key = {0xffffffff, 0xffffffff},
     .expected = {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
    {.counter = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
     .key = {0xa4093822, 0x299f31d0},
     .expected = {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
};

TEST(philox_gives_the_published_answers)
{
    for (const struct known_answer *each = answers; each < answers + COUNT_OF(answers); each++) {
        md_random_bits bits = philox(each->counter, (uint64_t)each->key[1] << 32 | each->key[0]);
        assert_int_equal(bits.a, each->expected.a);
        assert_int_equal(bits.b, each->expected.b);
        assert_int_equal(bits.c, each->expected.c);
        assert_int_equal(bits.d, each->expected.d);
    }
}

int main(void)
{
    const struct CMUnitTest generator[] = {cmocka_unit_test(philox_gives_the_published_answers)};
    return cmocka_run_group_tests(generator, NULL, NULL) != 0;
}
