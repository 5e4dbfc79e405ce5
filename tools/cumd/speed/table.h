/* The results of cumd speed, as a Markdown table or as JSON, on standard output. */
#ifndef CUMD_RUN_SPEED_TABLE_H
#define CUMD_RUN_SPEED_TABLE_H

#include "tools/cumd/common/provider.h"
#include "tools/cumd/simulation/settings.h"

typedef struct speed_row {
    int32_t atoms;
    int copies[3];
    bool graph;
    int replicas;
    int64_t block_steps, timed_steps, timed_searches;
    double median, fastest, slowest; /* seconds for a step of all the replicas, among the blocks */
    double ns_per_day;               /* of each */
    cubridge_md_facts facts;         /* of the first replica, at the end */
    double potential;                /* likewise */
} speed_row;

typedef struct speed_table {
    cbr_arena *arena;
    bool json;
    bool has_totals; /* the table has columns for the replicas; JSON always has their keys */
    size_t rows;
} speed_table;

void speed_table_begin(speed_table *self, const provider *opened, const run_settings *settings,
                       int blocks);
void speed_table_add(speed_table *self, const speed_row *row);
void speed_table_end(speed_table *self, const cbr_list *provenance);

#endif
