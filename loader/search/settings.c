#include "loader/search/settings.h"

#include "loader/base/files.h"
#include "loader/base/keyed_file.h"
#include "loader/base/sized.h"
#include "loader/base/text.h"
#include "loader/catalog/catalog.h"
#include "loader/report/log.h"
#include "loader/report/report.h"

#include <errno.h>
#include <limits.h>

enum { MAX_THREADS = 4096 };

typedef struct reader {
    cbr_arena *arena;
    cbr_settings *settings;
    cubridge_report *report;
} reader;

void cbr_gpu_range_add(cbr_gpu_range *range, int sm)
{
    if (!range->oldest || sm < range->oldest)
        range->oldest = sm;
    if (sm > range->newest)
        range->newest = sm;
}

static cbr_pin pin_from(const reader *in, const char *option, const char *field,
                        const char *variable)
{
    if (option && *option)
        return (cbr_pin){cbr_copy(in->arena, option), field};
    const char *value = cbr_getenv(variable);
    return (cbr_pin){value ? cbr_copy(in->arena, value) : NULL, variable};
}

static cbr_pin number_pin_from(const reader *in, int option, const char *field,
                               const char *variable)
{
    return pin_from(in, option ? cbr_format(in->arena, "%d", option) : NULL, field, variable);
}

cubridge_status cbr_refuse_pin(cbr_pin pin, const char *expected, cubridge_report *report)
{
    cbr_arena arena = {0};
    bool in_code = cbr_starts_with(pin.origin, "options.");
    cubridge_status status = cbr_fail(
        report, in_code ? CUBRIDGE_INVALID_ARGUMENT : CUBRIDGE_INVALID_SETTING,
        cbr_format(&arena, "give %s", expected), "%s: \"%s\" is not valid", pin.origin, pin.value);
    cbr_arena_free(&arena);
    return status;
}

static cubridge_status refuse(const reader *in, cbr_pin pin, const char *expected)
{
    return cbr_refuse_pin(pin, expected, in->report);
}

static cubridge_status set_major(const reader *in, cbr_pin pin)
{
    int major = 0;
    if (!pin.value)
        return CUBRIDGE_OK;
    if (!cbr_parse_count(pin.value, INT_MAX, &major) || !cbr_major_numbered(major))
        return refuse(in, pin, "a CUDA major alone: " CBR_MAJORS_IN_WORDS);
    if (!in->settings->cuda_major) {
        in->settings->cuda_major = major;
        in->settings->cuda_major_origin = pin.origin;
    }
    return CUBRIDGE_OK;
}

/* Takes "90", "sm_90" and "9.0", which are how nvcc, CMake and PyTorch spell it. */
static cubridge_status set_gpus(const reader *in, cbr_pin pin)
{
    cbr_list names = cbr_split(in->arena, pin.value, ",; ");
    CBR_FOR_EACH (const char, name, names) {
        const char *end = NULL;
        cbr_version sm = cbr_version_parse(name + (cbr_starts_with(name, "sm_") ? 3 : 0), &end);
        int number = sm.count == 2 ? 10 * sm.part[0] + sm.part[1] : sm.part[0];
        end += *end == 'a' || *end == 'f';
        if (*end || sm.count > 2 || sm.part[1] > 9 || number < 20 || number > 999)
            return refuse(in, pin, "GPU architectures such as 70,90");
        cbr_gpu_range_add(&in->settings->gpus, number);
    }
    return CUBRIDGE_OK;
}

static cubridge_status set_threads(const reader *in, cbr_pin pin)
{
    int *threads = &in->settings->threads;
    if (pin.value && (!cbr_parse_count(pin.value, MAX_THREADS, threads) || *threads == 0))
        return refuse(in, pin, cbr_format(in->arena, "1 to %d threads", MAX_THREADS));
    /* OpenMP's variable belongs to other programs too, so a bad value is theirs to refuse. */
    cbr_list levels = cbr_split(in->arena, cbr_getenv("OMP_NUM_THREADS"), ", ");
    if (!pin.value && levels.count)
        (void)cbr_parse_count(levels.items[0], MAX_THREADS, threads);
    return CUBRIDGE_OK;
}

static cubridge_status set_allocator(const reader *in, const cubridge_allocator *given)
{
    cubridge_allocator *kept = &in->settings->allocator;
    if (!given)
        return CUBRIDGE_OK;
    if (!CBR_READ_ALL_SIZED(kept, given) || !kept->allocate || !kept->release)
        return cbr_fail(in->report, CUBRIDGE_INVALID_ARGUMENT, "set its size, allocate and release",
                        "options.allocator is incomplete");
    return CUBRIDGE_OK;
}

