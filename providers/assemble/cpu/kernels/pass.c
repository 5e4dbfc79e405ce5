/* The pass over a frame's slots. A chunk is first read into a dense list of terms, so that the
 * loops that convert and add them have no branches, and become vector instructions. */
#include "providers/assemble/cpu/kernels/job.h"

typedef struct chunk_terms {
    real terms[CHUNK_SIZE][ALL_VALUES];
    int32_t neighbours[CHUNK_SIZE];
    int count;
    int levels[QUANTITIES];
    uint32_t centre;
    cbr_word faulty_slot;
} chunk_terms;

CBR_INLINE void append_slot(chunk_terms *chunk, int count, const slot_terms *slot, bool virial)
{
    real *terms = chunk->terms[count];
    for (int a = 0; a < 3; a++) {
        terms[a] = slot->p[a];
        for (int b = 0; virial && b < 3; b++)
            terms[FORCE_VALUES + 3 * a + b] = slot->p[a] * slot->r[b];
    }
}

CBR_INLINE void read_slots(const frame_view *frame, uint32_t index, int width, bool virial,
                           chunk_terms *restrict chunk)
{
    chunk_span span = locate_chunk(frame, index);
    int count = 0;
    int levels[QUANTITIES] = {0, 0};
    chunk->faulty_slot = NOWHERE;
    for (size_t slot = span.first_slot; slot < span.first_slot + (size_t)span.length; slot++) {
        int32_t neighbour = frame->nlist[slot];
        if (neighbour < 0 && frame->skip_empty)
            continue;
        slot_terms terms = evaluate_slot(
            frame->net_deriv + slot * (size_t)width, frame->in_deriv + slot * (size_t)width * 3,
            virial && neighbour >= 0 ? frame->rij + slot * 3 : NULL, width);
        if (slot_is_faulty(frame, &terms, neighbour)) {
            chunk->faulty_slot = slot;
            break;
        }
        if (terms.levels[FORCE] == 0)
            continue;
        levels[FORCE] = larger(levels[FORCE], terms.levels[FORCE]);
        levels[VIRIAL] = larger(levels[VIRIAL], terms.levels[VIRIAL]);
        append_slot(chunk, count, &terms, virial);
        chunk->neighbours[count++] = neighbour;
    }
    chunk->count = count;
    chunk->centre = span.centre;
    memcpy(chunk->levels, levels, sizeof levels);
}

/* Each case gets a loop of its own, with constant sizes. */
static void read_chunk(const frame_view *frame, uint32_t index, chunk_terms *chunk)
{
    if (frame->width == CUBRIDGE_VARIANT_A && frame->rij)
        read_slots(frame, index, CUBRIDGE_VARIANT_A, true, chunk);
    else if (frame->width == CUBRIDGE_VARIANT_A)
        read_slots(frame, index, CUBRIDGE_VARIANT_A, false, chunk);
    else if (frame->rij)
        read_slots(frame, index, CUBRIDGE_VARIANT_R, true, chunk);
    else
        read_slots(frame, index, CUBRIDGE_VARIANT_R, false, chunk);
}

void KERNEL_NAME(predict_bounds)(void *context, worker_id worker)
{
    (void)worker;
    frame_job *job = context;
    int levels[QUANTITIES][SAMPLE_SIZE] = {{0}};
    for (uint32_t stratum = 0; stratum < SAMPLE_SIZE; stratum++) {
        uint32_t index = sampled_chunk(stratum, job->frame.chunks);
        if (index == NO_CHUNK)
            continue;
        chunk_terms chunk;
        read_chunk(&job->frame, index, &chunk);
        levels[FORCE][stratum] = chunk.levels[FORCE];
        levels[VIRIAL][stratum] = chunk.levels[VIRIAL];
    }
    for (int quantity = 0; quantity < QUANTITIES; quantity++) {
        int top = 0;
        int weight = 0;
        for (int i = 0; i < SAMPLE_SIZE; i++)
            top = larger(top, levels[quantity][i]);
        for (int i = 0; i < SAMPLE_SIZE; i++)
            weight += sample_weight(levels[quantity][i], top);
        job->bounds[quantity] = predicted_bound(top, weight, job->frame.chunks);
    }
}

/* The scale of each of a slot's terms, laid out as vector instructions want it. */
typedef struct term_scales {
    real first[ALL_VALUES];
    real second[ALL_VALUES];
    real fraction;
} term_scales;

static term_scales spread_scales(const fixed_scale scales[QUANTITIES])
{
    term_scales spread = {.fraction = scales[FORCE].fraction_factor};
    for (int value = 0; value < ALL_VALUES; value++) {
        spread.first[value] = scales[VIRIAL].factors[0];
        spread.second[value] = scales[VIRIAL].factors[1];
    }
    /* Choosing the scale within one loop is miscompiled by GCC 12's vectoriser. */
    for (int value = 0; value < FORCE_VALUES; value++) {
        spread.first[value] = scales[FORCE].factors[0];
        spread.second[value] = scales[FORCE].factors[1];
    }
    return spread;
}

/* Where a worker adds. Alone, it has the frame's sums to itself. In company it adds to its
 * cache, and pays for atomics only when an atom leaves that. */
