/* A real CUDA provider opens on the oldest driver of its major, and is refused on an older one. */
#include "fatbin.h"
#include "tests/support/machine.h"

#include "loader/elf/sections.h"

/* From NVIDIA's guide to minor version compatibility. */
static const struct driver {
    const char *release;
    int cuda;
} drivers[][2] = {
    [11] = {{"440.118.02", 10020}, {"450.80.02", 11000}},
    [12] = {{"520.61.05", 11080}, {"525.60.13", 12000}},
    [13] = {{"575.57.08", 12090}, {"580.65.06", 13000}},
};

static const struct driver *const too_old = &drivers[MAJOR][0], *const oldest = &drivers[MAJOR][1];

static const int architectures[] = {ARCHITECTURES};
enum { ARCHITECTURE_COUNT = sizeof architectures / sizeof *architectures };

/* Blackwell GPUs have no driver older than CUDA 12.8's. */
static int oldest_driver_for(int sm)
{
    return sm >= 100 && oldest->cuda < 12080 ? 12080 : oldest->cuda;
}

static cubridge_status open_on(const struct driver *driver)
{
    const char *file = text("/usr/lib64/libcuda.so.%s", driver->release);
    put_driver(driver->release, text("api=%d\ngpus=%d", driver->cuda, architectures[0]));
    put_fixture(file, "matrix/libcuda.so.1");
    cubridge_options options = {sizeof options, .provider = text("cuda%d", MAJOR),
                                .provider_path = built("lib/cubridge")};
    cubridge_context *context = NULL;
    cubridge_status status = cubridge_open(&options, NULL, &context, report);
    cubridge_close(context);
    return status;
}

static void open_on_the_oldest(void)
{
    assert_ok(open_on(oldest));
}

TEST(opens_on_the_oldest_driver)
{
    if (oldest_driver_for(architectures[0]) != oldest->cuda)
        skip(); /* the build is only for GPUs that this driver does not know */
    on_new_machine(open_on_the_oldest);
}

MACHINE_TEST(is_refused_on_the_driver_before)
{
    assert_fails(open_on(too_old), CUBRIDGE_DRIVER_TOO_OLD);
    assert_says(oldest->release);
}

static void on_each_fatbin(void (*check)(const unsigned char *fatbin))
{
    enum { ALIGNMENT = 8, HEADER_BYTES = 16 };
    cbr_arena arena = {0};
    cbr_elf elf;
    assert_int_equal(
        cbr_elf_open(&arena, built(text("lib/cubridge/cubridge-cuda%d.so", MAJOR)), &elf), 0);
    cbr_file_range section = cbr_elf_section(&elf, ".nv_fatbin");
    unsigned char *bytes = cbr_alloc(&arena, section.size, 1);
    assert_true(section.size && cbr_elf_read_at(&elf, section.offset, bytes, section.size));
    for (uint64_t at = 0, size = 0; at < section.size;
         at += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT) {
        check(bytes + at);
        memcpy(&size, bytes + at + HEADER_BYTES - sizeof size, sizeof size);
        size += HEADER_BYTES;
    }
    cbr_elf_close(&elf);
    cbr_arena_free(&arena);
}

static void check_machine_code(const unsigned char *fatbin)
{
    for (const int *sm = architectures; sm < architectures + ARCHITECTURE_COUNT; sm++)
        assert_int_equal(load_fatbin(fatbin, oldest_driver_for(*sm), *sm), LOADED);
    assert_int_equal(load_fatbin(fatbin, 99000, 37), NO_BINARY_FOR_GPU);
}

TEST(the_oldest_driver_can_read_the_code_for_each_gpu)
{
    on_each_fatbin(check_machine_code);
}

static void check_ptx(const unsigned char *fatbin)
{
    enum { FUTURE_SM = 990 };
    assert_int_equal(load_fatbin(fatbin, 1000 * (MAJOR + 1), FUTURE_SM), LOADED);
    assert_int_not_equal(load_fatbin(fatbin, too_old->cuda, FUTURE_SM), LOADED);
}

TEST(a_future_gpu_gets_ptx_if_its_driver_is_new_enough)
{
    on_each_fatbin(check_ptx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opens_on_the_oldest_driver),
        cmocka_unit_test(is_refused_on_the_driver_before),
        cmocka_unit_test(the_oldest_driver_can_read_the_code_for_each_gpu),
        cmocka_unit_test(a_future_gpu_gets_ptx_if_its_driver_is_new_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
