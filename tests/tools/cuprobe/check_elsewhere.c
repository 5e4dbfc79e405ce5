/* cuprobe check for another machine. The oracle is a check on that machine itself. */
#include "subjects.h"

#include <stdlib.h>

#define APP "/shared/app"
#define CUPROBE "cd $ROOT && $BIN/cuprobe "

typedef struct node {
    const char *release, *api, *gpus, *toolkit;
} node;

static const char *errors_with(const char *options)
{
    return errors_of(text("%s %s", options, at(APP)));
}

static void put_node(const node *kind)
{
    put_gpu_system(kind->release, text("api=%s\ngpus=%s", kind->api, kind->gpus));
    if (kind->toolkit)
        put_cache(put_toolkit(kind->toolkit));
}

static void take_profile(const char *name)
{
    assert_exits(0, CUPROBE "profile --out %s", name);
}

static void remove_driver(void)
{
    assert_exits(0, "cd $ROOT && rm -rf proc/driver usr/lib64/libcuda.* usr/lib64/libnvidia-*");
}

static void become_login_node(void)
{
    remove_driver();
    assert_exits(0, "cd $ROOT && rm -rf usr/local etc/ld.so.cache");
}

static const char *on(const char *file)
{
    return text("--on %s", at(text("/%s", file)));
}

/* With one machine, the JSON has its errors twice. */
static void assert_same_on(const char *file, const char *expected)
{
    const char *found = errors_with(on(file));
    if (strcmp(found, *expected ? text("%s %s", expected, expected) : "") != 0)
        fail_msg("expected errors \"%s\", got:\n%s", expected, output);
    assert_null(strstr(output, "/cuprobe-"));
}

static unsigned seed;

static size_t draw(size_t count)
{
    seed = seed * 1664525 + 1013904223;
    return (seed >> 16) % count;
}
#define ANY(choices) (choices)[draw(sizeof(choices) / sizeof *(choices))]

static void random_case(void)
{
    static const node drivers[] = {{"470.82.01", "11040"},
                                   {"535.104.05", "12020"},
                                   {"550.54.14", "12040"},
                                   {"580.65.06", "13000"}};
    static const char *const gpus[] = {"70", "80", "70,80", "75,86,90", "90"};
    static const char *const toolkits[] = {"11.8", "12.1", "12.4", "13.0"};
    static const char *const libraries[] = {"cudart", "cublas cufft", "nvrtc", "cusparse cudart"};
    static const char *const images[] = {"sm_70 sm_80 sm_90", "sm_80", "ptx_70_8.4",
                                         "sm_70 ptx_70_7.4"};
    node kind = ANY(drivers);
    kind.gpus = ANY(gpus);
    kind.toolkit = ANY(toolkits);
    const char *built_with = draw(3) ? kind.toolkit : ANY(toolkits);
    const char *linked = ANY(libraries);
    put_node(&kind);
    put_program(APP, built_with, linked, "", gpu_code(ANY(images)));
    if (!draw(5))
        remove_file("/etc/ld.so.cache");
    const char *expected = errors_of(APP);
    take_profile("node.json");

    remove_driver();
    assert_string_equal(errors_with(text("--driver %.3s --arch %s", kind.release, kind.gpus)),
                        expected);
    become_login_node();
    assert_same_on("node.json", expected);
    put_node(&(node){"580.65.06", "13000", "90", built_with});
    assert_same_on("node.json", expected);
}

TEST(random_machines_get_their_own_verdicts_elsewhere)
{
    for (unsigned number = 0; number < 16; number++) {
        seed = 2654435761u * (number + 1);
        on_new_machine(random_case);
    }
}

