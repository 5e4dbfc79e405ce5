#include "tools/cumd/simulation/parameters.h"

#include "loader/base/text.h"
#include "tools/cumd/simulation/fields.h"

#include <float.h>
#include <string.h>

static const field value_field = {.key = "value",
                                  .offset = offsetof(openmm_parameter, value),
                                  .type = FIELD_REAL,
                                  .least = -DBL_MAX,
                                  .most = DBL_MAX};

/* --pressure and --temperature each decide every parameter of their kind. */
static const char *option_given_for(const cli_call *call, const char *name)
{
    const openmm_control *control = openmm_find_control(name);
    return control && cli_given(call, control->quantity) ? control->quantity : NULL;
}

static const char *value_text(cbr_arena *arena, const openmm_parameter *parameter)
{
    return field_text(arena, &value_field, parameter);
}

static bool parse_assignment(cbr_arena *arena, const char *text, openmm_parameter *parameter)
{
    size_t length = strcspn(text, "= ");
    parameter->name = cbr_copy_part(arena, text, length);
    text += length + strspn(text + length, " ");
    return length && *text == '=' && !field_parse(arena, &value_field, text + 1, parameter);
}

static const char *add_override(cli_call *call, const char *text, cbr_list *overrides)
{
    openmm_parameter given;
    if (!parse_assignment(&call->arena, text, &given))
        return cbr_format(&call->arena, "takes NAME=VALUE with one finite number, not '%s'", text);
    const char *rival = option_given_for(call, given.name);
    if (rival)
        return cbr_format(&call->arena, "%s and --%s mean the same; give one", given.name, rival);
    const openmm_parameter *earlier = openmm_find_parameter(overrides, given.name);
    if (earlier && earlier->value != given.value)
        return cbr_format(&call->arena, "gives %s two values", given.name);
    if (!earlier)
        openmm_add_parameter(&call->arena, overrides, given.name, given.value);
    return NULL;
}

bool parameters_from_options(cli_call *call, cbr_list *overrides)
{
    cbr_list assignments = cli_values(call, "set");
    CBR_FOR_EACH (const char, text, assignments) {
        const char *problem = add_override(call, text, overrides);
        if (problem) {
            cli_bad_usage(call, "--set %s", problem);
            return false;
        }
    }
    return true;
}

const char *parameters_text(cbr_arena *arena, const cbr_list *parameters)
{
    cbr_list words = {0};
    CBR_FOR_EACH (const openmm_parameter, each, *parameters)
        cbr_list_add(arena, &words,
                     cbr_format(arena, "%s=%s", each->name, value_text(arena, each)));
    return cbr_join(arena, &words, " ");
}

const char *parameters_parse(cbr_arena *arena, const char *text, cbr_list *parameters)
{
    cbr_list words = cbr_split(arena, text, " ");
    CBR_FOR_EACH (const char, word, words) {
        openmm_parameter read;
        if (!parse_assignment(arena, word, &read))
            return word;
        openmm_add_parameter(arena, parameters, read.name, read.value);
    }
    return NULL;
}

static bool system_has(cbr_arena *arena, const openmm_system *system, const char *name)
{
    return openmm_find_parameter(&system->defaults, name) ||
           cli_fail("--set %s: the System has no such parameter; it has %s", name,
                    system->defaults.count ? parameters_text(arena, &system->defaults) : "none");
}

static void say_whose_value(cli_call *call, const openmm_inputs *inputs, const cbr_list *overrides,
                            const openmm_parameter *standard)
{
    cbr_arena *arena = &call->arena;
    const char *name = standard->name, *own = value_text(arena, standard);
    const openmm_parameter *set = openmm_find_parameter(overrides, name);
    const openmm_parameter *stated = openmm_find_parameter(&inputs->state.parameters, name);
    if (set)
        cli_say("note: %s is %s, by --set; the System has %s%s%s", name, value_text(arena, set),
                own, stated ? ", and the State " : "", stated ? value_text(arena, stated) : "");
    else if (stated && stated->value != standard->value && !option_given_for(call, name))
        cli_say("warning: %s is %s, as the State says, and not the System's %s; for that, add "
                "--set %s=%s",
                name, value_text(arena, stated), own, name, own);
}

bool parameters_check(cli_call *call, const openmm_inputs *inputs, const cbr_list *overrides)
{
    CBR_FOR_EACH (const openmm_parameter, set, *overrides)
        if (!system_has(&call->arena, &inputs->system, set->name))
            return false;
    CBR_FOR_EACH (const char, name, inputs->system.energy_controls)
        if (option_given_for(call, name))
            return cli_fail("--%s would not reach the force whose energy depends on %s; give --set "
                            "%s=VALUE instead",
                            option_given_for(call, name), name, name);
    return true;
}

bool parameters_review(cli_call *call, const openmm_inputs *inputs, const cbr_list *overrides)
{
    if (!parameters_check(call, inputs, overrides))
        return false;
    CBR_FOR_EACH (const openmm_parameter, standard, inputs->system.defaults)
        say_whose_value(call, inputs, overrides, standard);

    cbr_list unused = {0};
    CBR_FOR_EACH (const openmm_parameter, stated, inputs->state.parameters)
        if (!openmm_find_parameter(&inputs->system.defaults, stated->name))
            cbr_list_add(&call->arena, &unused, stated->name);
    if (unused.count)
        cli_say("note: the System has no use for the State's %s",
                cbr_join(&call->arena, &unused, ", "));
    return true;
}

const char *parameters_json(cbr_arena *arena, const cbr_list *parameters)
{
    cbr_list members = {0};
    CBR_FOR_EACH (const openmm_parameter, each, *parameters)
        cbr_list_add(arena, &members,
                     cbr_format(arena, "\n    %s: %s", cbr_json_string(arena, each->name),
                                value_text(arena, each)));
    return cbr_format(arena, "{%s%s}", cbr_join(arena, &members, ","), members.count ? "\n  " : "");
}
