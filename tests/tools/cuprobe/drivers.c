/* The loader, find, doctor, check and run, on machines with several drivers. */
#include "subjects.h"

#include <stdlib.h>
#include <string.h>

#define APP "/app"
#define HOST "535.183.01"
#define COMPAT "580.65.06"
#define COMPAT_FOLDER "/usr/local/cuda-13.0/compat"

static void put_old_host_and_compat(const char *compat)
{
    put_gpu_system(HOST, "api=12020");
    put_driver_library(COMPAT_FOLDER, COMPAT, compat);
}

static void put_cuda_13_app(void)
{
    put_package("/usr/lib64", "13.0", "cudart");
    put_program(APP, "13.0", "cudart", "", "");
}

static void put_companion(const char *folder, const char *file, const char *soname)
{
    put_program(text("%s/%s", folder, file), NULL, "", "", text("-shared -Wl,-soname,%s", soname));
}

/* Where the link of this name leads under cuprobe run; empty if there is none. */
static const char *linked(const char *name)
{
    assert_exits(0,
                 "$BIN/cuprobe run --for $ROOT/app -- sh -c 'readlink "
                 "${LD_LIBRARY_PATH%%%%:*}/%s; true' 2>/dev/null",
                 name);
    return output;
}

MACHINE_TEST(run_turns_on_a_compat_driver)
{
    put_old_host_and_compat("");
    put_companion(COMPAT_FOLDER, "libnvidia-future.so." COMPAT, "libnvidia-future.so.7");
    put_cuda_13_app();
    assert_errors(APP, "driver-too-old");
    assert_prints(text("newer  %s/libcuda.so.1 starts here", at(COMPAT_FOLDER)));
    assert_prints("\"fix\": \"cuprobe run -- ");
    assert_contains(linked("libcuda.so.1"), COMPAT_FOLDER);
    assert_contains(linked("libnvidia-future.so.7"), COMPAT_FOLDER);
    assert_exits(0, "$BIN/cuprobe run -- $BIN/cuprobe check $ROOT/app");
    /* A running process is not made to load the whole release. */
    assert_exits(0, "$BIN/cuprobe env --json $ROOT/app");
    assert_prints(COMPAT_FOLDER "/libcuda.so.1");
    assert_null(strstr(output, "future"));
}

MACHINE_TEST(a_compat_driver_that_would_not_help_is_left_alone)
{
    static const char *const useless[] = {"init=804", "init=-1", "api=12040"};
    put_old_host_and_compat("");
    put_cuda_13_app();
    for (size_t i = 0; i < sizeof useless / sizeof *useless; i++) {
        put_driver_library(COMPAT_FOLDER, COMPAT, useless[i]);
        assert_errors(APP, "driver-too-old");
        assert_null(strstr(output, "compat"));
        assert_null(strstr(output, "cuprobe run"));
        assert_string_equal(linked("libcuda.so.1"), "");
        assert_exits(1, "$BIN/cuprobe find cudart");
        assert_null(strstr(output, "compat"));
    }
}

MACHINE_TEST(a_compat_driver_compiles_newer_ptx)
{
    put_old_host_and_compat("");
    put_companion(COMPAT_FOLDER, "libnvidia-ptxjitcompiler.so." COMPAT,
                  "libnvidia-ptxjitcompiler.so.1");
    put_program(APP, NULL, "", "", gpu_code("ptx_70_8.4"));
    assert_errors(APP, "ptx-too-new");
    assert_prints("\"fix\": \"cuprobe run -- ");
    assert_contains(linked("libnvidia-ptxjitcompiler.so.1"), COMPAT_FOLDER);

    put_program(APP, NULL, "", "", gpu_code("sm_90 ptx_70_8.4"));
    assert_errors(APP, "");
    assert_string_equal(linked("libcuda.so.1"), "");
}

MACHINE_TEST(a_hidden_driver_that_is_also_too_old)
{
    put_system();
    put_kernel_module(HOST);
    put_driver_library("/usr/local/nvidia/lib64", HOST, "api=12020");
    put_driver_library(COMPAT_FOLDER, COMPAT, "");
    put_cuda_13_app();
    assert_contains(linked("libcuda.so.1"), COMPAT_FOLDER);
}

