#include "machine.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/elf/file.h"
#include "loader/search/process.h"

#include <ctype.h>
#include <dlfcn.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

cubridge_report *report;

static cbr_arena arena;
static const char *root;

const char *text(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *result = cbr_vformat(&arena, format, values);
    va_end(values);
    return result;
}

const char *at(const char *path)
{
    return text("%s%s", root, path);
}

const char *built(const char *relative_path)
{
    const char *tests = cbr_folder_of(&arena, cbr_program_path(&arena));
    return cbr_path(&arena, cbr_folder_of(&arena, tests), relative_path);
}

static int status_of_child(void (*body)(void))
{
    int status = 0;
    (void)fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        alarm(60);
        body();
        exit(0);
    }
    return child > 0 && waitpid(child, &status, 0) == child ? status : -1;
}

void in_child(void (*body)(void))
{
    assert_int_equal(status_of_child(body), 0);
}

static void (*current_body)(void);

static void enter_machine(void)
{
    clearenv();
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    setenv("CUBRIDGE_SYSROOT", root, 1);
    report = cubridge_report_create();
    current_body();
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

void on_new_machine(void (*body)(void))
{
    char folder[] = "/tmp/cubridge-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    chmod(folder, 0755);
    root = cbr_real_path(&arena, folder);
    current_body = body;
    int status = status_of_child(enter_machine);
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    assert_int_equal(status, 0);
}

static const char *prepared(const char *path)
{
    const char *real = at(path);
    for (const char *slash = real; (slash = strchr(slash + 1, '/'));)
        mkdir(cbr_copy_part(&arena, real, (size_t)(slash - real)), 0755);
    unlink(real);
    return real;
}

void put_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(prepared(path), "we");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void put_text(const char *path, const char *content)
{
    put_bytes(path, content, strlen(content));
}

void put_link(const char *path, const char *target)
{
    assert_int_equal(symlink(target, prepared(path)), 0);
}

void put_fixture(const char *path, const char *fixture)
{
    size_t size = 0;
    const char *bytes =
        cbr_read_file(&arena, built(text("tests/fixtures/%s", fixture)), 1 << 26, &size);
    assert_non_null(bytes);
    put_bytes(path, bytes, size);
}

void remove_file(const char *path)
{
    assert_int_equal(unlink(at(path)), 0);
}

void set_path(const char *variable, const char *path)
{
    setenv(variable, at(cbr_replace(&arena, path, ":", text(":%s", root))), 1);
}

typedef struct fake {
    const char *library, *file, *soname, *fixture;
} fake;

static cbr_list fakes_of(const char *set, const char *only)
{
    cbr_list wanted = cbr_split(&arena, only, " ");
    cbr_list files =
        cbr_list_folder(&arena, built(text("tests/fixtures/cuda/%s", set)), "lib*", NULL);
    cbr_list fakes = {0};
    CBR_FOR_EACH (const char, file, files) {
        const char *library = cbr_copy_part(&arena, file + 3, strcspn(file + 3, "."));
        const char *fixture = text("cuda/%s/%s", set, file);
        if (only && !cbr_list_has(&wanted, library))
            continue;
        cbr_elf elf;
        assert_int_equal(cbr_elf_open(&arena, built(text("tests/fixtures/%s", fixture)), &elf), 0);
        cbr_elf_close(&elf);
        *(fake *)cbr_list_new(&arena, &fakes, sizeof(fake)) =
            (fake){library, file, elf.soname, fixture};
    }
    assert_true(fakes.count > 0);
    return fakes;
}

size_t libraries_in(const char *set)
{
    return fakes_of(set, NULL).count - fakes_of(set, "nvrtc-builtins").count;
}

void put_package(const char *folder, const char *set, const char *only)
{
    cbr_list fakes = fakes_of(set, only);
    CBR_FOR_EACH (const fake, item, fakes) {
        put_fixture(text("%s/%s", folder, item->file), item->fixture);
        put_link(text("%s/%s", folder, item->soname), item->file);
        put_link(text("%s/lib%s.so", folder, item->library), item->soname);
    }
}

void put_sonames(const char *folder, const char *set, const char *only)
{
    cbr_list fakes = fakes_of(set, only);
    CBR_FOR_EACH (const fake, item, fakes)
        put_fixture(text("%s/%s", folder, item->soname), item->fixture);
}

static const char *wheel_of(const char *library)
{
    static const char *const stems[][2] = {{"cudart", "cuda_runtime"},
                                           {"cublas", "cublas"},
                                           {"nvrtc", "cuda_nvrtc"},
                                           {"nvJitLink", "nvjitlink"},
                                           {"cudnn", "cudnn"}};
    for (size_t i = 0; i < CBR_COUNT(stems); i++)
        if (cbr_starts_with(library, stems[i][0]))
            return stems[i][1];
    return library;
}

void put_wheels(const char *site_packages, const char *set, const char *only)
{
    long major = strtol(isdigit(set[0]) ? set : strrchr(set, 'u') + 1, NULL, 10);
    cbr_list fakes = fakes_of(set, only);
    CBR_FOR_EACH (const fake, item, fakes) {
        const char *wheel = wheel_of(item->library);
        bool shared_folder = major >= 13 && !cbr_equal(wheel, "nccl") && !cbr_equal(wheel, "cudnn");
        put_fixture(text("%s/nvidia/%s/lib/%s", site_packages, shared_folder ? "cu13" : wheel,
                         item->soname),
                    item->fixture);
        put_text(text("%s/nvidia_%s%s-%s.dist-info/METADATA", site_packages, wheel,
                      shared_folder ? "" : text("_cu%ld", major), strstr(item->file, ".so.") + 4),
                 "");
    }
}

const char *put_toolkit(const char *release)
{
    const char *folder = text("/usr/local/cuda-%s/targets/x86_64-linux/lib", release);
    put_package(folder, release, NULL);
    put_link(text("/usr/local/cuda-%s/lib64", release), "targets/x86_64-linux/lib");
    return folder;
}

void put_driver_library(const char *folder, const char *release, const char *settings)
{
    put_fixture(text("%s/libcuda.so.%s", folder, release), "cuda/libcuda.so.1");
    put_text(text("%s/libcuda.so.%s.fake", folder, release), settings);
    put_link(text("%s/libcuda.so.1", folder), text("libcuda.so.%s", release));
}

void put_kernel_module(const char *release)
{
    put_text("/proc/driver/nvidia/version",
             text("NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  %s  Release Build\n"
                  "GCC version:  gcc version 12.2.0\n",
                  release));
    put_text("/dev/nvidiactl", "");
    put_text("/dev/nvidia-uvm", "");
}

void put_driver(const char *release, const char *settings)
{
    put_kernel_module(release);
    put_driver_library("/usr/lib64", release, settings);
}

static void run_ldconfig(void)
{
    const char *program = EMULATED ? built("tests/emulated/ldconfig") : "/sbin/ldconfig";
    execl(program, "ldconfig", "-X", "-i", "-r", root, (char *)NULL);
    _exit(127);
}

void put_cache(const char *folders)
{
    put_text("/etc/ld.so.conf", text("%s\n", folders));
    in_child(run_ldconfig);
}

const char *output;

int shell(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *command = cbr_vformat(&arena, format, values);
    va_end(values);
    setenv("BIN", built(EMULATED ? "tests/emulated" : "bin"), 1);
    setenv("ROOT", root, 1);
    // NOLINTNEXTLINE(cert-env33-c): running the tools as a user would is the point
    int status = system(text("(%s) >\"$ROOT/output\" 2>&1", command));
    output = cbr_read_file(&arena, at("/output"), 1 << 24, NULL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static size_t parse_requests(const char *names, cubridge_request **requests)
{
    cbr_list words = cbr_split(&arena, names, " ");
    *requests = cbr_alloc(&arena, words.count, sizeof **requests);
    for (size_t i = 0; i < words.count; i++) {
        cbr_list fields = cbr_split(&arena, words.items[i], ":");
        (*requests)[i] = (cubridge_request){sizeof **requests, fields.items[0],
                                            fields.count > 1 ? fields.items[1] : NULL,
                                            fields.count > 2 ? fields.items[2] : NULL};
    }
    cubridge_report_clear(report);
    return words.count;
}

cubridge_status find(const cubridge_options *options, const char *names)
{
    cubridge_request *requests = NULL;
    size_t count = parse_requests(names, &requests);
    return cubridge_find(options, requests, count, report);
}

cubridge_status load(const cubridge_options *options, const char *names)
{
    cubridge_request *requests = NULL;
    size_t count = parse_requests(names, &requests);
    return cubridge_load(options, requests, count, report);
}

cubridge_status save(const cubridge_options *options, const char *names, const char *file)
{
    cubridge_request *requests = NULL;
    size_t count = parse_requests(names, &requests);
    return cubridge_save_selection(options, requests, count, at(file), report);
}

const cubridge_candidate *candidate_in(const char *library, const char *path_part)
{
    const cubridge_candidate *candidate = NULL;
    for (size_t i = 0; (candidate = cubridge_report_candidate(report, i)); i++)
        if (cbr_equal(candidate->name, library) && strstr(candidate->path, path_part))
            return candidate;
    fail_msg("the report has no %s in %s", library, path_part);
    abort();
}

bool is_loaded(const char *soname)
{
    cbr_list objects = cbr_loaded_objects(&arena);
    CBR_FOR_EACH (const char, path, objects)
        if (cbr_starts_with(cbr_base_name(path), soname))
            return true;
    return false;
}

bool driver_started(void)
{
    void *driver = is_loaded("libcuda.so") ? dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) : NULL;
    return driver && ((int (*)(void))dlsym(driver, "fake_driver_started"))();
}

const char *selected_path(const char *library)
{
    const cubridge_candidate *selected = cubridge_report_selected(report, library);
    return selected ? selected->path : "(nothing selected)";
}

void check_status(cubridge_status actual, cubridge_status expected, const char *file, int line)
{
    const cubridge_diagnostic *error = cubridge_report_error(report);
    bool explained = error ? error->code == actual && *error->message && *error->fix : !actual;
    if (actual == expected && explained)
        return;
    print_error("expected %s, got %s with this report:\n%s", cubridge_status_name(expected),
                cubridge_status_name(actual), cubridge_report_text(report, CUBRIDGE_NOTE));
    _fail(file, line);
}
