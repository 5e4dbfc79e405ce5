/* A sketch of a real library must read like that library. */
#include "probes/binary/sketch.h"

#include "tests/support/machine.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

static cbr_arena arena;

static binary *c_library(binaries *files)
{
    Dl_info found;
    assert_true(dladdr(stdout, &found));
    return binary_at(files, found.dli_fname);
}

static binary *sketch_at(binaries *files, const char *path, const sketch *drawn)
{
    assert_true(sketch_write(&arena, at(path), drawn));
    binary *file = binary_at(files, at(path));
    assert_int_equal(file->status, CUBRIDGE_OK);
    return file;
}

MACHINE_TEST(a_sketch_defines_what_the_library_does)
{
    binaries files = {&arena};
    sketch real = sketch_of(c_library(&files));
    const cbr_symbols *symbols = binary_symbols(sketch_at(&files, "/a/b/libc.so.6", &real));
    assert_true(real.exports.count > 1000);
    CBR_FOR_EACH (const cbr_export, export, real.exports) {
        assert_true(cbr_symbols_define(symbols, export->name, export->version));
        assert_true(!export->version || cbr_symbols_define_version(symbols, export->version));
    }
    assert_false(cbr_symbols_define(symbols, "printf", "GLIBC_2.99"));
    assert_false(cbr_symbols_define(symbols, "cuInit", NULL));
}

MACHINE_TEST(a_sketch_needs_what_the_library_does)
{
    binaries files = {&arena};
    sketch real = sketch_of(c_library(&files));
    real.runpath = "$ORIGIN/../lib";
    binary *file = sketch_at(&files, "/libc.so.6", &real);
    sketch again = sketch_of(file);
    assert_string_equal(again.soname, "libc.so.6");
    assert_string_equal(again.runpath, "$ORIGIN/../lib");
    assert_string_equal(again.needed.items[0], real.needed.items[0]);
    assert_false(binary_asks_for_execstack(file));
    assert_true(real.imports.count > 0);
    assert_int_equal(again.imports.count, real.imports.count);
    CBR_FOR_EACH (const cbr_import, import, again.imports) {
        const cbr_import *original = real.imports.items[import_at];
        assert_string_equal(import->name, original->name);
        assert_string_equal(import->version, original->version);
        assert_string_equal(import->file, original->file);
    }
}

MACHINE_TEST(a_sketch_replaces_no_file)
{
    put_text("/libkept.so", "kept");
    assert_false(sketch_write(&arena, at("/libkept.so"), &(sketch){.soname = "libkept.so"}));
    assert_int_equal(errno, EEXIST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sketch_defines_what_the_library_does),
        cmocka_unit_test(a_sketch_needs_what_the_library_does),
        cmocka_unit_test(a_sketch_replaces_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
