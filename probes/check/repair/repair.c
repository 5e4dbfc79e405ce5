#include "probes/check/repair/repair.h"

#include <limits.h>
#include <string.h>

/* Each round settles at least one more library. */
enum { MAX_ROUNDS = 32 };

/* All of the subject's libraries of one major are chosen together, or they might not fit. */
static void link_libraries(subject *item, repair *plan, int cuda_major, cbr_set troubled)
{
    cbr_set all = troubled;
    CBR_FOR_EACH (const use, wanted, item->now.uses)
        if (wanted->library != CBR_DRIVER && !cbr_parse_library_name(wanted->name).renamed &&
            major_for(item, wanted->name) == cuda_major)
            all |= CBR_BIT(wanted->library);
    cbr_set available = 0;
    cbr_choice choice = {0};
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        cbr_choice wider = all & CBR_BIT(id)
                               ? choose_spares(item, cuda_major, available | CBR_BIT(id))
                               : (cbr_choice){0};
        if (wider.cuda_major) {
            available |= CBR_BIT(id);
            choice = wider;
        }
    }
    cbr_set settled =
        plan->may_stand_in ? link_stand_ins(item, plan, cuda_major, troubled, available) : 0;
    for (size_t id = CBR_DRIVER; id-- > 0 && available & troubled;)
        if (choice.chosen[id] && !(settled & CBR_BIT(id)))
            link_candidate(item, plan, choice.chosen[id], cuda_major);
}

static void link_for_problems(subject *item, const trial *tried, repair *plan)
{
    cbr_set troubled[sizeof(cbr_set) * CHAR_BIT] = {0}; /* by major */
    CBR_FOR_EACH (const problem, found, tried->problems) {
        const char *name = name_of(found);
        if (found->severity != CUBRIDGE_ERROR || found->is_loaders)
            continue;
        bool wants_copy =
            found->absent || found->code == CUBRIDGE_DAMAGED_FILE || is_nvidia_library(name);
        const char *spare =
            wants_copy && is_outside_catalog(name) ? find_spare_file(item, name) : NULL;
        if (found->spare)
            add_link(item->exam->arena, plan, name, found->spare);
        else if (spare)
            link_file(item, plan, spare);
        else if (found->library == CBR_DRIVER && other_driver_could_help(found))
            link_driver(item, plan);
        else if (found->library < CBR_DRIVER && !is_outside_catalog(name))
            troubled[major_for(item, name)] |= CBR_BIT(found->library);
    }
    for (size_t major = 0; major < CBR_COUNT(troubled); major++)
        if (troubled[major])
            link_libraries(item, plan, (int)major, troubled[major]);
    CBR_FOR_EACH (const ldso_fault, fault, tried->process.faults)
        link_own_runtime(item, plan, fault);
    link_neighbours(item, plan);
}

void try_with(subject *item, const repair *plan, trial *out)
{
    trial_link(item, plan, out);
    trial_judge(item, out);
}

static bool preload_what_lost(subject *item, repair *plan, const trial *tried)
{
    size_t before = plan->preloads.count;
    CBR_FOR_EACH (const char, name, plan->names) {
        const loaded *object = map_get(&tried->process.by_name, name);
        bool lost = object &&
                    object->file != binary_at(&item->exam->ldso.files, map_get(&plan->links, name));
        CBR_FOR_EACH (const problem, found, tried->problems)
            lost |= found->severity == CUBRIDGE_ERROR && !found->absent &&
                    !cbr_starts_with(found->path, LDSO_PLANNED_FOLDER) &&
                    cbr_equal(cbr_base_name(found->path), name);
        if (lost && !cbr_list_has(&plan->preloads, name))
            cbr_list_add(item->exam->arena, &plan->preloads, name);
    }
    return plan->preloads.count > before;
}

/* A library that is linked may turn out to need more. A preload reaches every child process, so it
 * is only used where the library path is not enough. */
void plan_repair(subject *item, repair *plan, trial *repaired)
{
    *repaired = item->now;
    cbr_list_add_once(item->exam->arena, &plan->operands, item->operand);
    /* ld.so would ignore the links. */
    if (item->now.process.privileges)
        return;
    for (int round = 0; round < MAX_ROUNDS && has_error(repaired); round++) {
        size_t links = plan->names.count;
        link_for_problems(item, repaired, plan);
        bool untried = round == 0 ? plan->names.count > 0 : plan->names.count > links;
        untried = untried || link_newer_driver(item, repaired, plan);
        if (!untried && (round == 0 || !preload_what_lost(item, plan, repaired)))
            return;
        try_with(item, plan, repaired);
    }
}
