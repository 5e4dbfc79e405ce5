#include "tools/cumd/simulation/replica.h"

/* This is the output function of SplitMix64. */
static uint64_t mixed(uint64_t word)
{
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9U;
    word = (word ^ word >> 27) * 0x94d049bb133111ebU;
    return word ^ word >> 31;
}

/* Mixing the base first keeps neighbouring bases from sharing seeds. The result has 53 bits, which
 * a program that reads JSON's numbers as doubles gets exactly. */
uint64_t replica_seed(uint64_t base, int index)
{
    return mixed(mixed(base) + (uint64_t)(index + 1) * 0x9e3779b97f4a7c15U) >> 11;
}

void replicas_step(cubridge_md_member *members, size_t count)
{
    if (count == 1)
        members->status = cubridge_md_step(members->md, members->steps, members->report);
    else
        cubridge_md_step_together(members, count);
}
