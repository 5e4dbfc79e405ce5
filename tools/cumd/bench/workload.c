#include "tools/cumd/bench/workload.h"

#include <stdlib.h>

int32_t *workload_list(device *on, const dp_system *cell, int tiles, tile_order order)
{
    dp_system shape = tile_shape(cell, tiles);
    size_t bytes = dp_sizes_of(&shape).nlist;
    int32_t *list = device_allocate(on, bytes);
    if (on->failed)
        return list;
    int32_t *on_host = malloc(bytes);
    if (on_host && tile_list(cell, tiles, order, on_host)) {
        device_copy(on, list, on_host, bytes);
    } else {
        cli_error("not enough memory for the list of %d atoms", shape.nloc);
        on->failed = true;
    }
    free(on_host);
    return list;
}

/* Sends one cell and doubles it in place: megabytes cross the bus, not gigabytes. */
static void *replicate(device *on, const void *part, size_t part_size, size_t whole_size)
{
    char *whole = device_allocate(on, whole_size);
    device_copy(on, whole, part, part_size);
    for (size_t done = part_size; done < whole_size && !on->failed; done *= 2)
        device_copy(on, whole + done, whole, done < whole_size - done ? done : whole_size - done);
    return whole;
}

workload workload_create(device *on, const dp_system *cell, int tiles)
{
    workload load = {.system = tile_shape(cell, tiles)};
    for (size_t slot = 0; slot < dp_slot_count(cell); slot++)
        load.filled_slots += cell->nlist[slot] >= 0;
    load.filled_slots *= (size_t)(load.system.nloc / cell->nloc);

    dp_sizes part = dp_sizes_of(cell), whole = dp_sizes_of(&load.system);
    load.system.net_deriv = replicate(on, cell->net_deriv, part.net_deriv, whole.net_deriv);
    load.system.in_deriv = replicate(on, cell->in_deriv, part.in_deriv, whole.in_deriv);
    load.system.rij = replicate(on, cell->rij, part.rij, whole.rij);
    load.results.force = device_allocate(on, whole.force);
    load.results.virial = device_allocate(on, whole.virial);
    load.results.atom_virial = device_allocate(on, whole.atom_virial);
    return load;
}

void workload_destroy(device *on, workload *load)
{
    void *blocks[] = {load->system.net_deriv, load->system.in_deriv, load->system.rij,
                      load->results.force,    load->results.virial,  load->results.atom_virial};
    for (size_t i = 0; i < CBR_COUNT(blocks); i++)
        device_release(on, blocks[i]);
    *load = (workload){0};
}