static cubridge_status read_options(const reader *in, const cubridge_options *options)
{
    cbr_settings *out = in->settings;
    out->cuda_path = pin_from(in, options->cuda_path, "options.cuda_path", "CUBRIDGE_CUDA_PATH");
    out->driver = pin_from(in, options->driver, "options.driver", "CUBRIDGE_DRIVER");
    out->selection = pin_from(in, options->selection, "options.selection", "CUBRIDGE_SELECTION");
    out->device = pin_from(in, options->device, "options.device", "CUBRIDGE_DEVICE");
    out->provider = pin_from(in, options->provider, "options.provider", "CUBRIDGE_PROVIDER");
    out->provider_path =
        pin_from(in, options->provider_path, "options.provider_path", "CUBRIDGE_PROVIDER_PATH");
    /* Two ways to pin libraries: the application's outranks the user's. */
    if (options->cuda_path && *options->cuda_path && !options->selection)
        out->selection.value = NULL;

    cubridge_status status = set_major(
        in, number_pin_from(in, options->cuda_major, "options.cuda_major", "CUBRIDGE_CUDA"));
    out->major_is_users = out->cuda_major != 0;
    if (status == CUBRIDGE_OK)
        status = set_gpus(
            in, pin_from(in, options->architectures, "options.architectures", "CUBRIDGE_ARCH"));
    if (status == CUBRIDGE_OK)
        status = set_threads(
            in, number_pin_from(in, options->threads, "options.threads", "CUBRIDGE_THREADS"));
    return status == CUBRIDGE_OK ? set_allocator(in, options->allocator) : status;
}

typedef struct site_pins {
    cbr_list folders;
    cbr_pin major, selection;
} site_pins;

static cubridge_status read_site_line(const reader *in, const cbr_keyed_line *line, site_pins *pins)
{
    cbr_settings *out = in->settings;
    cbr_pin pin = {line->value, cbr_format(in->arena, "%s, line %d", out->site_file, line->number)};
    if (cbr_equal(line->key, "cuda")) {
        pins->major = pin;
        return CUBRIDGE_OK;
    }
    if (cbr_equal(line->key, "pin"))
        cbr_list_add(in->arena, &pins->folders, line->value);
    else if (cbr_equal(line->key, "search"))
        cbr_list_add(in->arena, &out->site_folders, line->value);
    else if (cbr_equal(line->key, "exclude"))
        cbr_list_add(in->arena, &out->excluded_folders, line->value);
    else if (cbr_equal(line->key, "selection"))
        pins->selection = pin;
    else
        return refuse(in, (cbr_pin){line->key, pin.origin},
                      "one of pin, search, exclude, selection or cuda, then a space and its value");
    return line->value[0] == '/' ? CUBRIDGE_OK : refuse(in, pin, "an absolute path, unquoted");
}

static cubridge_status read_site_file(const reader *in, const cbr_machine *machine)
{
    cbr_settings *out = in->settings;
    const char *named = cbr_getenv("CUBRIDGE_SITE_FILE");
    out->site_file = named ? cbr_copy(in->arena, named)
                           : cbr_system_path(in->arena, machine, "/etc/cubridge.conf");
    cbr_list lines = {0};
    int error = cbr_keyed_file_read(in->arena, out->site_file, &lines);
    if (error && (named || (error != ENOENT && error != ENOTDIR)))
        return cbr_fail(in->report, CUBRIDGE_INVALID_SETTING,
                        "make it a readable UTF-8 text file, or change CUBRIDGE_SITE_FILE",
                        "the site file %s cannot be read: %s", out->site_file,
                        cbr_error_text(in->arena, error));

    site_pins pins = {0};
    CBR_FOR_EACH (const cbr_keyed_line, line, lines) {
        cubridge_status status = read_site_line(in, line, &pins);
        if (status != CUBRIDGE_OK)
            return status;
    }
    /* The site's pins go together: a user who pins libraries replaces them all. */
    if (out->cuda_path.value || out->selection.value)
        return CUBRIDGE_OK;
    out->selection = pins.selection;
    if (pins.folders.count)
        out->cuda_path = (cbr_pin){cbr_join(in->arena, &pins.folders, ":"), out->site_file};
    return set_major(in, pins.major);
}

cubridge_status cbr_settings_read(cbr_arena *arena, const cbr_machine *machine,
                                  const cubridge_options *options, cbr_settings *settings,
                                  cubridge_report *report)
{
    const reader in = {arena, settings, report};
    const char *log = cbr_log_target();
    cubridge_options known = {0};
    *settings = (cbr_settings){.log = log ? cbr_copy(arena, log) : NULL};
    if (options && !CBR_READ_ALL_SIZED(&known, options))
        return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT,
                        "set options.size = sizeof options, and use a libcubridge that is as new "
                        "as its headers",
                        "options.size is %zu, which this release cannot read", options->size);
    cubridge_status status = read_options(&in, &known);
    return status == CUBRIDGE_OK ? read_site_file(&in, machine) : status;
}
