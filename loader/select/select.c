#include "loader/select/select.h"

#include "loader/base/text.h"

#include <limits.h>
#include <stdlib.h>

/* Every candidate that is tried has dependencies that fit it, so backtracking is rare: it takes two
 * users that disagree over one dependency. This only bounds a contrived case. */
enum { MAX_STEPS = 10000 };

typedef struct solver {
    const cbr_question *question;
    cbr_list usable[CBR_LIBRARY_COUNT];
    cbr_choice choice;
    int steps;
} solver;

typedef struct ranked {
    cbr_candidate *candidate;
    cbr_rank rank;
} ranked;

int cbr_rank_compare(cbr_rank a, cbr_rank b)
{
    for (size_t i = 0; i < CBR_COUNT(a.keys); i++)
        if (a.keys[i] != b.keys[i])
            return a.keys[i] < b.keys[i] ? -1 : 1;
    return 0;
}

static bool uses(const cbr_candidate *user, cbr_library_id library)
{
    return user->needs[library] || cbr_libraries[user->library].companions & CBR_BIT(library);
}

/* What is loaded wins, then what has no drawback, what lies with its users, what lies nearer, and a
 * library under its real soname. Its position in the search order settles the rest. */
static cbr_rank rank_of(const solver *state, const cbr_candidate *candidate, size_t position)
{
    bool same_folder = false;
    bool same_install = false;
    for (cbr_library_id id = 0; id < candidate->library; id++) {
        const cbr_candidate *user = state->choice.chosen[id];
        if (user && uses(user, candidate->library)) {
            same_folder |= cbr_equal(user->real_folder, candidate->real_folder);
            same_install |= cbr_equal(user->folder->install, candidate->folder->install);
        }
    }
    bool drawback = cbr_drawback(state->question, candidate).code != CUBRIDGE_OK;
    return (cbr_rank){{!candidate->loaded, drawback, !same_folder, !same_install,
                       (int)candidate->folder->tier, candidate->renamed, (int)position}};
}

static int by_preference(const void *a, const void *b)
{
    return cbr_rank_compare(((const ranked *)a)->rank, ((const ranked *)b)->rank);
}

static bool fits_its_users(const solver *state, const cbr_candidate *candidate)
{
    for (cbr_library_id id = 0; id < candidate->library; id++) {
        const cbr_candidate *user = state->choice.chosen[id];
        if (user && user->needs[candidate->library] &&
            cbr_judge_pair(state->question->arena, user, candidate).code != CUBRIDGE_OK)
            return false;
    }
    return true;
}

/* Chooses for each open library in catalog order, so that users are settled before what they
 * need. */
// NOLINTNEXTLINE(misc-no-recursion): one level for each library
static bool complete(solver *state, cbr_set open)
{
    if (!open)
        return true;
    cbr_library_id library = (cbr_library_id)cbr_first_member(open);
    const cbr_list *usable = &state->usable[library];
    ranked *order = cbr_alloc(state->question->arena, usable->count, sizeof *order);
    if (!order)
        return false;
    for (size_t i = 0; i < usable->count; i++)
        order[i] = (ranked){usable->items[i], rank_of(state, usable->items[i], i)};
    qsort(order, usable->count, sizeof *order, by_preference);

    for (size_t i = 0; i < usable->count && state->steps++ < MAX_STEPS; i++) {
        state->choice.chosen[library] = order[i].candidate;
        if (fits_its_users(state, order[i].candidate) &&
            complete(state, (open | cbr_needs_of(order[i].candidate)) & ~CBR_BIT(library)))
            return true;
    }
    state->choice.chosen[library] = NULL;
    return false;
}

static solver solver_for(const cbr_question *question, int cuda_major)
{
    solver state = {question, .choice.cuda_major = cuda_major};
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        CBR_FOR_EACH (const cbr_candidate, candidate, question->candidates[id])
            if (cbr_judge(question, candidate, cuda_major).code == CUBRIDGE_OK)
                cbr_list_add(question->arena, &state.usable[id], candidate);
    return state;
}

/* Solves afresh for `libraries`, and keeps the earlier choice if that fails. */
static bool try_set(solver *state, cbr_set libraries)
{
    cbr_choice earlier = state->choice;
    state->choice =
        (cbr_choice){earlier.cuda_major, .absent_companions = earlier.absent_companions};
    state->steps = 0;
    if (complete(state, libraries & CBR_TOOLKIT_LIBRARIES))
        return true;
    state->choice = earlier;
    return false;
}

