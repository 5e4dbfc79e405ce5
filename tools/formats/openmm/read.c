/* Reads a System with its State, and checks that they belong together. */
#include "tools/formats/openmm/reader.h"

#include "loader/base/text.h"

#include <math.h>

/* The root's name is the writer's choice, so its type says what the file is. */
static bool open_as(xml_file *file, const char *wanted, char hash[OPENMM_HASH_SIZE])
{
    if (!xml_parse(file, hash))
        return false;
    const xml_element *root = file->root;
    const char *type = xml_find(root, "type");
    if (!type)
        type = root->name;
    if (cbr_equal(type, wanted) && xml_count(file, root, "version") != 1)
        xml_fail(file, root->line, "only version 1 of a %s is supported", wanted);
    else if (cbr_equal(type, "ForceField"))
        xml_fail(file, root->line,
                 "it is a force field, not a %s; call createSystem(), and serialize the result",
                 wanted);
    else if (!cbr_equal(type, wanted))
        xml_fail(file, root->line,
                 "it holds %.40s, not an OpenMM %s; give the System, then the State", type, wanted);
    return xml_ok(file);
}

/* OpenMM allows the same slack, since a reduced box is rounded when it is written. */
static bool is_reduced(const double box[3][3])
{
    const double slack = 1 + 1e-6;
    return box[0][1] == 0 && box[0][2] == 0 && box[1][2] == 0 && box[0][0] > 0 && box[1][1] > 0 &&
           box[2][2] > 0 && slack * box[0][0] >= 2 * fabs(box[1][0]) &&
           slack * box[0][0] >= 2 * fabs(box[2][0]) && slack * box[1][1] >= 2 * fabs(box[2][1]);
}

static double longest_periodic_cutoff(const cubridge_md_system *md)
{
    double cutoff =
        md->nonbonded && method_is_periodic(md->nonbonded->method) ? md->nonbonded->cutoff : 0;
    for (int32_t i = 0; i < md->custom_count; i++)
        cutoff = fmax(cutoff, md->customs[i]->periodic ? md->customs[i]->cutoff : 0);
    return cutoff;
}

static void check_box(xml_file *state_file, const openmm_inputs *inputs)
{
    double cutoff = longest_periodic_cutoff(&inputs->system.md);
    uint32_t line = xml_child(state_file, state_file->root, "PeriodicBoxVectors")->line;
    if (!is_reduced(inputs->state.box))
        xml_fail(state_file, line, "the box vectors are not in OpenMM's reduced form");
    for (int axis = 0; axis < 3; axis++)
        if (inputs->state.box[axis][axis] < 2 * cutoff)
            xml_fail(state_file, line,
                     "the box is %g nm along %c, less than twice the cutoff of %g nm",
                     inputs->state.box[axis][axis], "xyz"[axis], cutoff);
}

static void read_both(xml_file *system_file, xml_file *state_file, const cbr_list *overrides,
                      openmm_inputs *inputs)
{
    if (!open_as(system_file, "System", inputs->system_hash) ||
        !open_as(state_file, "State", inputs->state_hash))
        return;
    read_state(state_file, &inputs->state);
    if (!xml_ok(state_file))
        return;
    read_system(system_file, &inputs->state, overrides, &inputs->system);
    if (!xml_ok(system_file))
        return;
    if (inputs->state.atom_count != inputs->system.md.atom_count)
        xml_fail(state_file, 0, "it has %d positions, but %s has %d particles",
                 inputs->state.atom_count, system_file->path, inputs->system.md.atom_count);
    if (inputs->system.periodic)
        check_box(state_file, inputs);
}

const char *openmm_read(const char *system_path, const char *state_path, const cbr_list *overrides,
                        openmm_inputs *inputs)
{
    *inputs = (openmm_inputs){0};
    xml_file system_file = {.path = system_path, .results = &inputs->arena};
    xml_file state_file = {.path = state_path, .results = &inputs->arena};
    read_both(&system_file, &state_file, overrides, inputs);

    const char *fault = system_file.fault ? system_file.fault : state_file.fault;
    if (inputs->arena.failed || system_file.tree.failed || state_file.tree.failed)
        fault = cbr_format(&inputs->arena, "%s: not enough memory to read it", system_path);
    cbr_arena_free(&system_file.tree);
    cbr_arena_free(&state_file.tree);
    return fault && !*fault ? "out of memory" : fault;
}
