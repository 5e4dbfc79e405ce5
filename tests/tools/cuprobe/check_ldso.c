/* The subject's own ld.so, and stacks. The real ld.so has its say in each. */
#include "conditions.h"
#include "subjects.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "probes/binary/interpreter.h"

#include <stdlib.h>

static cbr_arena arena;

static const char app[] = "/opt/app/bin/app";

/* The system's ld.so, with each `old` string overwritten by a `with` of the same length. */
static void put_ld_so(const char *path, const char *old, const char *with)
{
    size_t size = 0;
    char *bytes = (char *)cbr_read_file(&arena, SYSTEM_INTERPRETER, 1 << 26, &size);
    size_t length = strlen(old);
    char *found = memmem(bytes, size, old, length);
    assert_non_null(found);
    for (; found; found = memmem(found + 1, size - (size_t)(found + 1 - bytes), old, length))
        memcpy(found, with, length);
    put_bytes(path, bytes, size);
    assert_exits(0, "chmod +x %s", at(path));
}

static const char *linked_by(const char *ld_so)
{
    return text("-Wl,--dynamic-linker,%s", at(ld_so));
}

static void assert_no_doubt(const char *path)
{
    assert_errors(path, "");
    assert_null(strstr(output, "\"severity\": \"warning\""));
}

MACHINE_TEST_IF(facts_are_those_that_ld_so_states, succeeds(SYSTEM_INTERPRETER " --help"))
{
    binaries files = {.arena = &arena};
    const interpreter *ldso =
        interpreter_read(&files, &(cbr_machine){.root = ""}, SYSTEM_INTERPRETER);
    assert_exits(0, SYSTEM_INTERPRETER " --version; " SYSTEM_INTERPRETER " --help");
    assert_true(ldso->is_glibc);
    assert_prints(text("release version %s", cbr_version_text(&arena, ldso->release)));
    assert_prints(text("(libraries located via %s)", ldso->cache_path));
    const char *lines = "";
    CBR_FOR_EACH (const char, folder, ldso->default_folders)
        lines = text("%s  %s (system search path)\n", lines, folder);
    assert_prints(text("%s)\n%s\n", ldso->cache_path, lines));
    assert_string_equal(ldso->preload_path, "/etc/ld.so.preload");
}

/* A glibc whose ld.so reads no cache of the system's. Returns the flags that link to it. */
static const char *put_own_glibc(void)
{
    const char *ld_so = text("/nix/glibc/lib/%s", cbr_base_name(SYSTEM_INTERPRETER));
    put_ld_so(ld_so, "/etc/ld.so.cache", "/nix/ld.so.cache");
    assert_exits(0, "cp -n $ROOT/usr/lib64/lib[cd]*.so.[26] $ROOT/nix/glibc/lib");
    return text("-Wl,-rpath,%s", at("/nix/glibc/lib"));
}

static const char *own_ld_so(void)
{
    return linked_by(text("/nix/glibc/lib/%s", cbr_base_name(SYSTEM_INTERPRETER)));
}

MACHINE_TEST(an_ld_so_of_its_own_does_not_read_the_system_s_cache)
{
    put_gpu_system("550.54.14", "api=12040");
    put_cache("/usr/lib64");
    const char *flags = text("%s %s", put_own_glibc(), own_ld_so());
    put_program(app, NULL, "", "libcuda.so.1", flags);
    assert_errors(app, "not-on-path");
    assert_prints("it has its own ld.so");
    assert_null(strstr(output, "export LD_LIBRARY_PATH"));
    assert_null(strstr(output, "ld.so.conf"));
    assert_repaired(app);

    put_program(app, NULL, "", "libcuda.so.1", text("%s -Wl,-rpath,%s", flags, at("/usr/lib64")));
    assert_no_doubt(app);
    assert_exits(0, "%s", at(app));
}

MACHINE_TEST(a_library_gets_the_ld_so_of_its_python_or_of_its_run_path)
{
    put_gpu_system("550.54.14", "api=12040");
    put_cache(text("/usr/lib64\n%s", put_toolkit("12.4")));
    put_text("/venv/pyvenv.cfg", "");
    put_program("/venv/bin/python3", NULL, "", "", "");
    put_library(SITE "/engine/libengine.so", "12.4", "cudart", "", "");
    assert_no_doubt(SITE "/engine");

    const char *run_path = put_own_glibc();
    put_program("/venv/bin/python3", NULL, "", "", text("%s %s", run_path, own_ld_so()));
    assert_contains(errors_of(SITE "/engine"), "not-on-path");
    put_library("/nix/engine/libengine.so", "12.4", "cudart", "", run_path);
    assert_contains(errors_of("/nix/engine/libengine.so"), "not-on-path");
}

MACHINE_TEST(an_interpreter_that_is_lost_or_foreign)
{
    put_system();
    put_program(app, "12.4", "cudart", "", linked_by("/lib/ld-musl.so.1"));
    assert_exits(127, "%s", at(app));
    assert_errors(app, "library-missing");
    assert_prints("its interpreter (ld.so)");

    put_library("/lib/ld-musl.so.1", NULL, "", "", "");
    assert_errors(app, "");
    assert_prints("\"code\": \"cannot-tell\", \"severity\": \"warning\"");
    assert_prints("which is not glibc's ld.so");
}

MACHINE_TEST(a_static_program_is_in_doubt_only_if_it_uses_cuda)
{
    put_system();
    put_text("/start.c", "void _start(void) {}");
    assert_exits(0, "cd $ROOT && cc -static -nostdlib start.c -o plain");
    assert_no_doubt("/plain");
    assert_exits(0, "cd $ROOT && cc -static -nostdlib start.c %s -o kernels", gpu_code("sm_80"));
    assert_errors("/kernels", "");
    assert_prints("is linked statically");
}

