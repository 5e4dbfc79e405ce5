#include "loader/search/settings.h"

#include "loader/base/files.h"
#include "loader/base/mounts.h"
#include "loader/base/sized.h"
#include "loader/base/text.h"
#include "loader/catalog/catalog.h"
#include "loader/report/log.h"
#include "loader/report/report.h"
#include "loader/search/site_file.h"
#include "loader/search/variables.h"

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
int cbr_parse_architecture(const char *name)
{
    const char *end = NULL;
    cbr_version sm = cbr_version_parse(name + (cbr_starts_with(name, "sm_") ? 3 : 0), &end);
    int number = sm.count == 2 ? 10 * sm.part[0] + sm.part[1] : sm.part[0];
    end += *end == 'a' || *end == 'f';
    return *end || sm.count > 2 || sm.part[1] > 9 || number < 20 || number > 999 ? 0 : number;
}

static cubridge_status set_gpus(const reader *in, cbr_pin pin)
{
    cbr_list names = cbr_split(in->arena, pin.value, CBR_ARCHITECTURE_SEPARATORS);
    CBR_FOR_EACH (const char, name, names) {
        if (!cbr_parse_architecture(name))
            return refuse(in, pin, "GPU architectures such as 70,90");
        cbr_gpu_range_add(&in->settings->gpus, cbr_parse_architecture(name));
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

static void warn_if_overruled(const reader *in, cbr_pin loser, cbr_pin winner)
{
    if (loser.value && winner.value)
        cbr_warn_of_idle_pin(loser, cbr_format(in->arena, "it gives way to %s", winner.origin),
                             "remove one of the two", in->report);
}

/* Of several lines for a key that has one value, the last counts. */
static cbr_pin last_value(const reader *in, const cbr_list *lines)
{
    cbr_pin last = {0};
    CBR_FOR_EACH (const cbr_pin, line, *lines) {
        warn_if_overruled(in, last, *line);
        last = *line;
    }
    cbr_list items = cbr_split_typed(in->arena, last.value, CBR_ABSOLUTE_PATHS);
    return items.count == 1 ? (cbr_pin){items.items[0], last.origin} : last;
}

static void read_folders(const reader *in, const cbr_list *lines, cbr_pin stronger,
                         cbr_list *folders)
{
    CBR_FOR_EACH (const cbr_pin, line, *lines) {
        warn_if_overruled(in, *line, stronger);
        if (!stronger.value)
            cbr_read_typed_paths(in->arena, *line, CBR_ABSOLUTE_PATHS, folders, in->report);
    }
}

static cubridge_status take_site_pins(const reader *in, const cbr_site_file *site)
{
    cbr_settings *out = in->settings;
    const cbr_list *pins = &site->lines[CBR_SITE_PIN];
    out->selection = last_value(in, &site->lines[CBR_SITE_SELECTION]);
    read_folders(in, pins, out->selection, &out->pinned_folders);
    cbr_pin strict =
        out->selection.value || !pins->count ? out->selection : *(const cbr_pin *)pins->items[0];
    read_folders(in, &site->lines[CBR_SITE_SEARCH], strict, &out->site_folders);

    cbr_list texts = {0};
    CBR_FOR_EACH (const cbr_typed_path, folder, out->pinned_folders)
        cbr_list_add(in->arena, &texts, folder->item.value);
    if (texts.count)
        out->cuda_path = (cbr_pin){cbr_join(in->arena, &texts, ":"), out->site_file};
    return set_major(in, last_value(in, &site->lines[CBR_SITE_CUDA]));
}

/* To pin one toolkit in an excluded tree makes sense, but the reverse does not work. */
static void warn_if_pinned(const reader *in, cbr_pin line, const char *excluded)
{
    CBR_FOR_EACH (const cbr_typed_path, pinned, in->settings->pinned_folders)
        CBR_FOR_EACH (const char, folder, pinned->paths)
            if (cbr_path_within(excluded, folder))
                cbr_warn_of_idle_pin(
                    (cbr_pin){excluded, line.origin},
                    cbr_format(in->arena,
                               "it gives way to %s, except for users who replace that pin",
                               pinned->item.origin),
                    "pin a folder that leaves it out", in->report);
}

static void take_exclusions(const reader *in, const cbr_machine *machine, const cbr_list *lines)
{
    if (lines->count == 0)
        return;
    cbr_exclusions *out = &in->settings->exclusions;
    cbr_list remote =
        cbr_remote_mounts(in->arena, cbr_system_path(in->arena, machine, "/proc/self/mounts"));
    CBR_FOR_EACH (const cbr_pin, line, *lines) {
        size_t added = out->folders.count;
        cbr_exclusions_add(in->arena, out, *line, &remote, in->report);
        for (; added < out->folders.count; added++)
            warn_if_pinned(in, *line, out->folders.items[added]);
    }
}

static cubridge_status read_places(const reader *in, const cbr_machine *machine)
{
    cbr_settings *out = in->settings;
    cbr_site_file site;
    cubridge_status status = cbr_site_file_read(in->arena, machine, &site, in->report);
    out->site_file = site.path;
    if (status != CUBRIDGE_OK)
        return status;
    /* The site's pins go together: a user who pins libraries replaces them all. */
    if (!out->cuda_path.value && !out->selection.value)
        status = take_site_pins(in, &site);
    take_exclusions(in, machine, &site.lines[CBR_SITE_EXCLUDE]);
    if (out->selection.value)
        warn_if_overruled(in, out->cuda_path, out->selection);
    else if (out->pinned_folders.count == 0)
        cbr_read_typed_paths(in->arena, out->cuda_path, CBR_ANY_PATHS, &out->pinned_folders,
                             in->report);
    return status;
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
    cbr_warn_of_variables(arena, machine, report);
    return status == CUBRIDGE_OK ? read_places(&in, machine) : status;
}
