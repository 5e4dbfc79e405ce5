/* Plans the stand-ins of a repair. The loader's own selection chooses what lies behind them. */
#include "probes/check/repair/repair.h"

/* cuBLAS calls cuBLASLt's internals, which no stand-in has, so these are real or not together. */
static const cbr_set blas_pair = CBR_BIT(CBR_CUBLAS) | CBR_BIT(CBR_CUBLASLT);

const char *stand_in_folder(cbr_arena *arena)
{
    const char *own = NULL;
    for (size_t place = 0; (own = cbr_own_folder(arena, place)); place++)
        if (own[0] == '/' && cbr_exists(cbr_path(arena, own, "shim")))
            return cbr_path(arena, own, "shim");
    return NULL;
}

static const cbr_candidate *stand_in_at(exam *state, const char *set, const char *soname)
{
    const char *folder = stand_in_folder(state->arena);
    binary *file = folder ? binary_at(&state->ldso.files,
                                      cbr_format(state->arena, "%s/%s/%s", folder, set, soname))
                          : NULL;
    return file && binary_is_stand_in(file) ? binary_candidate(file) : NULL;
}

static const cbr_candidate *stand_in_for(exam *state, cbr_library_id library, int older, int newer)
{
    const cbr_edition *edition = cbr_edition_of(library, older);
    return edition ? stand_in_at(state, cbr_format(state->arena, "%d-on-%d", older, newer),
                                 cbr_edition_soname(state->arena, edition))
                   : NULL;
}

/* An earlier subject may have made do with a real library, such as a cuBLASLt that has no
 * cuBLAS. */
static void drop_real_link(exam *state, repair *plan, const char *name)
{
    const char *target = map_get(&plan->links, name);
    if (!target || binary_is_stand_in(binary_at(&state->ldso.files, target)))
        return;
    cbr_list kept = {0};
    CBR_FOR_EACH (const char, other, plan->names)
        if (!cbr_equal(other, name))
            cbr_list_add(state->arena, &kept, other);
    plan->names = kept;
    map_put(state->arena, &plan->links, name, NULL);
}

static void link_stand_in(subject *item, repair *plan, const cbr_candidate *stand_in,
                          int cuda_major)
{
    drop_real_link(item->exam, plan, stand_in->soname);
    link_candidate(item, plan, stand_in, cuda_major);
    plan->has_stand_ins = true;
}

static void link_choice(subject *item, repair *plan, const cbr_choice *choice)
{
    for (size_t id = CBR_DRIVER; id-- > 0;)
        if (choice->chosen[id])
            link_with_parts(item, plan, choice->chosen[id]);
}

/* The subject's question about one major, opened to every major that the settings allow. */
static cbr_question open_question(subject *item, int cuda_major)
{
    cbr_question question = question_for(item, cuda_major);
    question.majors = item->exam->survey.majors;
    if (!question.gpus.oldest)
        question.gpus = item->exam->survey.gpus;
    return question;
}

/* The subject's requests that name a major of one of these libraries. */
static cbr_wants wants_among(const cbr_question *question, cbr_set libraries)
{
    cbr_wants wants = {0};
    CBR_FOR_EACH (const cbr_request, request, question->wants->requests) {
        if (libraries & CBR_BIT(request->library) && request->min.count) {
            wants.libraries |= CBR_BIT(request->library);
            cbr_list_add(question->arena, &wants.requests, request);
        }
    }
    return wants;
}

/* The libraries that one newer major supplies so far. */
typedef struct supply {
    cbr_question question;
    cbr_set forwarded; /* through stand-ins */
    cbr_set shared;    /* directly: they have kept their soname, as cuRAND has */
    cbr_choice choice;
} supply;

/* Keeps the wider supply only if some major has all of it. */
static void widen(supply *best, supply wider)
{
    cbr_question question = wider.question;
    cbr_wants wants = wants_among(&question, wider.shared);
    if (wants.libraries != wider.shared)
        return;
    wants.libraries |= wider.forwarded;
    question.wants = &wants;
    wider.choice = cbr_select(&question);
    if (wider.choice.cuda_major)
        *best = wider;
}

static void try_forwarding(exam *state, supply *best, cbr_library_id library, int older)
{
    supply wider = *best;
    wider.forwarded |= CBR_BIT(library);
    for (const cbr_major *major = cbr_majors; major->number; major++)
        if (!stand_in_for(state, library, older, major->number))
            wider.question.majors &= ~CBR_BIT(major->number);
    widen(best, wider);
}

/* A later major's cuSOLVER may have the soname that the subject asks for, and then ld.so takes it.
 */
