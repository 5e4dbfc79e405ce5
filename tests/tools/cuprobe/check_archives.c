/* cuprobe check on wheels that are damaged, unsafe to unpack, or large. */
#include "zips.h"

#include "loader/base/files.h"

#include <stdlib.h>
#include <sys/stat.h>

#define assert_refused(code, cause)     \
    do {                                \
        assert_errors(APP_WHEEL, code); \
        assert_prints(cause);           \
    } while (0)

static const char source[] = "print('a source file, which is long enough to be cut or changed')\n";

MACHINE_TEST(an_archive_that_is_cut_short_or_is_none)
{
    put_venv();
    put_app_with({"app/a.py", source});
    assert_verdict(APP_WHEEL, "loads");
    assert_exits(0, "truncate -s -30 $ROOT" APP_WHEEL);
    assert_refused("damaged-file", "is truncated");
    put_text(APP_WHEEL, "<html>404</html>");
    assert_refused("damaged-file", "not a zip archive");
    put_text(APP_WHEEL, "");
    assert_refused("damaged-file", "it is empty");
    assert_exits(0, "rm $ROOT" APP_WHEEL " && mkfifo $ROOT" APP_WHEEL);
    assert_refused("damaged-file", "not a regular file");
}

MACHINE_TEST(every_member_is_verified_even_if_it_is_not_needed)
{
    put_venv();
    put_app_with({"app/data.txt", source, .crc_error = 1});
    assert_refused("damaged-file", "app/data.txt fails its CRC check");
    put_app_with({"app/a.py", source, .is_stored = true, .method = 8});
    assert_refused("damaged-file", "app/a.py");
    put_app_with({"app/a.py", source, .claimed_size = 10});
    assert_refused("damaged-file", "its bytes or its size are wrong");
    put_app_with({"app/a.py", source, .claimed_size = 1000});
    assert_refused("damaged-file", "has 66 bytes, and is stated to have 1000");
    put_app_with({"app/a.py", source, .claimed_packed_size = 1 << 30});
    assert_refused("damaged-file", "cannot be true");
}

MACHINE_TEST(a_directory_that_disagrees_with_its_members)
{
    put_venv();
    put_app_with({"app/a.py", source, .local_name = "app/b.py"});
    assert_refused("damaged-file", "the header of app/a.py disagrees");
    put_app_with({"app/a.py", source, .claimed_packed_size = 100}, {"app/b.py", source});
    assert_refused("damaged-file", "app/a.py and app/b.py overlap");
    put_app_with({"app/a.py", source}, {"./app//a.py", source});
    assert_refused("damaged-file", "holds app/a.py twice");
    put_app_with({"app/a.py", source}, {"app-1.0.data/purelib/app/a.py", source});
    assert_refused("damaged-file", "would replace another of its files");
    put_app_with({"app/a.py", source}, {"app/a.py/b.py", source});
    assert_refused("damaged-file", "a file and a folder have one name");

    put_app_with({"app/a.py", source});
    assert_exits(0, "cd $ROOT && printf '\\2\\0\\2' | dd of=." APP_WHEEL " bs=1 conv=notrunc "
                    "seek=$(($(wc -c <." APP_WHEEL ") - 14))");
    assert_refused("damaged-file", "more entries than it states");
}

MACHINE_TEST(nothing_is_written_outside_the_temporary_folder)
{
    put_venv();
    put_text("/tmp/.keep", "");
    set_path("TMPDIR", "/tmp");
    put_app_with({"app/../../../../../../out.py", source});
    assert_refused("damaged-file", "outside its folder");
    put_app_with({at("/tmp/out.py"), source});
    assert_refused("damaged-file", "outside its folder");
    put_app_with({"app/link", at("/tmp"), .mode = S_IFLNK | 0777}, {"app/link/out.py", source});
    assert_refused("damaged-file", "app/link is a symbolic link");
    put_app_with({"app/a.py", source}, {"app/b.py", source, .crc_error = 1});
    assert_refused("damaged-file", "CRC");
    assert_exits(0, "ls $ROOT/tmp");
    assert_string_equal(output, "");
}

