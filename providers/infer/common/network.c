#include "providers/infer/common/network.h"

#include <stdlib.h>
#include <string.h>

cubridge_status cbr_add_numbers(infer_network *network, size_t count, size_t *first,
                                error_sink errors)
{
    enum { GRAIN = 64 }; /* 256 bytes or more, which cuBLASLt's heuristic takes for granted */
    size_t added = (count + GRAIN - 1) / GRAIN * GRAIN;
    size_t bytes = (network->number_count + added + 1) * sizeof(double);
    double *numbers = realloc(network->numbers, bytes);
    if (!numbers)
        return cbr_fail_to_allocate(errors, bytes, CUBRIDGE_HOST);
    *first = network->number_count;
    memset(numbers + *first, 0, added * sizeof *numbers);
    network->model.numbers = network->numbers = numbers;
    network->number_count += added;
    return CUBRIDGE_OK;
}

void cbr_free_network(infer_network *network)
{
    free(network->layers);
    free(network->nets);
    free(network->sections);
    free(network->numbers);
    free(network->energy_biases);
    *network = (infer_network){0};
}
