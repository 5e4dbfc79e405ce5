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
    unsigned penalty;
    size_t position;
} ranked;

static bool uses(const cbr_candidate *user, cbr_library_id library)
{
    return user &&
           (user->needs[library] || cbr_libraries[user->library].companions & CBR_BIT(library));
}

/* In falling weight: what is loaded, what has no drawback, what lies with its users, and a library
 * under its real soname. The search order settles the rest. */
static unsigned penalty(const solver *state, const cbr_candidate *candidate)
{
    bool same_folder = false;
    bool same_install = false;
    for (cbr_library_id id = 0; id < candidate->library; id++) {
        const cbr_candidate *user = state->choice.chosen[id];
        if (uses(user, candidate->library)) {
            same_folder |= cbr_equal(user->real_folder, candidate->real_folder);
            same_install |= cbr_equal(user->folder->install, candidate->folder->install);
        }
    }
    bool drawback = cbr_drawback(state->question, candidate).code != CUBRIDGE_OK;
    return 128u * !candidate->loaded + 64u * drawback + 32u * !same_folder + 16u * !same_install +
           2u * candidate->folder->tier + candidate->renamed;
}

static int by_preference(const void *left, const void *right)
{
    const ranked *a = left;
    const ranked *b = right;
    if (a->penalty != b->penalty)
        return a->penalty < b->penalty ? -1 : 1;
    return a->position < b->position ? -1 : 1;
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

static cbr_set needs_of(const cbr_candidate *candidate)
{
    cbr_set needs = 0;
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        needs |= candidate->needs[id] ? CBR_BIT(id) : 0;
    return needs;
}

/* Chooses for each open library in catalog order, so that users are settled before what they need.
 */
// NOLINTNEXTLINE(misc-no-recursion): one level for each library
static bool complete(solver *state, cbr_set open)
{
    if (!open)
        return true;
    cbr_library_id library = (cbr_library_id)__builtin_ctz(open);
    const cbr_list *usable = &state->usable[library];
    ranked *order = cbr_alloc(state->question->arena, usable->count, sizeof *order);
    if (!order)
        return false;
    for (size_t i = 0; i < usable->count; i++)
        order[i] = (ranked){usable->items[i], penalty(state, usable->items[i]), i};
    qsort(order, usable->count, sizeof *order, by_preference);

    for (size_t i = 0; i < usable->count && state->steps++ < MAX_STEPS; i++) {
        state->choice.chosen[library] = order[i].candidate;
        if (fits_its_users(state, order[i].candidate) &&
            complete(state, (open | needs_of(order[i].candidate)) & ~CBR_BIT(library)))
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

/* Lower is better: code for the GPUs, then the major in use, then the nearer places. */
static int rank_of_set(const cbr_question *question, const cbr_choice *choice, cbr_set libraries)
{
    enum { PER_TIER = 100, NOT_IN_USE = 1000, NO_CODE = 2000 };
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
    return NO_CODE * !knows_gpus + NOT_IN_USE * !in_use +
           (members ? PER_TIER * tiers / members : 0);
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
        if (choice.cuda_major && (!best.cuda_major || rank_of_set(question, &choice, libraries) <
                                                          rank_of_set(question, &best, libraries)))
            best = choice;
    }
    return best;
}

cbr_choice cbr_select_most(const cbr_question *question)
{
    cbr_choice best = {0};
    int best_rank = INT_MAX;
    for (const cbr_major *major = cbr_majors; major->number; major++) {
        if (!can_run(question, major->number))
            continue;
        solver state = solver_for(question, major->number);
        cbr_set libraries = 0;
        bool of_this_major = false;
        for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
            if (try_set(&state, libraries | CBR_BIT(id))) {
                libraries |= CBR_BIT(id);
                of_this_major |= state.choice.chosen[id]->cuda_major != 0;
            }
        }
        int rank = of_this_major ? rank_of_set(question, &state.choice, libraries) : INT_MAX - 1;
        if (libraries && rank < best_rank) {
            best = state.choice;
            best_rank = rank;
        }
    }
    return best;
}
