#include "providers/md/common/expression/emit.h"

#include <string.h>

static bool is_uniform(const md_graph *graph, md_node_id id)
{
    return graph->depends[id] <= ON_GLOBALS;
}

/* A node that no instruction and no result reads has a last use of ZERO. */
static void find_uses(md_emitter *self, const md_graph *graph, const md_point *results, int count)
{
    memset(self->live, 0, (size_t)graph->count * sizeof *self->live);
    memset(self->last_uses, 0, (size_t)graph->count * sizeof *self->last_uses);
    for (int i = 0; i < 3 * count; i++)
        self->live[results[i / 3].along[i % 3]] = true;
    cbr_md_mark_live(graph, ZERO, self->live);
    for (md_node_id id = 0; id < graph->count; id++)
        for (int i = 0; self->live[id] && !is_uniform(graph, id) && i < 3; i++)
            self->last_uses[graph->nodes[id].operands[i]] = id;
    for (int i = 0; i < 3 * count; i++)
        self->last_uses[results[i / 3].along[i % 3]] = graph->count;
}

static void emit_uniform(md_emitter *self, md_node node, md_node_id id, md_program *program)
{
    self->in_prologue[id] = program->prologue_length;
    for (int i = 0; i < 3; i++)
        node.operands[i] = self->in_prologue[node.operands[i]];
    self->prologue[program->prologue_length++] = node;
    if (self->last_uses[id] == ZERO)
        return;
    self->outputs[program->uniform_count++] = self->in_prologue[id];
    self->registers[id] = (uint32_t)program->register_count++;
}

static md_instruction reading_from(const md_emitter *self, const md_node_id *operands)
{
    const uint32_t *of = self->registers;
    return (md_instruction){.operands = {of[operands[0]], of[operands[1]], of[operands[2]]}};
}

/* An instruction reads before it writes, so its result may take an operand's register. */
static void emit_varying(md_emitter *self, const md_graph *graph, md_node_id id,
                         md_program *program)
{
    const md_node *node = &graph->nodes[id];
    for (int i = 0; i < 3; i++) {
        md_node_id operand = node->operands[i];
        if (!is_uniform(graph, operand) && self->last_uses[operand] == id) {
            self->free_registers[self->free_count++] = self->registers[operand];
            self->last_uses[operand] = ZERO;
        }
    }
    self->registers[id] = self->free_count ? self->free_registers[--self->free_count]
                                           : (uint32_t)program->register_count++;
    md_instruction *made = &self->code[program->length++];
    *made = reading_from(self, node->operands);
    made->head = INSTRUCTION_HEAD(node->operation, node->detail, node->index, self->registers[id]);
}

md_program cbr_md_emit(md_emitter *self, const md_graph *graph, const md_point *results, int count)
{
    md_program program = {.code = self->code,
                          .tables = graph->tables,
                          .result_count = count,
                          .prologue = self->prologue,
                          .outputs = self->outputs};
    find_uses(self, graph, results, count);
    self->free_count = 0;
    for (md_node_id id = 0; id < graph->count; id++)
        if (self->live[id] && is_uniform(graph, id))
            emit_uniform(self, graph->nodes[id], id, &program);
    for (md_node_id id = 0; id < graph->count; id++)
        if (self->live[id] && !is_uniform(graph, id))
            emit_varying(self, graph, id, &program);
    for (int i = 0; i < count; i++) {
        self->code[program.length + i] = reading_from(self, results[i].along);
        self->code[program.length + i].head = OP_RESULT;
    }
    return program;
}

void cbr_md_run_prologue(const md_program *program, const double *globals)
{
    double *values = program->prologue_values;
    for (int32_t id = 0; id < program->prologue_length; id++) {
        const md_node *node = &program->prologue[id];
        const double operands[3] = {values[node->operands[0]], values[node->operands[1]],
                                    values[node->operands[2]]};
        values[id] = node->operation == OP_CONSTANT ? node->value
                     : node->operation == OP_GLOBAL
                         ? globals[node->index]
                         : cbr_md_operate(program->tables, *node, operands);
    }
    for (int32_t i = 0; i < program->uniform_count; i++)
        program->uniforms[i] = values[program->outputs[i]];
}

void cbr_md_run_program(const md_program *program, const md_program_inputs *inputs,
                        md_register *registers)
{
    run_program(program, inputs, registers);
}