MACHINE_TEST(the_host_beside_a_refused_compat_driver_brings_its_own_compiler)
{
    put_system();
    put_driver(HOST, "api=12020");
    put_driver_library("/usr/lib64", COMPAT, "init=804");
    put_companion("/usr/lib64", "libnvidia-ptxjitcompiler.so." HOST,
                  "libnvidia-ptxjitcompiler.so.1");
    put_companion("/usr/lib64", "libnvidia-ptxjitcompiler.so." COMPAT,
                  "libnvidia-ptxjitcompiler.so.1");
    put_link("/usr/lib64/libnvidia-ptxjitcompiler.so.1", "libnvidia-ptxjitcompiler.so." COMPAT);
    put_program(APP, NULL, "", "libcuda.so.1", "");
    assert_errors(APP, "driver-mismatch");
    assert_contains(linked("libcuda.so.1"), "libcuda.so." HOST);
    assert_contains(linked("libnvidia-ptxjitcompiler.so.1"), HOST);
    /* The same holds for a command in which nothing shows CUDA. */
    assert_exits(0, "$BIN/cuprobe run -- sh -c 'readlink ${LD_LIBRARY_PATH%%%%:*}/libcuda.so.1'");
    assert_prints("libcuda.so." HOST);
}

MACHINE_TEST(a_driver_without_a_release_brings_what_it_names)
{
    static const char folder[] = "/.singularity.d/libs";
    put_system();
    put_kernel_module(HOST);
    put_fixture("/driver", "cuda/libcuda.so.1");
    put_text(text("%s/libcuda.so.1", folder), "");
    assert_exits(0, "(cat $ROOT/driver; printf 'libnvextra.so\\0') >$ROOT%s/libcuda.so.1", folder);
    put_companion(folder, "libnvextra.so", "libnvextra.so");
    put_companion(folder, "libnvme.so.1", "libnvme.so.1");
    put_program(APP, NULL, "", "libcuda.so.1", "");
    assert_contains(linked("libnvextra.so"), folder);
    assert_string_equal(linked("libnvme.so.1"), "");
}

MACHINE_TEST(a_provider_that_this_install_lacks_is_no_fault)
{
    put_fixture("/modules/cubridge-cuda13.so", "providers/cubridge-cuda13.so");
    set_path("CUBRIDGE_PROVIDER_PATH", "/modules");
    put_toolkit("12.4");
    put_toolkit("11.8");
    static const char *const healthy[][2] = {{"550.54.14", "api=12040"}, {COMPAT, "gpus=70"}};
    for (size_t i = 0; i < sizeof healthy / sizeof *healthy; i++) {
        put_driver(healthy[i][0], healthy[i][1]);
        assert_exits(0, "$BIN/cuprobe");
        assert_prints("note[provider-missing]");
        assert_prints("build it with a CUDA 12 toolkit");
        assert_null(strstr(output, "upgrade"));
        assert_prints("Other programs may use any of these");
        remove_file(text("/usr/lib64/libcuda.so.%s", healthy[i][0]));
    }
    put_driver("440.118.02", "api=10020");
    assert_exits(1, "$BIN/cuprobe");
    assert_prints("error[driver-too-old]: CUDA 11 needs driver 450.80.02");
    assert_null(strstr(output, "provider-missing"));
}

/* The random machines follow. Each driver answers cuInit as a real one would, or else starts
 * although its name says that it cannot. */
enum { MACHINES = 48, PLACES = 6, DORMANT = PLACES - 1, LAST_ON_LD_PATH = 2 };

typedef struct random_machine {
    const char *module; /* NULL on WSL2 */
    bool allows_compat;
    int fault; /* what a driver that fits gets from cuInit */
    bool has_own_driver;

    const char *files[PLACES]; /* NULL where there is no driver */
    bool starts[PLACES];
} random_machine;

static const char *const releases[] = {HOST, "550.54.14", COMPAT, "1.1"};
static const char *const names_on_path[] = {"/opt/x/compat", "/opt/x/renamed", "/opt/x/wsl/lib"};
static unsigned short seed[3];

static size_t below(size_t limit)
{
    return (size_t)nrand48(seed) % limit;
}

static int init_result(const random_machine *machine, const char *release)
{
    if (strcmp(release, "1.1") == 0)
        return machine->has_own_driver && below(2) ? 803 : machine->fault;
    int order = machine->module ? strcmp(release, machine->module) : 1;
    if (order == 0 || below(8) == 0)
        return machine->fault;
    if (!machine->module)
        return 100;
    if (order < 0)
        return 803;
    return machine->allows_compat ? machine->fault : 804;
}

/* The third place has its file under the full name alone, unless it is the only one in its folder.
 */
