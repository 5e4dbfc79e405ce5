/* What ld.so refuses to map, or has no static TLS for. The real ld.so has its say in each case. */
#include "python_subjects.h"

#include "loader/base/files.h"

#include <elf.h>
#include <stdlib.h>

static cbr_arena arena;

static const char app[] = "/opt/app/bin/app";
static const char part[] = "/opt/app/lib/libpart.so";

static void put_changed(const char *path, const char *from, size_t offset, int added)
{
    size_t size = 0;
    unsigned char *bytes = (unsigned char *)cbr_read_file(&arena, at(from), 1 << 24, &size);
    bytes[offset] = (unsigned char)(bytes[offset] + added);
    put_bytes(path, bytes, size);
    assert_exits(0, "chmod +x %s", at(path));
}

/* Where the header of the last segment of this type lies in a file. */
static size_t header_of(const char *path, uint32_t type)
{
    const char *bytes = cbr_read_file(&arena, at(path), 1 << 24, NULL);
    Elf64_Ehdr header;
    memcpy(&header, bytes, sizeof header);
    size_t found = 0;
    for (size_t i = 0; i < header.e_phnum; i++) {
        size_t offset = header.e_phoff + i * sizeof(Elf64_Phdr);
        found = memcmp(bytes + offset, &type, sizeof type) == 0 ? offset : found;
    }
    return found;
}

static void assert_refused(const char *reason)
{
    assert_exits(127, "%s", at(app));
    assert_errors(app, "damaged-file");
    assert_prints(reason);
}

static void assert_starts(void)
{
    assert_exits(0, "%s", at(app));
    assert_verdict(app, "loads");
}

MACHINE_TEST(headers_that_ld_so_refuses)
{
    put_system();
    put_library(part, NULL, "", "", "");
    put_program(app, NULL, "", "", text("%s -Wl,-rpath,'$ORIGIN/../lib'", at(part)));
    put_changed("/sound", part, 0, 0);
    const struct {
        size_t offset;
        int added;
        const char *reason;
    } changes[] = {
        {EI_VERSION, 1, "ELF version"},
        {offsetof(Elf64_Ehdr, e_version), 1, "ELF version"},
        {EI_OSABI, ELFOSABI_FREEBSD, "operating system's ABI"},
        {EI_ABIVERSION, 1, "ABI version"},
        {EI_PAD, 1, "padding"},
        {header_of(part, PT_LOAD) + offsetof(Elf64_Phdr, p_offset), 4, "not aligned"},
        {header_of(part, PT_DYNAMIC), -PT_DYNAMIC, "no dynamic section"},
    };
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        put_changed(part, "/sound", changes[i].offset, changes[i].added);
        assert_refused(changes[i].reason);
    }
    put_changed(part, "/sound", 0, 0);
    while (header_of(part, PT_LOAD))
        put_changed(part, part, header_of(part, PT_LOAD), -PT_LOAD);
    assert_refused("no loadable segments");

    put_changed(part, "/sound", EI_OSABI, ELFOSABI_GNU);
    put_changed(part, part, EI_ABIVERSION, 1);
    assert_starts();
    put_changed(app, app, EI_PAD, 'I');
    assert_starts();
}

MACHINE_TEST(a_segment_s_own_alignment_is_judged_as_this_glibc_does)
{
    put_system();
    put_library(part, NULL, "", "", "");
    put_program(app, NULL, "", "", text("%s -Wl,-rpath,'$ORIGIN/../lib'", at(part)));
    put_changed(part, part, header_of(part, PT_LOAD) + offsetof(Elf64_Phdr, p_align), 8);
    const char *expected = shell("%s", at(app)) ? "damaged-file" : "";
    assert_errors(app, expected);
}

#define MODULE SITE "/engine/_C.abi3.so"
#define ALLOCATOR SITE "/engine/liballocator.so"

static void put_python(const char *flags)
{
    put_text("/venv/pyvenv.cfg", "");
    put_program("/venv/bin/python3", NULL, "", at(MODULE), flags);
}

