/* Stepping a set of simulations. Each takes its ordinary steps on a thread of its own, so it has
 * the bits that it has alone. A GPU overlaps their streams. */
#include "providers/md/common/engine/engine.h"
#include "providers/runtime/common/threads.h"

/* A GPU has at most this many queues, and more threads would only wait for each other. */
enum { MAX_GPU_THREADS = 32 };

typedef struct member_set {
    const cubridge_md_table *own_table;
    cubridge_md_member *members;
    size_t count;
} member_set;

static cubridge_status check_unshared(const md_engine *leader, const cubridge_md_member *members,
                                      size_t index)
{
    const cubridge_md_member *own = &members[index];
    for (size_t i = 0; i < index; i++) {
        if (members[i].status != CUBRIDGE_OK)
            continue;
        if (members[i].md->simulation == own->md->simulation)
            return REFUSE(errors_of(leader, own->report), "list each simulation once",
                          "members %zu and %zu of the set are the same simulation", i, index);
        if (own->report && members[i].report == own->report)
            return REFUSE(errors_of(leader, own->report), "give each its own report, or NULL",
                          "members %zu and %zu of the set have the same report", i, index);
    }
    return CUBRIDGE_OK;
}

/* A member goes by its own table, since it may be another provider's. */
static void step_member(void *context, size_t index, int allowance)
{
    const member_set *set = context;
    cubridge_md_member *member = &set->members[index];
    if (member->status != CUBRIDGE_OK)
        return;
    const cubridge_md *md = member->md;
    md_engine *own = md->table == set->own_table && set->count > 1 ? md->simulation : NULL;
    if (own)
        own->allowance = allowance;
    member->status = md->table->step(md->simulation, member->steps, member->report);
    if (own)
        own->allowance = 0;
}

/* A GPU's threads mostly wait, so the processors do not bound them. Its rounds are made even,
 * since a last one of a few members would leave most of it idle. */
static int threads_for(const cubridge_info *info, size_t count)
{
    return info->cuda_major ? (int)divide_up(count, divide_up(count, MAX_GPU_THREADS))
                            : larger(1, info->threads);
}

void cbr_md_step_together(const md_engine *leader, const cubridge_md_table *own_table,
                          cubridge_md_member *members, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (members[i].status == CUBRIDGE_OK)
            members[i].status = check_unshared(leader, members, i);
    if (count)
        cbr_run_each(count, threads_for(leader->host->info, count), step_member,
                     &(member_set){own_table, members, count});
}