static int major_of_cusolver(const subject *item)
{
    CBR_FOR_EACH (const use, wanted, item->now.uses) {
        const cbr_candidate *found = wanted->object ? binary_candidate(wanted->object->file) : NULL;
        if (found && found->library == CBR_CUSOLVER && !found->stand_in)
            return found->cuda_major;
    }
    return 0;
}

static supply choose_supply(subject *item, const repair *plan, cbr_question question, int older,
                            cbr_set lacking)
{
    supply best = {question};
    /* All of a process's stand-ins lead to one major, since its libraries pass handles around. */
    int newer = plan->newer_major > older ? plan->newer_major : major_of_cusolver(item);
    best.question.majors &= newer > older ? CBR_BIT(newer) : ~(CBR_BIT(older + 1) - 1);
    cbr_set to_forward = lacking & blas_pair ? lacking | blas_pair : lacking;
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        if (to_forward & CBR_BIT(id))
            try_forwarding(item->exam, &best, id, older);
    if (!(best.forwarded & lacking))
        best.forwarded = 0;
    for (cbr_library_id id = 0; id < CBR_DRIVER && (best.forwarded || plan->has_stand_ins); id++) {
        supply wider = best;
        wider.shared |= CBR_BIT(id);
        if (lacking & ~best.forwarded & CBR_BIT(id))
            widen(&best, wider);
    }
    return best;
}

/* For a subject whose sonames fit several majors. The latest one's stand-in has the most. */
static int latest_with_stand_in(const cbr_question *question, cbr_set lacking)
{
    cbr_wants wants = wants_among(question, lacking);
    for (const cbr_major *major = cbr_majors; major->number; major++) {
        CBR_FOR_EACH (const cbr_request, request, wants.requests) {
            const cbr_edition *edition = cbr_edition_of(request->library, major->number);
            if (edition && edition->stand_in &&
                cbr_version_parse(edition->stand_in, NULL).part[0] == request->min.part[0])
                return major->number;
        }
    }
    return 0;
}

static cbr_set link_toolkit(subject *item, repair *plan, int cuda_major, cbr_set lacking)
{
    cbr_question question = open_question(item, cuda_major);
    int older = cuda_major ? cuda_major : latest_with_stand_in(&question, lacking);
    if (!older)
        return 0;
    supply best = choose_supply(item, plan, question, older, lacking);
    if (!best.forwarded && !best.shared)
        return 0;
    plan->newer_major = best.choice.cuda_major;
    link_choice(item, plan, &best.choice);
    for (size_t id = CBR_DRIVER; id-- > 0;)
        if (best.forwarded & CBR_BIT(id))
            link_stand_in(item, plan,
                          stand_in_for(item->exam, (cbr_library_id)id, older, plan->newer_major),
                          older);
    return best.forwarded | best.shared;
}

/* cuDNN's majors vary apart from CUDA's. Beside stand-ins, any CUDA's cuDNN 9 may serve. */
static bool link_cudnn(subject *item, repair *plan, int cuda_major, bool has_spare)
{
    cbr_question question = open_question(item, cuda_major);
    cbr_wants wants = wants_among(&question, CBR_BIT(CBR_CUDNN));
    const cbr_request *asked = wants.requests.count ? wants.requests.items[0] : NULL;
    int own_major = asked ? asked->min.part[0] : 0;
    const cbr_candidate *stand_in =
        own_major == 8 && !has_spare
            ? stand_in_at(item->exam, "cudnn-8-on-9", cudnn_8_soname(item->exam->arena))
            : NULL;
    if (!stand_in && !(own_major == 9 && plan->has_stand_ins))
        return false;
    cbr_request nine = {CBR_CUDNN, {1, {9}}, {1, {9}}};
    if (stand_in) {
        wants.requests = (cbr_list){0};
        cbr_list_add(question.arena, &wants.requests, &nine);
    }
    question.wants = &wants;
    cbr_choice choice = choose_cudnn_9(item->exam, question, plan->newer_major, cuda_major);
    link_choice(item, plan, &choice);
    if (choice.cuda_major && stand_in)
        link_stand_in(item, plan, stand_in, cuda_major);
    return choice.cuda_major != 0;
}

cbr_set link_stand_ins(subject *item, repair *plan, int cuda_major, cbr_set troubled,
                       cbr_set with_spares)
{
    const cbr_set cudnn = CBR_BIT(CBR_CUDNN);
    cbr_set lacking = troubled & ~with_spares & ~cudnn;
    cbr_set settled = lacking ? link_toolkit(item, plan, cuda_major, lacking) : 0;
    if (troubled & cudnn && link_cudnn(item, plan, cuda_major, with_spares & cudnn))
        settled |= cudnn;
    return settled;
}
