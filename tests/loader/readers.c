/* The ELF and cache readers against damage, and the text helpers. Run under AddressSanitizer, the
 * seeded mutations show any read out of bounds. */
#include "tests/support/machine.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/catalog/catalog.h"
#include "loader/elf/ldcache.h"
#include "loader/elf/symbols.h"

#include <stdlib.h>

static size_t random_below(size_t limit)
{
    static uint64_t state = 20260101;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 33) % limit;
}

/* Tables are mostly zeros, so a mutation next to a byte that is set is likelier to matter. */
static void put_mutant(const char *original, size_t size)
{
    char *bytes = memcpy(malloc(size), original, size);
    for (size_t changes = 1 + random_below(4); changes;) {
        size_t place = random_below(size - 3);
        if (original[place]) {
            bytes[place + random_below(4)] = (char)(random_below(2) ? 0xff : random_below(256));
            changes--;
        }
    }
    put_bytes("/mutant", bytes, random_below(10) ? size : random_below(size));
    free(bytes);
}

static bool reads_whole(const char *path, const char *symbol)
{
    cbr_arena arena = {0};
    cbr_elf elf;
    cbr_symbols symbols = {0};
    cbr_import import;
    cubridge_status status = cbr_elf_open(&arena, path, &elf);
    assert_true(status == CUBRIDGE_OK || *elf.problem);
    if (status == CUBRIDGE_OK && cbr_symbols_read(&elf, &symbols))
        assert_non_null(cbr_elf_notes(&elf));
    for (size_t i = 0; i < symbols.count; i++)
        if (cbr_symbols_import(&symbols, i, &import))
            (void)cbr_symbols_define(&symbols, import.name, import.version);
    bool whole = cbr_symbols_define(&symbols, symbol, NULL);
    cbr_elf_close(&elf);
    cbr_arena_free(&arena);
    return whole;
}

MACHINE_TEST(mutated_libraries)
{
    static const char *const samples[][2] = {{"12.4/libcusolver.so.11.6.1", "cusolverGetProperty"},
                                             {"sysv/libcufft.so.11.2.1", "cufftGetProperty"}};
    cbr_arena arena = {0};
    for (size_t i = 0; i < CBR_COUNT(samples); i++) {
        size_t size = 0;
        const char *path = built(text("tests/fixtures/cuda/%s", samples[i][0]));
        const char *original = cbr_read_file(&arena, path, 1 << 20, &size);
        assert_true(reads_whole(path, samples[i][1]));
        int survived = 0;
        for (int round = 0; round < 1500; round++) {
            put_mutant(original, size);
            survived += reads_whole(at("/mutant"), samples[i][1]);
        }
        assert_in_range(survived, 100, 1400);
    }
    cbr_arena_free(&arena);
}

MACHINE_TEST(mutated_caches)
{
    cbr_arena arena = {0};
    size_t size = 0;
    put_cache(put_toolkit("12.4"));
    const char *original = cbr_read_file(&arena, at("/etc/ld.so.cache"), 1 << 20, &size);
    size_t whole = cbr_ldcache_read(&arena, at("/etc/ld.so.cache")).count;
    /* Each library has a soname, and may have a development name. NVRTC also has its builtins. */
    assert_in_range(whole, libraries_in("12.4") + 1, 2 * (libraries_in("12.4") + 1));
    for (int round = 0; round < 1000; round++) {
        put_mutant(original, size);
        cbr_list entries = cbr_ldcache_read(&arena, at("/mutant"));
        CBR_FOR_EACH (const cbr_cache_entry, entry, entries)
            assert_true(strlen(entry->name) < size && strlen(entry->path) < size);
    }

    /* As glibc before 2.32 wrote it: one entry of the old format, padded, then the new. */
    char *both = cbr_alloc(&arena, 32 + size, 1);
    memcpy(both, "ld.so-1.7.0\0\1", sizeof "ld.so-1.7.0\0\1");
    memcpy(both + 32, original, size);
    put_bytes("/both", both, 32 + size);
    assert_int_equal(cbr_ldcache_read(&arena, at("/both")).count, whole);
    cbr_arena_free(&arena);
}

TEST(library_names)
{
    static const char *const others[] = {"libnvrtc.alt.so.13",
                                         "libnvrtc-builtins.so.12.4",
                                         "libcufftw.so.11",
                                         "libcudnn_ops.so.9",
                                         "libcublas.so.12.debug",
                                         "libcublas.so.",
                                         "libcudart_static.a",
                                         "libcublaslt.so.12",
                                         "lib",
                                         ""};
    for (size_t i = 0; i < CBR_COUNT(others); i++)
        assert_int_equal(cbr_parse_library_name(others[i]).library, CBR_NO_LIBRARY);
    assert_int_equal(cbr_majors_of_name(cbr_parse_library_name("libcufft.so.11")), CBR_BIT(12));
    assert_int_equal(cbr_majors_of_name(cbr_parse_library_name("libcusparse.so.12")),
                     CBR_BIT(12) | CBR_BIT(13));
    assert_true(cbr_parse_library_name("libcudnn-74a4c495.so.9.1.0").renamed);
}

TEST(text_for_terminals_and_shells)
{
    cbr_arena arena = {0};
    assert_string_equal(
        cbr_printable(&arena, "d\xc3\xa9j\xe0\n\xc2\x9b\xed\xa0\x80\xf0\x9f\x98\x80", false),
        "d\xc3\xa9j\\xe0\\x0a\\xc2\\x9b\\xed\\xa0\\x80\xf0\x9f\x98\x80");
    assert_string_equal(cbr_shell_word(&arena, "/usr/lib-1.2"), "/usr/lib-1.2");
    assert_string_equal(cbr_shell_word(&arena, "~/a'b"), "'~/a'\\''b'");
    assert_string_equal(cbr_shell_word(&arena, ""), "''");
    cbr_arena_free(&arena);
}

TEST(every_status_has_its_own_name)
{
    for (cubridge_status a = CUBRIDGE_OK; a <= CUBRIDGE_SLOW_PRECISION; a++)
        for (cubridge_status b = a + 1; b <= CUBRIDGE_SLOW_PRECISION + 1; b++)
            assert_string_not_equal(cubridge_status_name(a), cubridge_status_name(b));
    assert_string_equal(cubridge_status_name(CUBRIDGE_SYSTEM_LIBRARY_TOO_OLD),
                        "system-library-too-old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mutated_libraries),
        cmocka_unit_test(mutated_caches),
        cmocka_unit_test(library_names),
        cmocka_unit_test(text_for_terminals_and_shells),
        cmocka_unit_test(every_status_has_its_own_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