static void put_tls(const char *path, const char *name, int bytes, int alignment, const char *model)
{
    put_text("/tls.c", text("__thread char %s[%d] __attribute__((aligned(%d), tls_model(\"%s\")));"
                            "char *get_%s(void) { return %s; }",
                            name, bytes, alignment, model, name, name));
    put_library(path, NULL, "", "", "tls.c");
}

static void put_engine(int bytes, int alignment, const char *model)
{
    setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1); /* for cuprobe under LD_PRELOAD */
    put_system();
    put_python("");
    put_tls(ALLOCATOR, "cache", bytes, alignment, model);
    put_library(MODULE, NULL, "", "", text("%s -Wl,-rpath,'$ORIGIN'", at(ALLOCATOR)));
}

static void assert_imports(bool imports)
{
    assert_exits(!imports, "$ROOT/venv/bin/python3");
    assert_verdict(MODULE, imports ? "loads" : "will-not-load");
}

static void assert_fix_works(void)
{
    const char *line = strstr(output, "\\nexport ");
    assert_non_null(line);
    line += strlen("\\n");
    assert_exits(0, "%.*s; $ROOT/venv/bin/python3 && $BIN/cuprobe check --json %s",
                 (int)strcspn(line, "\\\""), line, at(MODULE));
    assert_prints("\"verdict\": \"loads\"");
}

MACHINE_TEST(initial_exec_tls_must_fit_the_surplus)
{
    put_engine(2632, 8, "initial-exec");
    assert_imports(false);
    assert_prints("2632 bytes");
    assert_fix_works();
    shell("$BIN/cuprobe trace -- $ROOT/venv/bin/python3");
    assert_prints("no room in the static TLS block");
    setenv("LD_PRELOAD", at(ALLOCATOR), 1);
    assert_imports(true);
    unsetenv("LD_PRELOAD");
    put_python(text("%s -Wl,-rpath,%s", at(ALLOCATOR), at(SITE "/engine")));
    assert_imports(true);

    put_engine(1600, 8, "initial-exec");
    assert_imports(true);
    put_engine(100000, 8, "global-dynamic");
    assert_imports(true);
    put_engine(1700, 4, "initial-exec");
    assert_verdict(MODULE, "cannot-tell");
    put_engine(8, 256, "initial-exec");
    assert_imports(false);
    assert_fix_works();
}

MACHINE_TEST(static_tls_adds_up_and_is_charged_to_the_definer)
{
    put_engine(1000, 8, "initial-exec");
    put_tls(SITE "/engine/libother.so", "other", 1000, 8, "global-dynamic");
    const char *flags =
        text("%s %s -Wl,-rpath,'$ORIGIN'", at(ALLOCATOR), at(SITE "/engine/libother.so"));
    put_library(MODULE, NULL, "", "", flags);
    assert_imports(true);
    put_text("/user.c", "extern __thread char other[] __attribute__((tls_model(\"initial-exec\")));"
                        "char *peek(void) { return other; }");
    put_library(MODULE, NULL, "", "", text("user.c %s", flags));
    assert_imports(false);
    assert_prints("libother.so");
    assert_fix_works();
}

MACHINE_TEST(a_program_may_link_to_any_amount_of_static_tls)
{
    put_system();
    put_tls(part, "cache", 100000, 8, "initial-exec");
    put_program(app, NULL, "", "", text("%s -Wl,-rpath,'$ORIGIN/../lib'", at(part)));
    assert_starts();
    assert_verdict(part, "cannot-tell");
}

MACHINE_TEST(a_library_may_forbid_dlopen)
{
    put_engine(8, 8, "global-dynamic");
    put_library(ALLOCATOR, NULL, "", "", "-Wl,-z,nodlopen");
    assert_imports(false);
    assert_fix_works();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_that_ld_so_refuses),
        cmocka_unit_test(a_segment_s_own_alignment_is_judged_as_this_glibc_does),
        cmocka_unit_test(initial_exec_tls_must_fit_the_surplus),
        cmocka_unit_test(static_tls_adds_up_and_is_charged_to_the_definer),
        cmocka_unit_test(a_program_may_link_to_any_amount_of_static_tls),
        cmocka_unit_test(a_library_may_forbid_dlopen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