MACHINE_TEST(a_stated_driver_has_the_functions_of_its_release)
{
    put_gpu_system("580.65.06", "");
    put_text("/calls.c", "int cuGreenCtxCreate(), nvmlInit_v2();\n"
                         "void *calls[] = {cuGreenCtxCreate, nvmlInit_v2};\n");
    put_library("/usr/lib64/libnvidia-ml.so.1", NULL, "", "", "");
    put_program(APP, NULL, "", "",
                "calls.c usr/lib64/libcuda.so.1 usr/lib64/libnvidia-ml.so.1 -pie "
                "-Wl,--unresolved-symbols=ignore-all,--export-dynamic -shared");
    remove_driver();
    assert_string_equal(errors_with("--driver 545 --arch 80"), "symbol-missing");
    assert_prints("cuGreenCtxCreate");
    const char *const spellings[] = {"--driver 550",  "--driver 550.54.14",
                                     "--driver R550", "--driver 12.4",
                                     "--driver 700",  "--arch 'sm_80;9.0+PTX;86-real'"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        assert_string_equal(errors_with(spellings[i]), "");
        assert_prints("\"verdict\": \"loads\"");
    }
    assert_exits(0, CUPROBE "needs shared/app");
    assert_prints("550 or newer (CUDA 12.4), for cuGreenCtxCreate");
}

MACHINE_TEST(this_machines_driver_is_never_started_for_another)
{
    put_node(&(node){"550.54.14", "12040", "90", "12.4"});
    put_driver_library("/opt/driver", "550.54.14", "init=-1");
    set_path("LD_LIBRARY_PATH", "/opt/driver");
    put_program(APP, "12.4", "cudart", "", "");
    assert_string_equal(errors_with("--driver 535 --arch 80"), "");
    assert_exits(0, CUPROBE "check --driver 535 --arch 70 --arch 80 shared/app");
    assert_prints("it will load with driver 535 (CUDA 12.2), on sm_70, sm_80");
}

MACHINE_TEST(a_run_path_leads_to_the_nodes_own_toolkit)
{
    put_gpu_system("550.54.14", "api=12040");
    put_toolkit("12.4");
    put_link("/usr/local/cuda", "cuda-12.4");
    put_text("/usr/local/cuda/bin/nvcc", "");
    put_program(APP, "12.4", "cublas cublasLt", "", "-Wl,-rpath,$ROOT/usr/local/cuda/bin/../lib64");
    take_profile("with.json");
    assert_exits(0, "rm -r $ROOT/usr/local");
    take_profile("without.json");
    assert_same_on("with.json", "");
    assert_prints(at("/usr/local/cuda-12.4/targets/x86_64-linux/lib/libcublas.so.12"));
    put_toolkit("12.4");
    put_link("/usr/local/cuda", "cuda-12.4");
    put_text("/usr/local/cuda/bin/nvcc", "");
    assert_same_on("without.json", "library-missing");
}

/* The node's verdict, which must be `expected`, is also that of its profile on a login node. */
static void assert_both(const char *expected)
{
    assert_errors(APP, expected);
    assert_exits(0, "unset LD_LIBRARY_PATH; " CUPROBE "profile --out node.json");
    become_login_node();
    assert_exits(0, "cd $ROOT && rm -rf opt/nvidia usr/lib64/openmpi");
    assert_same_on("node.json", expected);
}

MACHINE_TEST(any_layout_of_the_systems_folders_is_profiled)
{
    put_node(&(node){"550.54.14", "12040", "90", NULL});
    put_package("/opt/nvidia/new_sdk/math/lib", "12.4", NULL);
    put_library("/usr/lib64/openmpi/lib/libmpi.so.40", NULL, "", "", "");
    put_program(APP, "12.4", "cudart", "",
                "usr/lib64/openmpi/lib/libmpi.so.40 "
                "-Wl,-rpath,$ROOT/opt/nvidia/new_sdk/math/lib:$ROOT/usr/lib64/openmpi/lib");
    assert_both("");
    assert_exits(0, "cd $ROOT && sed -i 's/libmpi.so.40/libother.so/' node.json");
    put_library("/usr/lib64/openmpi/lib/libmpi.so.40", NULL, "", "", "");
    assert_same_on("node.json", "library-missing");
}

