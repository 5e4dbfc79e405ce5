/* Privileges and mounts, which take root or a mount namespace to set up. */
#include "conditions.h"
#include "subjects.h"

#include "loader/base/mounts.h"

#include <unistd.h>

static const char app[] = "/opt/app/bin/app";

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

static bool can_mount(const char *option, const char *namespaces)
{
    return succeeds(
        text("unshare %s sh -c 'mount --bind /tmp /tmp && mount -o remount,bind,%s /tmp'",
             namespaces, option));
}

/* The start of a command for which a folder is mounted with this option. */
static const char *mounted(const char *folder, const char *option, const char *namespaces)
{
    return text("unshare %s sh -c 'mount --bind $0 $0 && mount -o remount,bind,%s $0 && exec "
                "\"$@\"' %s",
                namespaces, option, at(folder));
}

MACHINE_TEST_IF(a_nosuid_mount_takes_the_privileges_away,
                can_gain_privileges() && can_mount("nosuid", "-m"))
{
    put_app_for_nobody("");
    set_path("LD_LIBRARY_PATH", "/opt/app/lib");
    assert_exits(0, "chmod u+s %s", at(app));
    assert_starts(text("%s " NOBODY, mounted("/opt", "nosuid", "-m")), true);
}

MACHINE_TEST_IF(nothing_loads_from_a_noexec_mount, can_mount("noexec", "-rm"))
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(setuid_and_setgid_ignore_the_library_path),
        cmocka_unit_test(setuid_ignores_origin_but_not_a_full_run_path),
        cmocka_unit_test(file_capabilities_do_the_same),
        cmocka_unit_test(a_nosuid_mount_takes_the_privileges_away),
        cmocka_unit_test(nothing_loads_from_a_noexec_mount),
    };
    return status_after(cmocka_run_group_tests(tests, NULL, NULL));
}
