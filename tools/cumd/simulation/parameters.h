/* A System's global parameters, as the State and --set change them. A list is of openmm_parameter.
 * These functions print their own errors. */
#ifndef CUMD_SIMULATION_PARAMETERS_H
#define CUMD_SIMULATION_PARAMETERS_H

#include "tools/cli/cli.h"
#include "tools/formats/openmm/openmm.h"

/* This is a row of a table of options. */
// clang-format off
#define SET_OPTION {"set", "NAME=VALUE", "a global parameter, over the State's and the System's; repeat it"}
// clang-format on

/* Under this key, the provenance has the text of what --set gave. */
#define SET_KEY "set"

/* Returns false for bad usage. */
bool parameters_from_options(cli_call *call, cbr_list *overrides);

/* The text is such as "k=1000 r0=1.2", and reads back to the same bits. Parsing returns the first
 * word that is wrong, or NULL. */
const char *parameters_text(cbr_arena *arena, const cbr_list *parameters);
const char *parameters_parse(cbr_arena *arena, const char *text, cbr_list *parameters);

/* Both fail if the System lacks one of `overrides`. The second also says which of its defaults are
 * not in force. */
bool parameters_check(cli_call *call, const openmm_inputs *inputs, const cbr_list *overrides);
bool parameters_review(cli_call *call, const openmm_inputs *inputs, const cbr_list *overrides);

/* Returns an object of numbers, for a member of the outermost object. */
const char *parameters_json(cbr_arena *arena, const cbr_list *parameters);

#endif
