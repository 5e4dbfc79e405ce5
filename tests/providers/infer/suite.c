#include "tests/providers/infer/suite.h"

cubridge_potential create(const generated *made, cubridge_precision precision, uint32_t flags)
{
    cubridge_infer_config config = {sizeof config, precision, flags};
    cubridge_potential potential;
    assert_ok(cubridge_potential_create(provider, &made->model, &config, &potential, report));
    return potential;
}

cubridge_infer_args args_for(const frame *atoms, outputs *results)
{
    memset(results, 0, sizeof *results);
    return (cubridge_infer_args){
        .size = sizeof(cubridge_infer_args),
        .nframes = 1,
        .nloc = atoms->nloc,
        .nall = atoms->nall,
        .coordinates = (const double *)atoms->x,
        .types = atoms->types,
        .cells = atoms->periodic ? (const double *)atoms->cell : NULL,
        .energy = &results->energy,
        .atom_energy = results->atom_energy,
        .force = (double *)results->force,
        .virial = (double *)results->virial,
        .atom_virial = (double *)results->atom_virial,
    };
}

outputs infer(const cubridge_potential *potential, const frame *atoms)
{
    outputs results;
    cubridge_infer_args args = args_for(atoms, &results);
    assert_ok(cubridge_infer(potential, &args, report));
    return results;
}

double relative_error(const void *actual, const void *expected, size_t bytes)
{
    const double *ours = actual, *theirs = expected;
    double error = 0, size = 0;
    for (size_t i = 0; i < bytes / sizeof *ours; i++) {
        error += (ours[i] - theirs[i]) * (ours[i] - theirs[i]);
        size += theirs[i] * theirs[i];
    }
    return sqrt(error / size);
}
