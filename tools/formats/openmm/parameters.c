/* Global parameters: the System declares them, and its State may give them other values. */
#include "tools/formats/openmm/reader.h"

#include "loader/base/text.h"

#include <ctype.h>
#include <string.h>

enum { MAX_PARAMETERS = 1024 };

/* A State holds a parameter as an attribute, so any other name would make one unreadable. */
static bool is_attribute_name(const char *name)
{
    if (!isalpha((unsigned char)*name) && *name != '_')
        return false;
    while (isalnum((unsigned char)*name) || *name == '_' || *name == '-' || *name == '.')
        name++;
    return !*name;
}

double declare_parameter(reader *self, const xml_element *where, const char *name, double value)
{
    xml_file *file = self->file;
    const openmm_parameter *earlier = openmm_find_parameter(&self->system->defaults, name);
    const openmm_parameter *stated = openmm_find_parameter(self->overrides, name);
    if (!stated)
        stated = openmm_find_parameter(self->stated, name);
    if (!is_attribute_name(name))
        xml_fail(file, where->line, "a parameter cannot be named \"%.40s\"", name);
    if (earlier && !stated && earlier->value != value)
        xml_fail(file, where->line, "the parameter %.40s has two defaults, %g and %g", name,
                 earlier->value, value);
    if (!earlier && self->system->defaults.count == MAX_PARAMETERS)
        xml_fail(file, where->line, "there are more than %d global parameters", MAX_PARAMETERS);

    double in_force = stated ? stated->value : value;
    if (!earlier) {
        openmm_add_parameter(file->results, &self->system->defaults, name, value);
        openmm_add_parameter(file->results, &self->system->parameters, name, in_force);
    }
    return in_force;
}

void read_global_parameters(reader *self, const xml_element *force)
{
    xml_file *file = self->file;
    cbr_list *own = &self->force->parameters;
    XML_FOR_EACH (item, file, xml_optional(file, force, "GlobalParameters")) {
        const char *name = xml_text(file, item, "name");
        double value = declare_parameter(self, item, name, xml_number(file, item, "default"));
        if (!openmm_find_parameter(own, name))
            openmm_add_parameter(file->results, own, name, value);
        const openmm_control *control = openmm_find_control(name);
        if (control)
            cbr_list_add(file->results, &self->system->energy_controls, control->name);
    }
}

int32_t parameter_index(const reader *self, const char *name)
{
    int32_t index = 0;
    CBR_FOR_EACH (const openmm_parameter, each, self->system->parameters) {
        if (cbr_equal(each->name, name))
            break;
        index++;
    }
    return index;
}

/* Nothing changes a parameter during a run, so it is fixed at the value in force. But the
 * dispersion correction needs the default of one that has offsets. */
static void hand_over(cbr_arena *arena, openmm_system *system)
{
    cubridge_md_system *md = &system->md;
    size_t count = md->custom_count || md->offset_count ? system->parameters.count : 0;
    cubridge_md_parameter *parameters = cbr_alloc(arena, count + 1, sizeof *parameters);
    double *values = cbr_alloc(arena, count + 1, sizeof *values);
    if (!parameters || !values || arena->failed)
        return;
    for (size_t i = 0; i < count; i++) {
        const openmm_parameter *in_force = system->parameters.items[i];
        values[i] = in_force->value;
        parameters[i] =
            (cubridge_md_parameter){.name = in_force->name, .value = values[i], .fixed = true};
    }
    for (const cubridge_md_offset *offset = md->offsets;
         md->offset_count && offset < md->offsets + md->offset_count; offset++) {
        const openmm_parameter *standard = system->defaults.items[offset->parameter];
        parameters[offset->parameter].value = standard->value;
        parameters[offset->parameter].fixed = standard->value == values[offset->parameter];
    }
    md->parameter_count = (int32_t)count;
    md->parameters = parameters;
    system->values = values;
}

void hand_over_parameters(reader *self)
{
    if (xml_ok(self->file))
        hand_over(self->file->results, self->system);
}

static double value_in_force(const openmm_parameter *standard, const cbr_list *overrides,
                             const cbr_list *stated)
{
    const openmm_parameter *given = openmm_find_parameter(overrides, standard->name);
    if (!given)
        given = openmm_find_parameter(stated, standard->name);
    return given ? given->value : standard->value;
}

bool openmm_vary(const openmm_inputs *read, const cbr_list *overrides, openmm_inputs *varied)
{
    *varied = *read;
    cbr_arena *arena = &varied->arena;
    openmm_system *system = &varied->system;
    *arena = (cbr_arena){0};
    system->parameters = (cbr_list){0};
    CBR_FOR_EACH (const openmm_parameter, standard, system->defaults)
        openmm_add_parameter(arena, &system->parameters, standard->name,
                             value_in_force(standard, overrides, &read->state.parameters));
    size_t numbers = 3 * (size_t)read->state.atom_count;
    varied->state.positions = cbr_alloc(arena, numbers, sizeof(double));
    if (!varied->state.positions || arena->failed)
        return false;
    memcpy(varied->state.positions, read->state.positions, numbers * sizeof(double));
    CBR_FOR_EACH (const openmm_control, control, system->controls)
        memcpy((char *)&system->dynamics + control->offset,
               &openmm_find_parameter(&system->parameters, control->name)->value, sizeof(double));
    hand_over(arena, system);
    return !arena->failed;
}
