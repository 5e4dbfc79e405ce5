#include "tools/cumd/speed/table.h"

#include "tools/cumd/common/provenance.h"

#include <inttypes.h>

void speed_table_begin(speed_table *self, const provider *opened, const run_settings *settings,
                       int blocks)
{
    if (self->json) {
        printf("{\n  \"schema\": 1,\n  \"threads\": %d,\n  \"rows\": [", opened->info->threads);
        return;
    }
    printf("Provider %s: %s.\n", opened->description, settings_summary(self->arena, settings));
    printf("The median of %d blocks of steps.\n\n", blocks);
    printf("|    atoms | graph |   us/step | spread |   ns/day |  ns/atom | bytes/atom "
           "| steps/search | graph builds |%s\n",
           self->has_totals ? " replicas | us/replica-step | total ns/day |" : "");
    printf("| -------: | ----- | --------: | -----: | -------: | -------: | ---------: "
           "| -----------: | -----------: |%s\n",
           self->has_totals ? " -------: | --------------: | -----------: |" : "");
}

static void print_cells(const speed_table *self, const speed_row *row)
{
    const char *between_searches =
        row->timed_searches ? cbr_format(self->arena, "%.1f",
                                         (double)row->timed_steps / (double)row->timed_searches)
                            : "-";
    printf("| %8d | %-5s | %9.1f | %5.1f%% | %8.2f | %8.3f | %10.0f | %12s | %12" PRId64 " |",
           row->atoms, row->graph ? "yes" : "no", 1e6 * row->median,
           100 * (row->slowest - row->fastest) / row->median, row->ns_per_day,
           1e9 * row->median / row->atoms, (double)row->facts.memory_bytes / row->atoms,
           between_searches, row->facts.graph_builds);
    if (self->has_totals)
        printf(" %8d | %15.1f | %12.2f |", row->replicas, 1e6 * row->median / row->replicas,
               row->ns_per_day * row->replicas);
    putchar('\n');
}

static void print_object(const speed_table *self, const speed_row *row)
{
    const cubridge_md_facts *facts = &row->facts;
    printf("%s\n    {\"atoms\": %d, \"tile\": [%d, %d, %d], \"graph\": %s,\n",
           self->rows ? "," : "", row->atoms, row->copies[0], row->copies[1], row->copies[2],
           row->graph ? "true" : "false");
    printf("     \"us_per_step\": %.6g, \"fastest_us\": %.6g, \"slowest_us\": %.6g, "
           "\"ns_per_day\": %.6g,\n",
           1e6 * row->median, 1e6 * row->fastest, 1e6 * row->slowest, row->ns_per_day);
    printf("     \"replicas\": %d, \"us_per_replica_step\": %.6g, \"total_ns_per_day\": %.6g,\n",
           row->replicas, 1e6 * row->median / row->replicas, row->ns_per_day * row->replicas);
    printf("     \"steps\": %" PRId64 ", \"searches\": %" PRId64 ", \"list_growths\": %" PRId64
           ", \"graph_builds\": %" PRId64 ", \"memory_bytes\": %" PRIu64 ",\n",
           row->timed_steps, row->timed_searches, facts->list_growths, facts->graph_builds,
           facts->memory_bytes);
    printf("     \"pme_grid\": [%d, %d, %d], \"potential_energy\": %.17g}", facts->pme_grid[0],
           facts->pme_grid[1], facts->pme_grid[2], row->potential);
}

void speed_table_add(speed_table *self, const speed_row *row)
{
    (self->json ? print_object : print_cells)(self, row);
    self->rows++;
    fflush(stdout);
}

void speed_table_end(speed_table *self, const cbr_list *provenance)
{
    if (self->json)
        printf("\n  ],\n  \"provenance\": %s\n}\n", provenance_json(self->arena, provenance, "  "));
}