MACHINE_TEST(a_library_that_only_the_node_has_hides_no_fault_of_the_driver)
{
    put_node(&(node){"550.54.14", "12040", "90", NULL});
    put_library("/usr/lib64/openmpi/libmpi.so.40", NULL, "", "", "");
    put_text("/calls.c", "int cuTooNew(); void *call = cuTooNew;\n");
    put_program(APP, NULL, "", "",
                "calls.c -shared usr/lib64/libcuda.so.1 "
                "usr/lib64/openmpi/libmpi.so.40 -Wl,-rpath,$ROOT/usr/lib64/openmpi");
    assert_both("symbol-missing");
}

MACHINE_TEST(a_sites_library_in_the_cache_is_judged_like_the_subject)
{
    put_gpu_system("550.54.14", "api=12040");
    put_library("/shared/lib/libengine.so", "12.4", "cudart", "", "");
    put_cache(text("/shared/lib\n%s", put_toolkit("12.1")));
    put_program(APP, NULL, "", "", "shared/lib/libengine.so");
    assert_both("symbol-missing");
}

MACHINE_TEST(a_stub_on_the_jobs_path_does_its_harm)
{
    put_node(&(node){"550.54.14", "12040", "90", "12.4"});
    put_sonames("/usr/local/cuda-12.4/lib64/stubs", "stubs", "cuda");
    set_path("LD_LIBRARY_PATH", "/usr/local/cuda-12.4/lib64/stubs");
    put_program(APP, "12.4", "cudart", "", "");
    assert_exits(0, CUPROBE "profile --out taken-with-it.json");
    assert_both("stub-library");
    unsetenv("LD_LIBRARY_PATH");
    assert_same_on("taken-with-it.json", "");
}

MACHINE_TEST(a_compat_driver_serves_a_job_that_takes_it)
{
    put_node(&(node){"535.104.05", "12020", "90", "13.0"});
    put_driver_library("/usr/local/cuda-13.0/compat", "580.65.06", "api=13000");
    set_path("LD_LIBRARY_PATH", "/usr/local/cuda-13.0/compat");
    put_program(APP, "13.0", "cudart", "", "");
    assert_both("");
    unsetenv("LD_LIBRARY_PATH");
    assert_same_on("node.json", "driver-too-old");
    assert_prints("compat/libcuda.so.580.65.06 starts");
}

MACHINE_TEST(libraries_on_the_shared_filesystem_serve_every_node)
{
    put_node(&(node){"550.54.14", "12040", "90", NULL});
    take_profile("node.json");
    become_login_node();
    put_package("/shared/cuda/lib", "12.4", NULL);
    put_program(APP, "12.4", "cublas", "", "");
    set_path("LD_LIBRARY_PATH", "/shared/cuda/lib");
    assert_same_on("node.json", "");
}

MACHINE_TEST(the_library_path_of_the_profile_is_mentioned)
{
    put_node(&(node){"550.54.14", "12040", "90", NULL});
    put_package("/local/cuda", "12.4", NULL);
    put_program(APP, "12.4", "cublas", "", "");
    assert_exits(0, "export LD_LIBRARY_PATH=$ROOT/local/cuda; " CUPROBE "profile >node.json");
    assert_exits(0, "rm -r $ROOT/local");
    assert_same_on("node.json", "");
    assert_prints(text("a job needs %s on its LD_LIBRARY_PATH", at("/local/cuda")));
}

