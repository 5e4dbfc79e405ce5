/* cuDNN 9 has one soname for every CUDA major, so it must be asked before it can be chosen. */
#include "probes/check/repair/repair.h"

#include "probes/machine/libraries.h"

/* The files are read afresh and a crash is not reported, so that merely weighing the shim leaves
 * the diagnosis as it was. */
static int ask_cuda_major(exam *state, const cbr_candidate *cudnn)
{
    binaries apart = {state->arena};
    binary *front = binary_at(&apart, cudnn->path);
    cbr_list files = {0};
    cbr_list_add(state->arena, &files, binary_at(&apart, cudnn->parts.items[0]));
    cbr_list_add(state->arena, &files, front);
    probe asking = {state->arena, cubridge_report_create(), state->seconds};
    probe_libraries(&asking, &files);
    cubridge_report_destroy(asking.report);
    const cbr_candidate *answered = binary_candidate(front);
    return answered && answered->verified ? answered->cuda_major : 0;
}

static const cbr_candidate *with_known_major(exam *state, const cbr_candidate *cudnn)
{
    if (cudnn->cuda_major || cudnn->flaw.code || cudnn->version.part[0] != 9 || !cudnn->parts.count)
        return cudnn;
    cbr_candidate *known = map_get(&state->cudnns, cudnn->path);
    if (!known) {
        map_put(state->arena, &state->cudnns, cudnn->path,
                known = NEW(state->arena, cbr_candidate));
        *known = *cudnn;
        known->cuda_major = ask_cuda_major(state, cudnn);
    }
    return known;
}

static cbr_choice select_among(cbr_question question, cbr_set majors, cbr_set libraries)
{
    cbr_wants wants = {libraries, question.wants->requests};
    question.wants = &wants;
    question.majors &= majors;
    return cbr_select(&question);
}

cbr_choice choose_cudnn_9(exam *state, cbr_question question, int first_major, int second_major)
{
    cbr_list candidates[CBR_LIBRARY_COUNT] = {{0}};
    for (cbr_library_id id = 0; id < CBR_LIBRARY_COUNT; id++)
        CBR_FOR_EACH (const cbr_candidate, candidate, question.candidates[id])
            cbr_list_add(state->arena, &candidates[id],
                         id == CBR_CUDNN ? with_known_major(state, candidate) : candidate);
    question.candidates = candidates;

    /* It opens its own major's cuBLASLt. Only for the subject's major can a stand-in be that. */
    const cbr_set alone = CBR_BIT(CBR_CUDNN);
    const cbr_set with_blas = alone | CBR_BIT(CBR_CUBLASLT);
    const cbr_set attempts[][2] = {
        {CBR_BIT(first_major), with_blas},
        {CBR_BIT(second_major), with_blas},
        {cbr_all_majors(), with_blas},
        {second_major ? CBR_BIT(second_major) : cbr_all_majors(), alone}};
    cbr_choice choice = {0};
    for (size_t i = 0; i < CBR_COUNT(attempts) && !choice.cuda_major; i++)
        choice = select_among(question, attempts[i][0], attempts[i][1]);
    return choice;
}
