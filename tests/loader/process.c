/* Living in someone else's process: threads, fork(), other copies, and what is exported. */
#include "tests/support/machine.h"

#include "loader/base/text.h"
#include "loader/elf/symbols.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { THREADS = 8 };

static void *load_and_count_major(void *major)
{
    static atomic_int turn;
    cubridge_report *own = cubridge_report_create();
    cubridge_request request = {sizeof request, turn++ % 2 ? "cublas" : "cusolver"};
    if (cubridge_load(NULL, &request, 1, own) == CUBRIDGE_OK)
        *(int *)major = cubridge_report_selected(own, "cublasLt")->cuda_major;
    cubridge_report_destroy(own);
    return NULL;
}

MACHINE_TEST(threads_load_at_once)
{
    put_toolkit("12.1");
    put_toolkit("12.4");
    put_driver("550.54.14", "api=12040");
    pthread_t threads[THREADS];
    int majors[THREADS] = {0};
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, load_and_count_major, &majors[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(majors[i], 12);
    }
}

static atomic_bool stop;

static void *keep_looking_up(void *unused)
{
    cubridge_request request = {sizeof request, "cufft"};
    while (!stop) {
        cubridge_find(NULL, &request, 1, NULL);
        usleep(50);
    }
    return unused;
}

static void find_and_leave(void)
{
    assert_ok(find(NULL, "cufft"));
    _exit(0);
}

MACHINE_TEST(a_fork_during_a_look_up_does_not_hang)
{
    put_toolkit("12.4");
    assert_ok(find(NULL, "cufft"));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, keep_looking_up, NULL), 0);
    for (int i = 0; i < 20; i++)
        in_child(find_and_leave);
    stop = true;
    pthread_join(thread, NULL);
}

/* This program has the static library; the shared one is a second copy. */
MACHINE_TEST(two_copies_agree)
{
    put_toolkit("12.4");
    put_toolkit("13.0");
    void *copy = dlopen(built("lib/libcubridge.so.0"), RTLD_NOW | RTLD_GLOBAL);
    assert_non_null(copy);
    __typeof__(cubridge_load) *other_load =
        (__typeof__(cubridge_load) *)dlsym(copy, "cubridge_load");
    assert_true(other_load && other_load != cubridge_load);

    cubridge_options options = {sizeof options, .cuda_major = 12};
    cubridge_request request = {sizeof request, "cublasLt"};
    assert_true(other_load && other_load(&options, &request, 1, NULL) == CUBRIDGE_OK);
    assert_int_equal(dlclose(copy), 0);
    assert_ok(load(NULL, "cublas cufft"));
    assert_selected("cufft", "cuda-12.4");
    assert_string_equal(cubridge_report_selected(report, "cublasLt")->found_by, "already loaded");
    in_child(find_and_leave);
}

MACHINE_TEST(the_shared_library_keeps_to_itself)
{
    cbr_arena arena = {0};
    cbr_elf elf;
    cbr_symbols symbols;
    assert_int_equal(cbr_elf_open(&arena, built("lib/libcubridge.so.0"), &elf), CUBRIDGE_OK);
    assert_true(cbr_symbols_read(&elf, &symbols));
    assert_true(cbr_symbols_define(&symbols, "cubridge_open", "CUBRIDGE_0.1"));
    for (size_t i = 1; i < symbols.count; i++) {
        const char *name = symbols.strings + symbols.table[i].st_name;
        bool exported = symbols.table[i].st_shndx != SHN_UNDEF && *name;
        if (exported && !cbr_starts_with(name, "cubridge_") && !cbr_starts_with(name, "CUBRIDGE_"))
            fail_msg("exports %s", name);
        if (cbr_equal(name, "abort") || cbr_equal(name, "exit") || cbr_equal(name, "getenv"))
            fail_msg("calls %s", name);
    }
#if !defined(SANITIZED)
    CBR_FOR_EACH (const char, needed, elf.needed)
        assert_true(cbr_starts_with(needed, "libc.so") || cbr_starts_with(needed, "ld-linux") ||
                    cbr_starts_with(needed, "libdl.so") ||
                    cbr_starts_with(needed, "libpthread.so"));
    /* The compiler's own start-up entry is the only constructor. */
    assert_true(cbr_elf_tag(&elf, DT_INIT_ARRAYSZ) <= sizeof(void *));
#endif
    cbr_elf_close(&elf);
    cbr_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_load_at_once),
        cmocka_unit_test(a_fork_during_a_look_up_does_not_hang),
        cmocka_unit_test(two_copies_agree),
        cmocka_unit_test(the_shared_library_keeps_to_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