static void add_companions(solver *state, cbr_set libraries)
{
    cbr_set companions = 0;
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        const cbr_candidate *user = state->choice.chosen[id];
        /* A library of unknown major could be given the wrong major's companions. */
        if (user && user->cuda_major && user->cuda_major >= cbr_libraries[id].companions_since)
            companions |= cbr_libraries[id].companions;
        if (!(companions & CBR_BIT(id)) || state->choice.chosen[id])
            continue;
        if (try_set(state, libraries | CBR_BIT(id)))
            libraries |= CBR_BIT(id);
        else
            state->choice.absent_companions |= CBR_BIT(id);
    }
}

cbr_choice cbr_select_within(const cbr_question *question, int cuda_major, cbr_set libraries)
{
    solver state = solver_for(question, cuda_major);
    if (!try_set(&state, libraries))
        return (cbr_choice){0};
    add_companions(&state, libraries);
    return state.choice;
}

/* A set with code for the GPUs wins, then the major in use, and then the nearer places. */
static cbr_rank rank_of_set(const cbr_question *question, const cbr_choice *choice,
                            cbr_set libraries)
{
    int tiers = 0;
    int members = 0;
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        if (libraries & CBR_BIT(id) && choice->chosen[id]) {
            tiers += (int)choice->chosen[id]->folder->tier;
            members++;
        }
    }
    bool knows_gpus = cbr_release_knows_gpu(1000 * choice->cuda_major + 990, question->gpus.newest);
    bool in_use = question->loaded_majors & CBR_BIT(choice->cuda_major);
    int mean_tier_in_hundredths = members ? 100 * tiers / members : 0;
    return (cbr_rank){{!knows_gpus, !in_use, mean_tier_in_hundredths}};
}

static bool can_run(const cbr_question *question, int cuda_major)
{
    return question->majors & CBR_BIT(cuda_major) &&
           cbr_judge_major(question, cuda_major).code == CUBRIDGE_OK;
}

cbr_choice cbr_select(const cbr_question *question)
{
    cbr_set libraries = question->wants->libraries;
    cbr_choice best = {0};
    for (const cbr_major *major = cbr_majors; major->number; major++) {
        if (!can_run(question, major->number))
            continue;
        cbr_choice choice = cbr_select_within(question, major->number, libraries);
        if (choice.cuda_major &&
            (!best.cuda_major || cbr_rank_compare(rank_of_set(question, &choice, libraries),
                                                  rank_of_set(question, &best, libraries)) < 0))
            best = choice;
    }
    return best;
}

/* Adds what it can of `more` to `libraries`, and returns them all. */
static cbr_set add_greedily(solver *state, cbr_set libraries, cbr_set more)
{
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        if (more & CBR_BIT(id) && state->usable[id].count &&
            try_set(state, libraries | CBR_BIT(id)))
            libraries |= CBR_BIT(id);
    return libraries;
}

/* Libraries that would suit any major are no reason to choose this one. */
static bool speaks_for_major(const cbr_choice *choice, cbr_set libraries)
{
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        if (libraries & CBR_BIT(id) && choice->chosen[id] && choice->chosen[id]->cuda_major)
            return true;
    return false;
}

static cbr_choice select_most_of(const cbr_question *question, cbr_set among)
{
    cbr_choice best = {0};
    cbr_rank best_rank = {0};
    for (const cbr_major *major = cbr_majors; major->number; major++) {
        if (!can_run(question, major->number))
            continue;
        solver state = solver_for(question, major->number);
        cbr_set libraries = add_greedily(&state, 0, among);
        cbr_rank rank = speaks_for_major(&state.choice, libraries)
                            ? rank_of_set(question, &state.choice, libraries)
                            : (cbr_rank){{INT_MAX}};
        if (!libraries || (best.cuda_major && cbr_rank_compare(rank, best_rank) >= 0))
            continue;
        /* Add-ons take the core as it is: their own folders must not draw it elsewhere. */
        for (cbr_library_id id = CBR_FIRST_CORE; id < CBR_DRIVER; id++) {
            state.usable[id] = (cbr_list){0};
            if (state.choice.chosen[id])
                cbr_list_add(question->arena, &state.usable[id], state.choice.chosen[id]);
        }
        add_greedily(&state, libraries, CBR_ADD_ONS & ~among);
        best = state.choice;
        best_rank = rank;
    }
    return best;
}

cbr_choice cbr_select_most(const cbr_question *question)
{
    cbr_choice choice = select_most_of(question, CBR_CORE_LIBRARIES);
    return choice.cuda_major ? choice : select_most_of(question, CBR_ADD_ONS);
}
