/* cumd forces: the forces and energies of an OpenMM System in one State. */
#include "tools/cumd/commands.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "tools/cumd/common/outputs.h"
#include "tools/cumd/run/stage.h"
#include "tools/cumd/simulation/simulation.h"

#include <string.h>

enum { FORCES, ENERGIES, OUTPUTS };

typedef struct results {
    double *forces;
    cubridge_md_energies energies;
} results;

/* One evaluation gains nothing from a fast FFT size, and on this grid it agrees with OpenMM. */
static void use_reference_grid(openmm_system *system, cubridge_md_nonbonded *copy)
{
    if (!system->reference_grid[0])
        return;
    *copy = *system->md.nonbonded;
    memcpy(copy->pme_grid, system->reference_grid, sizeof copy->pme_grid);
    system->md.nonbonded = copy;
}

static bool compute(cbr_arena *arena, const simulation *self, results *found)
{
    const cubridge_md_system *system = &self->inputs.system.md;
    found->forces = cbr_alloc(arena, (size_t)system->atom_count, sizeof(double[3]));
    found->energies = (cubridge_md_energies){
        .size = sizeof found->energies,
        .terms = cbr_alloc(arena, (size_t)system->term_list_count + 1, sizeof(double)),
        .customs = cbr_alloc(arena, (size_t)system->custom_count + 1, sizeof(double)),
    };
    if (!found->forces || !found->energies.terms || !found->energies.customs)
        return cli_fail("not enough memory for the results of %d atoms", system->atom_count);

    /* The forces are computed without the energies, so that they come from the kernels of a
     * step. */
    cubridge_md_evaluation evaluation = {
        .size = sizeof evaluation,
        .memory = CUBRIDGE_HOST,
        .positions = self->inputs.state.positions,
        .box = self->inputs.state.box[0],
        .forces = found->forces,
    };
    cubridge_report *report = self->opened.report;
    cubridge_status status = cubridge_md_evaluate(&self->md, &evaluation, report);
    if (status == CUBRIDGE_OK)
        status = cubridge_md_measure(&self->md, &found->energies, NULL, report);
    return provider_succeeded(&self->opened, status);
}

/* Returns the member "pme", with its comma, or nothing. */
static const char *pme_member(cbr_arena *arena, const simulation *self)
{
    const cubridge_md_nonbonded *nonbonded = self->inputs.system.md.nonbonded;
    cubridge_md_facts facts = {.size = sizeof facts};
    if (!nonbonded || nonbonded->method != CUBRIDGE_MD_PME ||
        cubridge_md_describe(&self->md, &facts, NULL) != CUBRIDGE_OK)
        return "";
    return cbr_format(arena, "  \"pme\": {\"alpha\": %.17g, \"grid\": [%d, %d, %d]},\n",
                      facts.ewald_alpha, facts.pme_grid[0], facts.pme_grid[1], facts.pme_grid[2]);
}

static const char *energies_json(cbr_arena *arena, const simulation *self,
                                 const cubridge_md_energies *energies)
{
    cbr_list members = {0};
    CBR_FOR_EACH (const openmm_force, force, self->inputs.system.forces)
        cbr_list_add(arena, &members,
                     cbr_format(arena, "\n    %s: %.17g",
                                provenance_json_string(arena, force->name),
                                openmm_force_energy(force, energies)));
    return cbr_format(
        arena,
        "{\n  \"schema\": 1,\n  \"unit\": \"kJ/mol\",\n  \"potential_energy\": %.17g,\n"
        "  \"energy\": {%s\n  },\n%s  \"parameters\": %s,\n  \"provenance\": %s\n}\n",
        energies->potential, cbr_join(arena, &members, ","), pme_member(arena, self),
        parameters_json(arena, &self->inputs.system.parameters),
        provenance_json(arena, &self->provenance, "  "));
}

static void list_outputs(size_t atoms, const double *forces, const char *json,
                         output outputs[OUTPUTS])
{
    outputs[FORCES] = (output){"forces.npy", {'f', sizeof *forces}, {2, {atoms, 3}}, forces};
    outputs[ENERGIES] = output_of_text("energies.json", json);
}

static bool may_save(cbr_arena *arena, const char *folder)
{
    output outputs[OUTPUTS];
    list_outputs(0, NULL, NULL, outputs);
    return outputs_may_be_written(arena, folder, outputs, OUTPUTS, NULL);
}

static bool save(cbr_arena *arena, const char *folder, const simulation *self, const results *found)
{
    output outputs[OUTPUTS];
    list_outputs((size_t)self->inputs.state.atom_count, found->forces,
                 energies_json(arena, self, &found->energies), outputs);
    if (arena->failed)
        return cli_fail("out of memory");
    if (!outputs_write(arena, folder, outputs, OUTPUTS))
        return false;
    for (size_t i = 0; i < OUTPUTS; i++)
        printf("wrote %s\n", cbr_printable(arena, cbr_path(arena, folder, outputs[i].name), false));
    return true;
}

static void print_energies(cbr_arena *arena, const openmm_system *system,
                           const cubridge_md_energies *energies)
{
    CBR_FOR_EACH (const openmm_force, force, system->forces)
        if (force->custom >= 0 || force->term_list_count)
            printf("%-28s %18.6f\n", cbr_printable(arena, force->name, false),
                   openmm_force_energy(force, energies));
    printf("%-28s %18.6f kJ/mol\n", "potential energy", energies->potential);
}

static int run(cli_call *call)
{
    cbr_arena *arena = &call->arena;
    const char *folder = cli_value(call, "out");
    if (!folder)
        return cli_bad_usage(call, "give the folder for the results with --out DIR");

    simulation self = {0};
    if (!simulation_from_options(call, &self))
        return CLI_BAD_USAGE;
    cubridge_md_nonbonded nonbonded;
    results found = {0};
    bool done = may_save(arena, folder) && stage_read(call, &self);
    if (done)
        use_reference_grid(&self.inputs.system, &nonbonded);
    done = done && (!cli_given(call, "fast-pme") || simulation_use_fast_pme(call, &self)) &&
           simulation_create(call, &self) && compute(arena, &self, &found) &&
           save(arena, folder, &self, &found);
    if (done)
        print_energies(arena, &self.inputs.system, &found.energies);
    simulation_close(&self);
    return done ? CLI_OK : CLI_FAILED;
}

static const cli_option options[] = {
    {"out", "DIR", "gets forces.npy and energies.json"},
    FAST_PME_OPTION,
    SET_OPTION,
    {0},
};

const cli_command forces_command = {
    .name = "forces",
    .operands = "SYSTEM.xml STATE.xml",
    .min_operands = 2,
    .max_operands = 2,
    .help = "compute the forces and energies of an OpenMM System",
    .options = options,
    .run = run,
};
