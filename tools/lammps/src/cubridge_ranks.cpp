#include "cubridge_ranks.h"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <numeric>
#include <utility>

namespace cubridge_lammps
{
namespace
{

int rank_in(MPI_Comm ranks)
{
    int rank = 0;
    MPI_Comm_rank(ranks, &rank);
    return rank;
}

int size_of(MPI_Comm ranks)
{
    int size = 1;
    MPI_Comm_size(ranks, &size);
    return size;
}

MPI_Comm ranks_on_this_machine(MPI_Comm world)
{
    MPI_Comm machine;
#ifdef MPI_STUBS // a serial LAMMPS has only part of MPI
    MPI_Comm_dup(world, &machine);
#else
    MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
#endif
    return machine;
}

int from_launcher(std::initializer_list<const char *> variables, int otherwise)
{
    for (const char *variable : variables)
        if (const char *value = std::getenv(variable))
            return std::max(0, static_cast<int>(std::strtol(value, nullptr, 10)));
    return otherwise;
}

// Ranks may be pinned apart, or all confined to one set, so count the union of what they may use.
int processors_each(MPI_Comm machine, int ranks)
{
    cpu_set_t mine, all;
    if (sched_getaffinity(0, sizeof mine, &mine) != 0)
        CPU_ZERO(&mine);
    all = mine;
#ifndef MPI_STUBS
    MPI_Allreduce(&mine, &all, sizeof all, MPI_BYTE, MPI_BOR, machine);
#else
    (void)machine;
#endif
    return std::max(1, std::min(CPU_COUNT(&mine), CPU_COUNT(&all) / std::max(1, ranks)));
}

std::string text_of_rank(MPI_Comm world, int rank, std::string text)
{
    if (rank == size_of(world))
        return "";
    int length = static_cast<int>(text.size());
    MPI_Bcast(&length, 1, MPI_INT, rank, world);
    text.resize(length);
    MPI_Bcast(&text[0], length, MPI_CHAR, rank, world);
    return rank == 0 ? text : "on rank " + std::to_string(rank) + ": " + text;
}

// The items are a copy, since the MPI of a serial LAMMPS takes no pointers to const.
template <typename T> std::vector<T> gather(MPI_Comm world, std::vector<T> mine, MPI_Datatype type)
{
    int count = static_cast<int>(mine.size());
    std::vector<int> counts(size_of(world)), starts(counts.size() + 1);
    MPI_Gather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, world);
    std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
    std::vector<T> all(starts.back());
    MPI_Gatherv(mine.data(), count, type, all.data(), counts.data(), starts.data(), type, 0, world);
    return all;
}

} // namespace

Share share_machine(MPI_Comm world)
{
    MPI_Comm machine = ranks_on_this_machine(world);
    int rank = rank_in(machine), ranks = size_of(machine);
    // Other partitions share the machine too, but may never make this call, so cannot be asked.
    if (size_of(world) < size_of(MPI_COMM_WORLD)) {
        rank = from_launcher({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"},
                             rank_in(MPI_COMM_WORLD));
        ranks = from_launcher({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"},
                              size_of(MPI_COMM_WORLD));
    }
    const Share share = {rank, processors_each(machine, ranks)};
    MPI_Comm_free(&machine);
    return share;
}

Messages first_messages(MPI_Comm world, const Messages &mine)
{
    const int me = rank_in(world), nobody = size_of(world);
    int offers[] = {mine.error.empty() ? nobody : me, mine.warning.empty() ? nobody : me};
    int first[2];
    MPI_Allreduce(offers, first, 2, MPI_INT, MPI_MIN, world);
    return {text_of_rank(world, first[0], mine.error), text_of_rank(world, first[1], mine.warning)};
}

// IDs may have gaps, as after delete_atoms, so they are sorted and not used as places.
std::vector<double> gather_by_id(MPI_Comm world, std::vector<long long> ids,
                                 std::vector<double> values)
{
    ids = gather(world, std::move(ids), MPI_LONG_LONG);
    values = gather(world, std::move(values), MPI_DOUBLE);
    std::vector<std::pair<long long, double>> pairs(ids.size());
    for (size_t i = 0; i < pairs.size(); i++)
        pairs[i] = {ids[i], values[i]};
    std::sort(pairs.begin(), pairs.end());
    for (size_t i = 0; i < pairs.size(); i++)
        values[i] = pairs[i].second;
    return values;
}

} // namespace cubridge_lammps
