/* From a graph to a program, and running one on the host. */
#ifndef PROVIDERS_MD_COMMON_EXPRESSION_EMIT_H
#define PROVIDERS_MD_COMMON_EXPRESSION_EMIT_H

#include "providers/md/common/expression/graph.h"

/* Room to work in, which also holds the program's arrays until they are copied. */
typedef struct md_emitter {
    bool live[MAX_NODES];
    md_node_id last_uses[MAX_NODES];
    uint32_t registers[MAX_NODES], free_registers[MAX_NODES];
    int32_t free_count;
    md_instruction code[2 * MAX_NODES];
    md_node_id in_prologue[MAX_NODES];
    md_node prologue[MAX_NODES];
    int32_t outputs[MAX_NODES];
} md_emitter;

/* There are at most MAX_NODES results. Each is three nodes, of which a number uses the first. The
 * program has no room for its values yet, and means nothing if it has too many registers. */
md_program cbr_md_emit(md_emitter *self, const md_graph *graph, const md_point *results, int count);

void cbr_md_run_prologue(const md_program *program, const double *globals);

/* run_program(), compiled once. */
void cbr_md_run_program(const md_program *program, const md_program_inputs *inputs,
                        md_register *registers);

#endif
