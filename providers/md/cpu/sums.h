/* Integer sums of forces. A worker adds to its own cache, and uses atomics only to empty it, so the
 * memory does not grow with workers times atoms. */
#ifndef PROVIDERS_MD_CPU_SUMS_H
#define PROVIDERS_MD_CPU_SUMS_H

#include "providers/md/common/force.h"

enum { LINE_SUMS = 64, MAX_CACHE_LINES = 512 };

typedef struct force_sum {
    cbr_word words[3];
} force_sum;

typedef struct sum_cache {
    force_sum *target;
    force_sum *sums;
    uint32_t tags[MAX_CACHE_LINES]; /* the target's line plus one, or 0 */
} sum_cache;

static inline void empty_line(sum_cache *cache, uint32_t line)
{
    force_sum *sums = cache->sums + (size_t)line * LINE_SUMS;
    for (size_t i = 0; cache->tags[line] && i < LINE_SUMS; i++) {
        for (int axis = 0; axis < 3; axis++) {
            if (sums[i].words[axis])
                __atomic_fetch_add(
                    &cache->target[(size_t)(cache->tags[line] - 1) * LINE_SUMS + i].words[axis],
                    sums[i].words[axis], __ATOMIC_RELAXED);
            sums[i].words[axis] = 0;
        }
    }
    cache->tags[line] = 0;
}

static inline void empty_cache(sum_cache *cache)
{
    for (uint32_t line = 0; line < MAX_CACHE_LINES; line++)
        if (cache->tags[line])
            empty_line(cache, line);
}

CBR_INLINE void add_force(sum_cache *cache, uint32_t index, rvec force)
{
    uint32_t line = index / LINE_SUMS % MAX_CACHE_LINES;
    if (__builtin_expect(cache->tags[line] != index / LINE_SUMS + 1, false)) {
        empty_line(cache, line);
        cache->tags[line] = index / LINE_SUMS + 1;
    }
    cbr_word *words = cache->sums[index % (LINE_SUMS * MAX_CACHE_LINES)].words;
    words[0] += force_word(force.x);
    words[1] += force_word(force.y);
    words[2] += force_word(force.z);
}

static inline vec3 take_sum(force_sum *sum)
{
    vec3 force = force_of_words(sum->words[0], sum->words[1], sum->words[2]);
    *sum = (force_sum){{0}};
    return force;
}

#endif