MACHINE_TEST(the_nodes_glibc_and_other_libraries_count)
{
    put_node(&(node){"550.54.14", "12040", "90", "12.4"});
    take_profile("slim.json");
    put_library("/usr/lib64/libmpi.so.40", NULL, "", "", "");
    take_profile("full.json");
    put_text("/new.c", "int getrandom(); void *since_2_25 = getrandom;\n");
    put_program(APP, "12.4", "cudart", "", "new.c usr/lib64/libmpi.so.40");
    assert_same_on("full.json", "");
    assert_same_on("slim.json", "library-missing");
    assert_exits(
        0, "cd $ROOT && sed 's/\"glibc\": \"[0-9.]*\"/\"glibc\": \"2.17\"/' full.json >old.json");
    assert_contains(errors_with(on("old.json")), "system-library-too-old");
    remove_file("/usr/lib64/libmpi.so.40");
    assert_same_on("full.json", "");
    assert_prints("that machine has libmpi.so.40 and this one has not");
}

MACHINE_TEST(a_driver_that_does_not_start_is_saved_as_that)
{
    put_node(&(node){"550.54.14", "12040", "90", "12.4"});
    put_program(APP, "12.4", "cudart", "", "");
    put_driver("550.54.14", "api=12040\ninit=802");
    const char *expected = errors_of(APP);
    assert_string_not_equal(expected, "");
    take_profile("broken.json");
    remove_driver();
    take_profile("none.json");
    assert_prints("warning[driver-missing]");
    put_driver("550.54.14", "api=12040");
    assert_same_on("broken.json", expected);
    assert_same_on("none.json", "driver-missing");
    assert_exits(2, CUPROBE "check --on none.json --driver 550 shared/app");
    assert_string_equal(errors_with(text("%s --driver 550 --arch 80", on("none.json"))), "");
}

MACHINE_TEST(one_table_answers_for_every_node)
{
    put_node(&(node){"470.82.01", "11040", "70", "12.4"});
    put_program(APP, "12.4", "cublas", "", "");
    put_text("/nodes/README", "");
    take_profile("nodes/a.json");
    take_profile("nodes/b.json");
    remove_driver();
    put_gpu_system("550.54.14", "api=12040\ngpus=80,90");
    take_profile("nodes/c.json");
    become_login_node();
    const char *const spellings[] = {"--on nodes/*.json shared/app", "shared/app --on nodes",
                                     "--on nodes/a.json --on=nodes/b.json shared/app nodes/c.json"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        assert_exits(1,
                     CUPROBE "check %s | sed -E 's/ +/ /g; s/ 2\\.[0-9]+ / /' >table; "
                             "cat table; $BIN/cuprobe check %s >table",
                     spellings[i], spellings[i]);
        assert_prints("machine driver GPUs glibc verdict\n"
                      "nodes/a.json 470.82.01 sm_70 will not load: driver-too-old\n"
                      "nodes/b.json 470.82.01 sm_70 will not load: driver-too-old\n"
                      "nodes/c.json 550.54.14 sm_80, sm_90 loads\n\n"
                      "on nodes/a.json, nodes/b.json\nerror[driver-too-old]");
    }
    assert_exits(0, CUPROBE "check --strict --on - shared/app <nodes/c.json");
    assert_exits(1, "cd $ROOT && mkdir old && mv nodes/[ab].json old && " CUPROBE
                    "check --on nodes old shared/app");
    assert_prints("old/b.json    470");
    put_program(APP, NULL, "", "", "");
    assert_exits(1, CUPROBE "check --strict --on nodes/c.json shared/app");
    assert_prints("has no CUDA support");
}

static void assert_refused(const char *filter, const char *cause)
{
    assert_exits(
        2, "cd $ROOT && (%s) <node.json >bad.json; $BIN/cuprobe check --on bad.json shared/app",
        filter);
    assert_prints(cause);
    assert_prints("bad.json");
}

