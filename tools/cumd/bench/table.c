#include "tools/cumd/bench/table.h"

#include <stdio.h>

void table_begin(table *self, const provider *opened, const stopwatch *watch, const char *source)
{
    *self = (table){.bandwidth = trial_copy_bandwidth(watch)};
    if (watch->on->failed)
        return;
    printf("Provider %s. Copy bandwidth %.0f GB/s%s.\n", opened->description, self->bandwidth / 1e9,
           watch->on->memory == CUBRIDGE_HOST ? " on one thread" : "");
    printf("Force and virial of %s, in microseconds: the median of %d calls.\n\n", source,
           watch->repeats);
    puts("| type |   atoms | mode     |  cubridge |     floor | / floor |      peer | speed-up "
         "| vs peer | repeats |");
    puts("| ---- | ------: | -------- | --------: | --------: | ------: | --------: | -------: "
         "| ------: | ------- |");
}

static void print_comparison(const outcome *measured)
{
    if (measured->peer_seconds > 0)
        printf(" %9.1f | %7.2fx | %7.1e |", 1e6 * measured->peer_seconds,
               measured->peer_seconds / measured->seconds, measured->difference);
    else
        printf(" %9s | %8s | %7s |", "-", "-", "-");
}

void table_add(table *self, const dp_system *system, const bench_mode *mode,
               const outcome *measured)
{
    double floor_seconds = measured->bytes / self->bandwidth;
    printf("| %-4s | %7d | %-8s | %9.1f | %9.1f | %7.2f |", dp_precision_name(system->precision),
           system->nloc, mode->name, 1e6 * measured->seconds, 1e6 * floor_seconds,
           measured->seconds / floor_seconds);
    print_comparison(measured);
    printf(" %-7s |\n", measured->repeatable ? "yes" : "NO");
    fflush(stdout);

    double tolerance = system->precision == CUBRIDGE_F32 ? 1e-5 : 1e-13;
    self->wrong_rows += !measured->repeatable || measured->difference > tolerance;
}

bool table_end(const table *self)
{
    fflush(stdout);
    return !self->wrong_rows ||
           cli_fail("in %d of the rows, the results differ from the peer's or between runs",
                    self->wrong_rows);
}
