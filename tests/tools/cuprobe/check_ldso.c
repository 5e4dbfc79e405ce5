/* The subject's own ld.so, privileges, mounts and stacks. The real ld.so has its say in each. */
#include "subjects.h"

#include "loader/base/files.h"
#include "loader/base/mounts.h"
#include "loader/base/text.h"
#include "probes/binary/interpreter.h"

#include <stdlib.h>
#include <unistd.h>

static cbr_arena arena;

static const char app[] = "/opt/app/bin/app";

/* Some cases need what only some machines allow. */
#define MACHINE_TEST_IF(name, possible) \
    static void name##_body(void);      \
    TEST(name)                          \
    {                                   \
        if (!(possible))                \
            skip();                     \
        on_new_machine(name##_body);    \
    }                                   \
    static void name##_body(void)

static bool succeeds(const char *command)
{
    // NOLINTNEXTLINE(cert-env33-c)
    return system(text("(%s) >/dev/null 2>&1", command)) == 0;
}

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

#define NOBODY "setpriv --reuid=65534 --regid=65534 --clear-groups"

/* cuprobe agrees with ld.so on whether the program starts, and offers no run that cannot work. */
static void assert_starts(const char *as, bool starts)
{
    assert_exits(starts ? 0 : 127, "%s env %s", as, at(app));
    assert_exits(!starts, "%s $ROOT/cuprobe check --no-gpu --json %s", as, at(app));
    assert_null(strstr(output, "cuprobe run"));
    if (starts)
        return;
    assert_prints("so ld.so ignores LD_LIBRARY_PATH");
    assert_prints(text("%s | sudo tee", at("/opt/app/lib")));
}

static void put_app_for_nobody(const char *flags)
{
    put_system();
    put_package("/opt/app/lib", "12.4", "cudart");
    put_program(app, "12.4", "cudart", "", flags);
    assert_exits(0, "cp $BIN/cuprobe $ROOT && chmod -R a+rX $ROOT");
}

static bool can_gain_privileges(void)
{
    return geteuid() == 0 && !cbr_is_nosuid("/tmp") &&
           succeeds(NOBODY " grep 'NoNewPrivs:.0' /proc/self/status");
}

MACHINE_TEST_IF(setuid_and_setgid_ignore_the_library_path, can_gain_privileges())
{
    put_app_for_nobody("");
    set_path("LD_LIBRARY_PATH", "/opt/app/lib");
    assert_starts(NOBODY, true);
    assert_exits(0, "chmod u+s %s", at(app));
    assert_starts(NOBODY, false);
    assert_starts("", true);
    assert_starts(NOBODY " --no-new-privs", true);
    assert_exits(0, "chmod u-s,g+s %s", at(app));
    assert_starts(NOBODY, false);
    assert_exits(0, "chmod g-x %s", at(app));
    assert_starts(NOBODY, true);
}

MACHINE_TEST_IF(setuid_ignores_origin_but_not_a_full_run_path, can_gain_privileges())
{
    put_app_for_nobody("-Wl,-rpath,'$ORIGIN/../lib'");
    assert_exits(0, "chmod u+s %s", at(app));
    assert_starts(NOBODY, false);
    put_app_for_nobody(text("-Wl,-rpath,%s", at("/opt/app/lib")));
    assert_exits(0, "chmod u+s %s", at(app));
    assert_starts(NOBODY, true);
}

MACHINE_TEST_IF(file_capabilities_do_the_same,
                can_gain_privileges() &&
                    succeeds("f=$(mktemp); /sbin/setcap cap_net_bind_service=p $f; s=$?; rm $f; "
                             "exit $s"))
{
    put_app_for_nobody("");
    set_path("LD_LIBRARY_PATH", "/opt/app/lib");
    assert_exits(0, "/sbin/setcap cap_net_bind_service=ep %s", at(app));
    assert_starts(NOBODY, false);
    assert_starts(NOBODY " --no-new-privs", false);
    assert_starts("", true);
    assert_exits(0, "/sbin/setcap cap_net_bind_service=p %s", at(app));
    assert_starts(NOBODY, false);
    assert_starts(NOBODY " --no-new-privs", true);
}

/* The start of a command for which a folder is mounted with this option. */
static const char *mounted(const char *folder, const char *option, const char *namespaces)
{
    return text("unshare %s sh -c 'mount --bind $0 $0 && mount -o remount,bind,%s $0 && exec "
                "\"$@\"' %s",
                namespaces, option, at(folder));
}

MACHINE_TEST_IF(a_nosuid_mount_takes_the_privileges_away,
                can_gain_privileges() && succeeds("unshare -m mount --bind /tmp /tmp"))
{
    put_app_for_nobody("");
    set_path("LD_LIBRARY_PATH", "/opt/app/lib");
    assert_exits(0, "chmod u+s %s", at(app));
    assert_starts(text("%s " NOBODY, mounted("/opt", "nosuid", "-m")), true);
}

MACHINE_TEST_IF(nothing_loads_from_a_noexec_mount, succeeds("unshare -rm mount --bind /tmp /tmp"))
{
    const char *scratch = mounted("/scratch", "noexec", "-rm");
    put_gpu_system("550.54.14", "api=12040");
    put_package("/scratch/lib", "12.4", "cudart");
    put_program(app, "12.4", "cudart", "", "");
    set_path("LD_LIBRARY_PATH", "/scratch/lib");
    assert_exits(127, "%s %s", scratch, at(app));
    assert_exits(1, "%s $BIN/cuprobe check --json %s", scratch, at(app));
    assert_prints("\"code\": \"permission-denied\"");
    assert_prints(text("mount -o remount,exec %s\"", at("/scratch")));
    assert_exits(1, "%s $BIN/cuprobe find --json cudart", scratch);
    assert_prints("mounted noexec");

    /* The loader passes over it. Only the mount of a link's target counts. */
    put_toolkit("12.4");
    set_path("XDG_CACHE_HOME", "/scratch/cache");
    assert_exits(0, "%s $BIN/cuprobe find cudart", scratch);
    assert_prints("cuda-12.4");
    assert_exits(0, "%s $BIN/cuprobe run -- %s", scratch, at(app));

    assert_exits(126, "%s %s", mounted("/opt", "noexec", "-rm"), at(app));
    assert_exits(1, "%s $BIN/cuprobe check --json %s", mounted("/opt", "noexec", "-rm"), at(app));
    assert_prints("bin/app lies on a filesystem that is mounted noexec");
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
        cmocka_unit_test(setuid_and_setgid_ignore_the_library_path),
        cmocka_unit_test(setuid_ignores_origin_but_not_a_full_run_path),
        cmocka_unit_test(file_capabilities_do_the_same),
        cmocka_unit_test(a_nosuid_mount_takes_the_privileges_away),
        cmocka_unit_test(nothing_loads_from_a_noexec_mount),
        cmocka_unit_test(an_executable_stack_is_judged_as_this_glibc_does),
        cmocka_unit_test(dlopen_refuses_an_executable_stack_from_2_41),
        cmocka_unit_test(a_newer_host_s_library_hides_the_container_s),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
