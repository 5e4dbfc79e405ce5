/* cuprobe selftest: run each usable provider's kernels, and compare their bits. */
#include "loader/base/text.h"
#include "loader/internal.h"
#include "probes/base/map.h"
#include "tools/cuprobe/json.h"
#include "tools/cuprobe/session.h"
#include "tools/cuprobe/terminal.h"
#include "tools/workloads/water.h"

#include <inttypes.h>
#include <math.h>

/* The relative distance of the forces from their definition, summed plainly in double. */
static double force_error(cbr_arena *arena, const dp_system *box, const void *force)
{
    size_t width = box->variant;
    double *expected = cbr_alloc(arena, 3 * (size_t)box->nall, sizeof *expected);
    for (size_t slot = 0; expected && slot < dp_slot_count(box); slot++) {
        for (size_t term = slot * width; term < (slot + 1) * width && box->nlist[slot] >= 0;
             term++) {
            for (size_t axis = 0; axis < 3; axis++) {
                double part = dp_get(box->precision, box->net_deriv, term) *
                              dp_get(box->precision, box->in_deriv, 3 * term + axis);
                expected[3 * (slot / (size_t)box->nnei) + axis] -= part;
                expected[3 * (size_t)box->nlist[slot] + axis] += part;
            }
        }
    }
    double error = 0;
    double norm = 0;
    for (size_t i = 0; expected && i < 3 * (size_t)box->nall; i++) {
        error += pow(dp_get(box->precision, force, i) - expected[i], 2);
        norm += pow(expected[i], 2);
    }
    return sqrt(error / norm);
}

/* Runs in a child that ends soon after, which frees everything. */
static cubridge_status assemble_water(const probe *child, cubridge_context *context,
                                      cubridge_precision precision, uint64_t *checksum)
{
    dp_system box;
    dp_results results;
    if (!water_box(WATER_DEFAULT_SEED, precision, 2, TILE_IN_ORDER, &box) ||
        !dp_results_allocate(&results, &box, true))
        return cbr_fail_memory(child->report);
    cubridge_assembler assembler;
    cubridge_assembler_config config = dp_config(&box);
    cubridge_assemble_args args = dp_args(&box, &results);
    cubridge_status status = cubridge_assembler_create(context, &config, &assembler, child->report);
    if (status == CUBRIDGE_OK)
        status = cubridge_assemble(&assembler, &args, child->report);
    if (status != CUBRIDGE_OK)
        return status;

    dp_sizes sizes = dp_sizes_of(&box);
    *checksum = cbr_hash_bytes(*checksum, results.force, sizes.force);
    *checksum = cbr_hash_bytes(*checksum, results.virial, sizes.virial);
    *checksum = cbr_hash_bytes(*checksum, results.atom_virial, sizes.atom_virial);
    double error = force_error(child->arena, &box, results.force);
    if (error <= (precision == CUBRIDGE_F32 ? 1e-6 : 1e-13))
        return CUBRIDGE_OK;
    return cbr_fail(child->report, CUBRIDGE_WRONG_RESULT,
                    "test the hardware; if it is sound, report this with cuprobe's output",
                    "provider %s computes %s forces that are off by %.1e",
                    cubridge_context_info(context)->provider, dp_precision_name(precision), error);
}

static cubridge_status run_kernels(const probe *child, const void *options, cbr_list *answers)
{
    cubridge_needs needs = {sizeof needs, CUBRIDGE_ASSEMBLE, CUBRIDGE_ASSEMBLE_VERSION};
    cubridge_context *context = NULL;
    cubridge_status status = cubridge_open(options, &needs, &context, child->report);
    if (status != CUBRIDGE_OK) {
        /* A provider that does not suit this machine has not failed a test. */
        cbr_report_demote(child->report, 0, CUBRIDGE_NOTE, NULL);
        return status;
    }
    uint64_t checksum = CBR_HASH_START;
    status = assemble_water(child, context, CUBRIDGE_F32, &checksum);
    if (status == CUBRIDGE_OK)
        status = assemble_water(child, context, CUBRIDGE_F64, &checksum);
    if (status == CUBRIDGE_OK)
        cbr_list_add(child->arena, answers, cbr_format(child->arena, "%016" PRIx64, checksum));
    return status;
}

/* Returns the provider's checksum, or NULL. */
static const char *test_provider(session *run, const char *name, cbr_list *rows)
{
    cbr_arena *arena = run->arena;
    cubridge_options options = run->options;
    options.provider = name;
    cbr_list answers = {0};
    cubridge_status status = probe_in_child(&run->probe, run_kernels, &options,
                                            cbr_format(arena, "testing provider %s", name),
                                            CUBRIDGE_PROVIDER_INCOMPATIBLE, &answers);
    const char *checksum = answers.count ? answers.items[0] : NULL;
    cbr_list_add(arena, rows,
                 cbr_format(arena,
                            "{\"name\": %s, \"usable\": %s, \"code\": \"%s\", \"checksums\": {%s}}",
                            cbr_json_string(arena, name), status ? "false" : "true",
                            cubridge_status_name(status),
                            checksum ? cbr_format(arena, "\"assemble\": \"%s\"", checksum) : ""));
    if (!run->json)
        print_row(arena, name,
                  checksum ? cbr_format(arena, "assemble %s", checksum)
                           : cbr_format(arena, "no result (%s)", cubridge_status_name(status)));
    return checksum;
}

static int selftest(session *run)
{
    cbr_list names = provider_names(run);
    cbr_list rows = {0};
    cbr_list checksums = {0};
    CBR_FOR_EACH (const char, name, names) {
        const char *checksum = test_provider(run, name, &rows);
        if (checksum && !cbr_list_has(&checksums, checksum))
            cbr_list_add(run->arena, &checksums, checksum);
    }
    if (checksums.count > 1)
        cbr_fail(run->report, CUBRIDGE_WRONG_RESULT,
                 "install all providers from one release; if they are, test the hardware",
                 "the providers' checksums differ, and they must not");
    if (checksums.count == 0 && !cubridge_report_error(run->report))
        cbr_fail(run->report, CUBRIDGE_PROVIDER_MISSING,
                 "set CUBRIDGE_PROVIDER_PATH to the modules' folder", "no provider could run");

    cbr_list members = {0};
    cbr_list_add(run->arena, &members, json_array_member(run->arena, "providers", &rows));
    if (run->json)
        json_print_report(run->arena, run->report, &members);
    else if (cubridge_report_diagnostic(run->report, 0) && putchar('\n'))
        print_diagnostics(run->arena, stdout, run->report, CUBRIDGE_NOTE);
    return exit_status(run);
}

static int run_selftest(cli_call *call)
{
    return with_session(call, selftest);
}

static const cli_option options[] = {DEVICE_OPTION, TIMEOUT_OPTION, JSON_OPTION, {0}};

const cli_command selftest_command = {.name = "selftest",
                                      .operands = NULL,
                                      .min_operands = 0,
                                      .max_operands = 0,
                                      .help =
                                          "run each usable provider's kernels, and print checksums",
                                      .options = options,
                                      .run = run_selftest};