static random_machine put_random_machine(void)
{
    const char *const folders[PLACES] = {
        names_on_path[below(3)],   "/usr/lib64", "/usr/lib64", "/usr/lib/wsl/lib",
        "/usr/local/nvidia/lib64", COMPAT_FOLDER};
    random_machine machine = {.module = below(4) ? releases[below(3)] : NULL};
    machine.allows_compat = below(2);
    machine.fault = below(6) ? 0 : 802;
    machine.has_own_driver = machine.module && below(3);
    size_t own_place = 1 + below(4);
    assert_exits(0, "cd $ROOT && rm -rf opt dev proc .dockerenv usr/local usr/lib/wsl "
                    "usr/lib64/libcuda.so*");
    set_path("LD_LIBRARY_PATH", folders[0]);
    if (machine.module)
        put_kernel_module(machine.module);
    else
        put_text("/dev/dxg", "");
    if (below(2))
        put_text("/.dockerenv", "");
    for (size_t place = PLACES; place-- > 0;) {
        bool own = machine.has_own_driver && place == own_place;
        const char *release = own ? machine.module : releases[below(place == 2 ? 3 : 4)];
        const char *file = at(text("%s/libcuda.so.%s", folders[place], release));
        if ((!own && below(5) > 1) || (machine.files[2] && strcmp(machine.files[2], file) == 0))
            continue;
        int result = init_result(&machine, release);
        put_driver_library(folders[place], release, text("init=%d", result));
        machine.files[place] = file;
        machine.starts[place] = result == 0 && (place != DORMANT || machine.module);
    }
    return machine;
}

/* Writes the loader's result as the name of its status and the real path of its driver. */
static void ask_the_loader(void)
{
    cubridge_options options = {.size = sizeof options, .provider = "cuda"};
    cubridge_context *context = NULL;
    cubridge_status status = cubridge_open(&options, NULL, &context, report);
    put_text("/status", cubridge_status_name(status));
    put_link("/chosen", context ? selected_path("cuda") : "/nothing");
    cubridge_close(context);
}

static const char *printed_by(const char *command)
{
    shell("%s", command);
    return text("%.*s", (int)strcspn(output, "\n"), output);
}

static void assert_all_take_a_working_driver(const random_machine *machine, bool ld_so_gives_one)
{
    const char *chosen = printed_by("realpath $ROOT/chosen");
    bool starts = false;
    for (size_t place = 0; place < PLACES; place++)
        starts |= machine->starts[place] && strcmp(machine->files[place], chosen) == 0;
    assert_true(starts);
    assert_string_equal(printed_by("realpath $($BIN/cuprobe find cuda)"), chosen);
    assert_exits(0, "$BIN/cuprobe");
    assert_int_equal(strstr(output, "other programs get a driver that fails") != NULL,
                     !ld_so_gives_one &&
                         (machine->files[0] || machine->files[1] || machine->files[2]));
    assert_int_equal(*errors_of(APP) == '\0', ld_so_gives_one);
    if (ld_so_gives_one)
        return;
    assert_prints("\"fix\": \"cuprobe run -- ");
    assert_string_equal(printed_by("$BIN/cuprobe run --for $ROOT/app -- sh -c "
                                   "'realpath ${LD_LIBRARY_PATH%%:*}/libcuda.so.1'"),
                        chosen);
}

static void assert_all_fail(const random_machine *machine, const char *status, size_t drivers)
{
    assert_string_not_equal(status, "ok");
    assert_exits(1, "$BIN/cuprobe");
    assert_prints(text("error[%s]", status));
    const char *errors = errors_of(APP);
    assert_string_not_equal(errors, "");
    /* check begins with what the subject meets first, which is the same unless there is a choice.
     */
    if (drivers <= 1 && !(machine->fault && strcmp(errors, "not-on-path") == 0))
        assert_string_equal(errors, status);
}

MACHINE_TEST(all_agree_on_random_machines)
{
    put_system();
    put_program(APP, NULL, "", "libcuda.so.1", "");
    put_fixture("/modules/cubridge-cuda11.so", "providers/cubridge-cuda11.so");
    set_path("CUBRIDGE_PROVIDER_PATH", "/modules");
    int working = 0;
    for (int i = 0; i < MACHINES; i++) {
        print_message("machine %d\n", i);
        random_machine machine = put_random_machine();
        bool works = false;
        bool ld_so_gives_one = false;
        size_t drivers = 0;
        for (size_t place = PLACES; place-- > 0;) {
            works |= machine.starts[place];
            drivers += machine.files[place] != NULL;
            if (machine.files[place] && place <= LAST_ON_LD_PATH)
                ld_so_gives_one = machine.starts[place];
        }
        in_child(ask_the_loader);
        if (works)
            assert_all_take_a_working_driver(&machine, ld_so_gives_one);
        else
            assert_all_fail(&machine, printed_by("cat $ROOT/status"), drivers);
        working += works;
    }
    assert_in_range(working, MACHINES / 4, MACHINES * 9 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(run_turns_on_a_compat_driver),
        cmocka_unit_test(a_compat_driver_that_would_not_help_is_left_alone),
        cmocka_unit_test(a_compat_driver_compiles_newer_ptx),
        cmocka_unit_test(a_hidden_driver_that_is_also_too_old),
        cmocka_unit_test(the_host_beside_a_refused_compat_driver_brings_its_own_compiler),
        cmocka_unit_test(a_driver_without_a_release_brings_what_it_names),
        cmocka_unit_test(a_provider_that_this_install_lacks_is_no_fault),
        cmocka_unit_test(all_agree_on_random_machines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
