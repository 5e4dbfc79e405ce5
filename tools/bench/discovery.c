/* How long cubridge_find() takes with warm caches, and proof that it maps no library. */
#include "loader/base/text.h"
#include "tools/cli/cli.h"
#include "tools/cli/timing.h"

#include <cubridge/cubridge.h>

#include <link.h>
#include <stdio.h>
#include <stdlib.h>

/* ld.so counts every library that it has ever mapped, so one that is closed again shows too. */
static int read_load_count(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = info->dlpi_adds;
    return 1;
}

static unsigned long long libraries_ever_loaded(void)
{
    unsigned long long count = 0;
    dl_iterate_phdr(read_load_count, &count);
    return count;
}

static bool time_look_ups(const cubridge_request *requests, size_t count, double *times,
                          int repeats, cubridge_report *report)
{
    for (int i = 0; i < repeats; i++) {
        cubridge_report_clear(report);
        double start = seconds_now();
        cubridge_status status = cubridge_find(NULL, requests, count, report);
        times[i] = 1e3 * (seconds_now() - start);
        if (status != CUBRIDGE_OK) {
            fputs(cubridge_report_text(report, CUBRIDGE_ERROR), stderr);
            return false;
        }
    }
    return true;
}

static void print_times(const cubridge_report *report, double *times, int repeats)
{
    size_t candidates = 0, selected = 0;
    for (const cubridge_candidate *each; (each = cubridge_report_candidate(report, candidates));) {
        candidates++;
        selected += each->selected;
    }
    printf("selected %zu of %zu candidates; the first call took %.2f ms\n", selected, candidates,
           times[0]);
    printf("median of %d calls: %.2f ms\n", repeats, median_of(times, (size_t)repeats));
}

static bool measure(cbr_arena *arena, const cbr_list *names, int repeats, cubridge_report *report)
{
    cubridge_request *requests = cbr_alloc(arena, names->count, sizeof *requests);
    double *times = cbr_alloc(arena, (size_t)repeats, sizeof *times);
    if (!requests || !times || !report)
        return cli_fail("out of memory");
    for (size_t i = 0; i < names->count; i++)
        requests[i] = (cubridge_request){sizeof *requests, names->items[i]};

    unsigned long long before = libraries_ever_loaded();
    if (!time_look_ups(requests, names->count, times, repeats, report))
        return false;
    print_times(report, times, repeats);
    unsigned long long loaded = libraries_ever_loaded() - before;
    printf("libraries mapped by the look-ups: %llu\n", loaded);
    return !loaded || cli_fail("a look-up must load nothing; LD_DEBUG=files shows what it was");
}

static int run(cli_call *call)
{
    int repeats = 101;
    if (!cli_number(call, "repeats", 1, 1000000, &repeats))
        return CLI_BAD_USAGE;
    cbr_list names = call->operands.count
                         ? call->operands
                         : cbr_split(&call->arena, "cudart cublas cublasLt cufft", " ");
    cubridge_report *report = cubridge_report_create();
    bool done = measure(&call->arena, &names, repeats, report);
    cubridge_report_destroy(report);
    return done ? CLI_OK : CLI_FAILED;
}

int main(int argc, char **argv)
{
    static const cli_option options[] = {{"repeats", "N", "look-ups to time"}, {0}};
    static const cli_command find = {
        .name = "find",
        .operands = "[LIBRARY]...",
        .max_operands = SIZE_MAX,
        .help = "time their selection; by default cudart, cublas, cublasLt and cufft",
        .options = options,
        .run = run,
    };
    static const cli_command *const commands[] = {&find, NULL};
    static const cli_program program = {
        .name = "bench_discovery",
        .help = "Times library discovery.",
        .commands = commands,
        .default_command = &find,
    };
    return cli_main(&program, argc, argv);
}
