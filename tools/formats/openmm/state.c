/* Reads a State. Its forces, its energies and its integrator's parameters are not needed. */
#include "tools/formats/openmm/reader.h"

static void read_vector(xml_file *file, const xml_element *element, double vector[3])
{
    vector[0] = xml_number(file, element, "x");
    vector[1] = xml_number(file, element, "y");
    vector[2] = xml_number(file, element, "z");
}

void read_box(xml_file *file, double box[3][3])
{
    const xml_element *vectors = xml_child(file, file->root, "PeriodicBoxVectors");
    read_vector(file, xml_child(file, vectors, "A"), box[0]);
    read_vector(file, xml_child(file, vectors, "B"), box[1]);
    read_vector(file, xml_child(file, vectors, "C"), box[2]);
}

static double *read_vectors(xml_file *file, const xml_element *list)
{
    double *vectors = xml_result(file, (size_t)list->child_count, sizeof(double[3]));
    size_t at = 0;
    XML_FOR_EACH (item, file, list)
        read_vector(file, item, vectors + 3 * at++);
    return vectors;
}

static void read_parameters(xml_file *file, cbr_list *parameters)
{
    const xml_element *holder = xml_optional(file, file->root, "Parameters");
    for (const char *key = NULL; (key = xml_next_key(holder, key));)
        openmm_add_parameter(file->results, parameters, key, xml_number(file, holder, key));
}

void read_state(xml_file *file, openmm_state *state)
{
    const xml_element *root = file->root;
    state->time = xml_number(file, root, "time");
    if (xml_find(root, "stepCount")) /* OpenMM 7.6 and earlier do not write it */
        state->step = xml_integer(file, root, "stepCount", INT64_MAX / 2);
    read_box(file, state->box);
    read_parameters(file, &state->parameters);

    if (!xml_optional(file, root, "Positions")->line)
        xml_fail(file, root->line, "the State has no positions; ask getState() for them");
    const xml_element *positions = xml_list(file, root, "Positions", "Position");
    state->atom_count = positions->child_count;
    state->positions = read_vectors(file, positions);

    if (!xml_optional(file, root, "Velocities")->line)
        return;
    const xml_element *velocities = xml_list(file, root, "Velocities", "Velocity");
    if (velocities->child_count != state->atom_count)
        xml_fail(file, velocities->line, "there are %d velocities for %d positions",
                 velocities->child_count, state->atom_count);
    state->velocities = read_vectors(file, velocities);
}
