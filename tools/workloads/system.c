#include "tools/workloads/system.h"

#include <stdlib.h>
#include <unistd.h>

size_t dp_slot_count(const dp_system *system)
{
    return (size_t)system->nframes * (size_t)system->nloc * (size_t)system->nnei;
}

dp_sizes dp_sizes_of(const dp_system *system)
{
    size_t real = dp_real_size(system->precision);
    size_t slots = dp_slot_count(system), frames = (size_t)system->nframes;
    size_t atoms = frames * (size_t)system->nall;
    return (dp_sizes){
        .net_deriv = slots * system->variant * real,
        .in_deriv = slots * system->variant * 3 * real,
        .rij = slots * 3 * real,
        .nlist = slots * sizeof(int32_t),
        .force = atoms * 3 * real,
        .virial = frames * 9 * real,
        .atom_virial = atoms * 9 * real,
    };
}

bool dp_machine_holds(double bytes)
{
    return bytes < (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

bool dp_system_allocate(dp_system *system)
{
    double reals_per_slot = 4.0 * (int)system->variant + 3;
    double slot_bytes = reals_per_slot * (double)dp_real_size(system->precision) + sizeof(int32_t);
    if (!dp_machine_holds(slot_bytes * system->nframes * system->nloc * system->nnei))
        return false;
    dp_sizes sizes = dp_sizes_of(system);
    system->net_deriv = calloc(1, sizes.net_deriv);
    system->in_deriv = calloc(1, sizes.in_deriv);
    system->rij = calloc(1, sizes.rij);
    system->nlist = calloc(1, sizes.nlist);
    if (system->net_deriv && system->in_deriv && system->rij && system->nlist)
        return true;
    dp_system_free(system);
    return false;
}

void dp_system_free(dp_system *system)
{
    free(system->net_deriv);
    free(system->in_deriv);
    free(system->rij);
    free(system->nlist);
    free(system->image);
    system->net_deriv = system->in_deriv = system->rij = NULL;
    system->nlist = NULL;
    system->image = NULL;
}

bool dp_results_allocate(dp_results *results, const dp_system *system, bool with_atom_virial)
{
    enum { SCRATCH_PER_ATOM = 192 };
    *results = (dp_results){0};
    double atom_bytes = (with_atom_virial ? 12 : 3) * (double)dp_real_size(system->precision);
    if (!dp_machine_holds((atom_bytes * system->nframes + SCRATCH_PER_ATOM) * system->nall))
        return false;
    dp_sizes sizes = dp_sizes_of(system);
    results->force = calloc(1, sizes.force);
    results->virial = calloc(1, sizes.virial);
    results->atom_virial = with_atom_virial ? calloc(1, sizes.atom_virial) : NULL;
    if (results->force && results->virial && (results->atom_virial || !with_atom_virial))
        return true;
    dp_results_free(results);
    return false;
}

void dp_results_free(dp_results *results)
{
    free(results->force);
    free(results->virial);
    free(results->atom_virial);
    *results = (dp_results){0};
}

cubridge_assembler_config dp_config(const dp_system *system)
{
    return (cubridge_assembler_config){
        .size = sizeof(cubridge_assembler_config),
        .precision = system->precision,
        .max_nall = system->nall,
        .max_frames = system->nframes,
    };
}

cubridge_assemble_args dp_args(const dp_system *system, const dp_results *results)
{
    return (cubridge_assemble_args){
        .size = sizeof(cubridge_assemble_args),
        .variant = system->variant,
        .nframes = system->nframes,
        .nloc = system->nloc,
        .nall = system->nall,
        .nnei = system->nnei,
        .memory = CUBRIDGE_HOST,
        .net_deriv = system->net_deriv,
        .in_deriv = system->in_deriv,
        .rij = system->rij,
        .nlist = system->nlist,
        .force = results->force,
        .virial = results->virial,
        .atom_virial = results->atom_virial,
    };
}