MACHINE_TEST(a_profile_is_read_as_saved_or_refused_with_the_cause)
{
    put_node(&(node){"550.54.14", "12040", "90", "12.4"});
    put_program(APP, "12.4", "cublas", "", "");
    take_profile("node.json");
    become_login_node();
    assert_exits(0, "cd $ROOT && { printf '\\357\\273\\277'; sed 's/$/\\r/; 1s/{/{\"later\": [],/' "
                    "node.json; } >edited.json");
    assert_same_on("edited.json", "");

    assert_refused("true", "is empty");
    assert_refused("head -c 5000", "is cut short");
    assert_refused("echo Welcome; cat", "on line 1");
    assert_refused("cat; cat node.json", "is not JSON");
    assert_refused("$BIN/cuprobe doctor --json", "not a profile");
    assert_refused("echo '[1]'", "not a profile");
    assert_refused("sed 's/\"schema\": 1/\"schema\": 2/'", "has schema 2");
    assert_refused("sed 's/\"sm\": 90/\"sm\": \"90\"/'", "\"sm\" should be");
    assert_refused("sed 's/\"gpus\"/\"GPUs\"/'", "\"gpus\" is missing");
    assert_refused("sed 's/\"cuda\": \"12.4\"/\"cuda\": null/'", "\"cuda\" should be");
    assert_refused("sed 's/\"gpu_code\": {/&\"sm_80\": 999999999/'", "out of range");
    assert_exits(2, CUPROBE "check --on absent.json shared/app");
    assert_prints("No such file");
}

MACHINE_TEST(a_profiles_paths_stay_in_the_temporary_folder)
{
    put_node(&(node){"550.54.14", "12040", "90", "12.4"});
    put_program(APP, "12.4", "cublas", "", "");
    take_profile("node.json");
    put_text("/tmp/kept", "");
    set_path("TMPDIR", "/tmp");
    assert_exits(0, "cd $ROOT && sed -i 's|\"links\": \\[\"|&/../../escaped\", \"|' node.json");
    assert_same_on("node.json", "");
    assert_exits(0, "ls -A $ROOT/tmp");
    assert_string_equal(output, "kept\n");
}

MACHINE_TEST(bad_options_are_named)
{
    put_system();
    put_program(APP, NULL, "", "", "");
    const char *const bad[] = {"--driver new", "--driver 53",          "--driver 535.x",
                               "--arch 8",     "--arch A100",          "--arch 800",
                               "--arch ,",     "--no-gpu --driver 535"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_exits(2, CUPROBE "check %s shared/app", bad[i]);
        assert_prints(text("%.6s", bad[i]));
    }
    assert_exits(1, CUPROBE "profile --out absent/node.json");
    assert_prints("absent/node.json cannot be written");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_machines_get_their_own_verdicts_elsewhere),
        cmocka_unit_test(a_stated_driver_has_the_functions_of_its_release),
        cmocka_unit_test(this_machines_driver_is_never_started_for_another),
        cmocka_unit_test(a_run_path_leads_to_the_nodes_own_toolkit),
        cmocka_unit_test(any_layout_of_the_systems_folders_is_profiled),
        cmocka_unit_test(a_library_that_only_the_node_has_hides_no_fault_of_the_driver),
        cmocka_unit_test(a_sites_library_in_the_cache_is_judged_like_the_subject),
        cmocka_unit_test(a_stub_on_the_jobs_path_does_its_harm),
        cmocka_unit_test(a_compat_driver_serves_a_job_that_takes_it),
        cmocka_unit_test(libraries_on_the_shared_filesystem_serve_every_node),
        cmocka_unit_test(the_library_path_of_the_profile_is_mentioned),
        cmocka_unit_test(the_nodes_glibc_and_other_libraries_count),
        cmocka_unit_test(a_driver_that_does_not_start_is_saved_as_that),
        cmocka_unit_test(one_table_answers_for_every_node),
        cmocka_unit_test(a_profile_is_read_as_saved_or_refused_with_the_cause),
        cmocka_unit_test(a_profiles_paths_stay_in_the_temporary_folder),
        cmocka_unit_test(bad_options_are_named),
    };
    return READS_PROFILES ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
}