MACHINE_TEST(what_cannot_be_inflated)
{
    put_venv();
    put_app_with({"app/a.py", source, .flags = 1});
    assert_refused("unsupported", "is encrypted");
    put_app_with({"app/a.py", source, .method = 14});
    assert_refused("unsupported", "method 14");
}

/* The members do not hold what they claim, so the cause shows that none was inflated first. */
MACHINE_TEST(expansion_without_reason_is_refused_before_it_begins)
{
    put_venv();
    put_app_with({"app/big.so", source, .claimed_size = 65 << 20});
    assert_refused("damaged-file", "expands without reason, to more than 100 times its size");
    put_app_with({"app/a", source, .claimed_size = 40 << 20},
                 {"app/b", source, .claimed_size = 40 << 20});
    assert_refused("damaged-file", "expands without reason");
    put_app_with({"app/big.so", source, .is_zip64 = true, .claimed_size = UINT64_C(1) << 62});
    assert_refused("damaged-file", "more than 64 GiB");

    char *zeros = calloc(16 << 20, 1);
    put_app_with({"app/table.bin", zeros, 16 << 20});
    free(zeros);
    assert_verdict(APP_WHEEL, "loads");
}

MACHINE_TEST(zip64_members_beyond_4_gib)
{
    cbr_arena arena = {0};
    size_t size = 0;
    put_venv();
    put_library("/_C.so", "12.4", "cufft", "", "");
    const char *library = cbr_read_file(&arena, at("/_C.so"), 1 << 24, &size);
    for (int stored = 0; stored <= 1; stored++) {
        put_app_with({"app/a.py", source, .is_zip64 = true, .is_stored = stored},
                     {"app/_C.so", library, size, .is_stored = stored, .is_zip64 = true,
                      .gap = UINT64_C(5) << 30});
        assert_errors(APP_WHEEL, "library-missing");
        assert_prints("libcufft.so.11");
    }
    put_app_with({"app/a.py", source, .is_zip64 = true, .crc_error = 1});
    assert_refused("damaged-file", "CRC");
    cbr_arena_free(&arena);
}

MACHINE_TEST(a_zip_archive_that_is_no_wheel)
{
    put_venv();
    put_zip(APP_WHEEL, (const zip_member[]){{"app/a.py", source}, {0}});
    assert_refused("damaged-file", "is not a wheel: it has no folder NAME-VERSION.dist-info");
    put_zip(APP_WHEEL, (const zip_member[]){{"app-1.0.dist-info/WHEEL", source}, {0}});
    assert_refused("damaged-file", "it has no app-1.0.dist-info/METADATA");
    put_app_with({"other-2.0.dist-info/METADATA", "Name: other\n"});
    assert_refused("damaged-file", "it has both");
    pack_wheel(APP_WHEEL, "--index-url=/x");
    assert_refused("damaged-file", "a requirement that cannot be read");
}

MACHINE_TEST(a_temporary_folder_without_room)
{
    put_venv();
    char *zeros = calloc(1 << 20, 1);
    put_app_with({"app/a.so", zeros, 1 << 20});
    free(zeros);
    assert_exits(1, "trap '' XFSZ; ulimit -f 64; $BIN/cuprobe check $ROOT" APP_WHEEL);
    assert_prints("error[io-error]");
    assert_prints("set TMPDIR");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_archive_that_is_cut_short_or_is_none),
        cmocka_unit_test(every_member_is_verified_even_if_it_is_not_needed),
        cmocka_unit_test(a_directory_that_disagrees_with_its_members),
        cmocka_unit_test(nothing_is_written_outside_the_temporary_folder),
        cmocka_unit_test(what_cannot_be_inflated),
        cmocka_unit_test(expansion_without_reason_is_refused_before_it_begins),
        cmocka_unit_test(zip64_members_beyond_4_gib),
        cmocka_unit_test(a_zip_archive_that_is_no_wheel),
        cmocka_unit_test(a_temporary_folder_without_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