typedef struct sum_target {
    cbr_word *shared;
    const worker_scratch *cache;
    size_t lines; /* 0 for a worker that is alone */
} sum_target;

enum { NO_ATOM = -1 };

static void write_back(sum_target target, size_t line, assemble_outputs outputs)
{
    size_t stride = ATOM_STRIDE(outputs, LIMBS);
    cbr_word *cached = target.cache->cached_sums + line * stride;
    int32_t atom = target.cache->cached_atoms[line];
    for (int word = 0; atom != NO_ATOM && word < ATOM_VALUES(outputs) * LIMBS; word++)
        __atomic_fetch_add(target.shared + (size_t)atom * stride + word, cached[word],
                           __ATOMIC_RELAXED);
}

CBR_INLINE cbr_word *sums_of(sum_target target, int32_t atom, assemble_outputs outputs)
{
    size_t stride = ATOM_STRIDE(outputs, LIMBS);
    if (target.lines == 0)
        return target.shared + (size_t)atom * stride;

    size_t line = (size_t)atom & (target.lines - 1);
    cbr_word *cached = target.cache->cached_sums + line * stride;
    if (target.cache->cached_atoms[line] != atom) {
        write_back(target, line, outputs);
        target.cache->cached_atoms[line] = atom;
        memset(cached, 0, stride * sizeof *cached);
    }
    return cached;
}

typedef cbr_word slot_words[LIMBS][ALL_VALUES];

CBR_INLINE void convert_terms(const real *terms, const term_scales *scales, int values,
                              slot_words words)
{
#pragma omp simd
    for (int value = 0; value < values; value++) {
        real term = scaled(terms[value], scales->first[value], scales->second[value]);
        for (int limb = 0; limb < LIMBS; limb++)
            words[limb][value] = limb_of(term, limb, scales->fraction);
    }
}

CBR_INLINE void add_words(cbr_word *restrict sums, slot_words words, int values)
{
    for (int limb = 0; limb < LIMBS; limb++)
#pragma omp simd
        for (int value = 0; value < values; value++)
            sums[limb * values + value] += words[limb][value];
}

CBR_INLINE void add_slots(const chunk_terms *chunk, const term_scales *scales, sum_target target,
                          assemble_outputs outputs, cbr_word *virial)
{
    int values = outputs == FORCE_ONLY ? FORCE_VALUES : ALL_VALUES;
    cbr_word totals[LIMBS * ALL_VALUES] = {0};
    for (int pair = 0; pair < chunk->count; pair++) {
        slot_words words;
        convert_terms(chunk->terms[pair], scales, values, words);
        add_words(totals, words, values);
        if (chunk->neighbours[pair] >= 0)
            add_words(sums_of(target, chunk->neighbours[pair], outputs), words,
                      ATOM_VALUES(outputs));
    }

    cbr_word *centre = sums_of(target, (int32_t)chunk->centre, outputs);
    for (int limb = 0; limb < LIMBS; limb++) {
        for (int value = 0; value < FORCE_VALUES; value++)
            centre[limb * ATOM_VALUES(outputs) + value] -= totals[limb * values + value];
        for (int value = FORCE_VALUES; value < values; value++)
            virial[limb * VIRIAL_VALUES + value - FORCE_VALUES] += totals[limb * values + value];
    }
}

static void add_chunk(const chunk_terms *chunk, const term_scales *scales, sum_target target,
                      assemble_outputs outputs, cbr_word *virial)
{
    if (outputs == ATOM_VIRIALS)
        add_slots(chunk, scales, target, ATOM_VIRIALS, virial);
    else if (outputs == TOTAL_VIRIAL)
        add_slots(chunk, scales, target, TOTAL_VIRIAL, virial);
    else
        add_slots(chunk, scales, target, FORCE_ONLY, virial);
}

/* Terms beyond a predicted bound make nonsense, but the histogram then has the sums made again. */
void KERNEL_NAME(accumulate)(void *context, worker_id worker)
{
    const frame_job *job = context;
    worker_scratch *own = &job->scratch->workers[worker.index];
    sum_target target = {.shared = job->sums.atoms,
                         .cache = own,
                         .lines = worker.count > 1 ? cache_lines_for(job->frame.nall) : 0};
    term_scales scales = spread_scales(job->scales);
    for (size_t line = 0; line < target.lines; line++)
        own->cached_atoms[line] = NO_ATOM;

    work_share share = share_of(job->frame.chunks, worker);
    for (size_t index = share.begin; index < share.end && own->faults.slot == NOWHERE; index++) {
        chunk_terms chunk;
        read_chunk(&job->frame, (uint32_t)index, &chunk);
        own->faults.slot = chunk.faulty_slot;
        add_to_histogram(own->tally.histogram[FORCE], chunk.levels[FORCE]);
        add_to_histogram(own->tally.histogram[VIRIAL], chunk.levels[VIRIAL]);
        if (chunk.count > 0)
            add_chunk(&chunk, &scales, target, job->outputs, own->tally.virial);
    }
    for (size_t line = 0; line < target.lines; line++)
        write_back(target, line, job->outputs);
}