MACHINE_TEST(a_program_needs_execute_permission_and_a_library_does_not)
{
    put_system();
    put_program(app, NULL, "", "", "");
    put_library("/opt/libplugin.so", NULL, "", "", "");
    assert_exits(126, "chmod a-x %s $ROOT/opt/libplugin.so && %s", at(app), at(app));
    assert_errors(app, "permission-denied");
    assert_prints("chmod a+x");
    assert_no_doubt("/opt/libplugin.so");
}

static const interpreter *system_ld_so(void)
{
    static binaries files = {.arena = &arena};
    return interpreter_read(&files, &(cbr_machine){.root = ""}, SYSTEM_INTERPRETER);
}

#define MODULE SITE "/engine/libengine.so"

static void put_python(const char *flags)
{
    put_text("/venv/pyvenv.cfg", "");
    put_program("/venv/bin/python3", NULL, "", at(MODULE), flags);
}

static void assert_imports(bool imports)
{
    assert_exits(!imports, "$BIN/cuprobe check --no-gpu --json %s", at(MODULE));
    assert_true(imports == !strstr(output, "executable stack"));
}

static void assert_imports_as_it_does_here(void)
{
    assert_imports(shell("$ROOT/venv/bin/python3") == 0);
}

MACHINE_TEST(an_executable_stack_is_judged_as_this_glibc_does)
{
    put_system();
    put_library(MODULE, NULL, "", "", "-Wl,-z,execstack");
    put_python("");
    assert_imports_as_it_does_here();
    for (int value = 0; value <= 2; value++) {
        setenv("GLIBC_TUNABLES", text("glibc.rtld.execstack=%d", value), 1);
        assert_imports_as_it_does_here();
    }
    unsetenv("GLIBC_TUNABLES");
    put_python("-Wl,-z,execstack");
    assert_imports_as_it_does_here();
}

/* No machine has both kinds of glibc, so copies of its ld.so are made to state other releases. */
static const char *linked_by_glibc(const char *release)
{
    const char *path = text("/glibc-%s/ld.so", release);
    put_ld_so(path, text("release version %s", cbr_version_text(&arena, system_ld_so()->release)),
              text("release version %s", release));
    return text("%s -Wl,-rpath,%s", linked_by(path), at("/usr/lib64"));
}

MACHINE_TEST_IF(dlopen_refuses_an_executable_stack_from_2_41, system_ld_so()->release.count == 2)
{
    put_system();
    put_cache("/usr/lib64");
    put_library(MODULE, NULL, "", "", "-Wl,-z,execstack");
    put_python(linked_by_glibc("2.40"));
    assert_imports(true);
    const char *newer = linked_by_glibc("2.41");
    put_python(newer);
    assert_imports(false);
    assert_prints(text("patchelf --clear-execstack %s", at(MODULE)));

    /* What a program links to is loaded at its start, and leaves the stack executable. */
    put_library("/venv/lib/libpython.so", NULL, "", "", "-Wl,-z,execstack");
    put_python(text("%s venv/lib/libpython.so -Wl,-rpath,%s", newer, at("/venv/lib")));
    assert_imports(true);
    assert_no_doubt("/venv/bin/python3");

    put_python(newer);
    put_library(MODULE, NULL, "", "", "");
    assert_imports(true);
    put_text("/bare.s", "");
    assert_exits(0, "cd $ROOT && as bare.s -o bare.o && ld -shared bare.o -o %s", at(MODULE));
    assert_imports(!cbr_equal(CBR_PROCESSOR, "x86_64"));
}

MACHINE_TEST(a_newer_host_s_library_hides_the_container_s)
{
    put_gpu_system("550.54.14", "api=12040");
    put_library("/usr/lib64/libGL.so.1", NULL, "", "", "");
    put_program(app, NULL, "", "libcuda.so.1", "usr/lib64/libGL.so.1");
    put_library("/host/libGL.so.1", NULL, "", "", "");
    put_driver_library("/host", "550.54.14", "api=12040");
    set_path("LD_LIBRARY_PATH", "/host");
    assert_no_doubt(app);

    put_text("/future.map", "GLIBC_9.99 { global: *; };");
    put_text("/future.c", "int fresh(void) { return 0; }");
    put_text("/user.c", "int fresh(void); void *use = fresh;");
    assert_exits(0, "cd $ROOT && cc -shared -nostdlib future.c -o future.so "
                    "-Wl,-soname,libc.so.6,--version-script,future.map && "
                    "cc -shared -fPIC -nostdlib user.c future.so -o host/libGL.so.1");
    assert_errors(app, "system-library-too-old");
    assert_prints(text("found  %s", at("/host/libGL.so.1")));
    assert_null(strstr(output, "off LD_LIBRARY_PATH"));
    assert_repaired(app);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(facts_are_those_that_ld_so_states),
        cmocka_unit_test(an_ld_so_of_its_own_does_not_read_the_system_s_cache),
        cmocka_unit_test(a_library_gets_the_ld_so_of_its_python_or_of_its_run_path),
        cmocka_unit_test(an_interpreter_that_is_lost_or_foreign),
        cmocka_unit_test(a_static_program_is_in_doubt_only_if_it_uses_cuda),
        cmocka_unit_test(a_program_needs_execute_permission_and_a_library_does_not),
        cmocka_unit_test(an_executable_stack_is_judged_as_this_glibc_does),
        cmocka_unit_test(dlopen_refuses_an_executable_stack_from_2_41),
        cmocka_unit_test(a_newer_host_s_library_hides_the_container_s),
    };
    return status_after(cmocka_run_group_tests(tests, NULL, NULL));
}
