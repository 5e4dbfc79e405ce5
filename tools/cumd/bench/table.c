#include "tools/cumd/bench/table.h"

#include "tools/workloads/water.h"

#include <stdio.h>

/* The speed-up over the peer that is aimed for, or 0 where no target is set. */
static double target_for(const table *self, const dp_system *system, const bench_mode *mode)
{
    enum { BOUND_BY_MEMORY_FROM = 12288 };
    if (self->memory == CUBRIDGE_HOST)
        return 1;
    if (system->nloc >= BOUND_BY_MEMORY_FROM)
        return system->precision == CUBRIDGE_F32 ? mode->f32_target : mode->f64_target;
    return system->nloc <= WATER_CELL_ATOMS ? 4 : 0;
}

void table_begin(table *self, const provider *opened, const stopwatch *watch, const char *subject)
{
    *self = (table){watch->on->memory, trial_copy_bandwidth(watch)};
    if (watch->on->failed)
        return;
    printf("Provider %s. Copy bandwidth %.0f GB/s%s.\n", opened->description, self->bandwidth / 1e9,
           self->memory == CUBRIDGE_HOST ? " on one thread" : "");
    printf("Force and virial of %s, in microseconds: the median of %d calls.\n\n", subject,
           watch->repeats);
    puts("| type |   atoms | mode     |  cubridge |     floor | / floor |      peer | speed-up "
         "| target      | vs peer | repeats |");
    puts("| ---- | ------: | -------- | --------: | --------: | ------: | --------: | -------: "
         "| ----------- | ------: | ------- |");
}

static void print_comparison(table *self, double target, const outcome *measured)
{
    if (measured->peer_seconds <= 0) {
        printf(" %9s | %8s | %-11s | %7s |", "-", "-", "-", "-");
        return;
    }
    double speed_up = measured->peer_seconds / measured->seconds;
    printf(" %9.1f | %7.2fx |", 1e6 * measured->peer_seconds, speed_up);
    if (target > 0) {
        printf(" %3.1fx %-6s |", target, speed_up >= target ? "met" : "MISSED");
        self->targets++;
        self->targets_met += speed_up >= target;
    } else {
        printf(" %-11s |", "-");
    }
    printf(" %7.1e |", measured->difference);
}

void table_add(table *self, const dp_system *system, const bench_mode *mode,
               const outcome *measured)
{
    double floor_seconds = measured->bytes / self->bandwidth;
    printf("| %-4s | %7d | %-8s | %9.1f | %9.1f | %7.2f |", dp_precision_name(system->precision),
           system->nloc, mode->name, 1e6 * measured->seconds, 1e6 * floor_seconds,
           measured->seconds / floor_seconds);
    print_comparison(self, target_for(self, system, mode), measured);
    printf(" %-7s |\n", measured->repeatable ? "yes" : "NO");
    fflush(stdout);

    double tolerance = system->precision == CUBRIDGE_F32 ? 1e-5 : 1e-13;
    self->wrong_rows += !measured->repeatable || measured->difference > tolerance;
}

bool table_end(const table *self)
{
    if (self->targets)
        printf("\n%d of %d targets met.\n", self->targets_met, self->targets);
    fflush(stdout);
    return !self->wrong_rows ||
           cli_fail("in %d of the rows, the results differ from the peer's or between runs",
                    self->wrong_rows);
}
