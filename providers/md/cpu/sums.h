/* Integer sums of forces. A worker adds to its own cache, and uses atomics only to empty it, so the
 * memory does not grow with workers times atoms. */
#ifndef PROVIDERS_MD_CPU_SUMS_H
#define PROVIDERS_MD_CPU_SUMS_H

#include "providers/md/common/force.h"

enum { LINE_SUMS = 64, MAX_CACHE_LINES = 512 };

/* The axes are kept apart, so that a cluster's forces are added as vectors. */
typedef struct sum_line {
    cbr_word words[3][LINE_SUMS];
} sum_line;

typedef struct sum_cache {
    sum_line *target;
    sum_line *lines;
    bool is_alone;                  /* no other worker adds to the target */
    uint32_t tags[MAX_CACHE_LINES]; /* the target's line plus one, or 0 */
} sum_cache;

static inline void empty_line(sum_cache *cache, uint32_t line)
{
    if (!cache->tags[line])
        return;
    sum_line *from = &cache->lines[line], *to = &cache->target[cache->tags[line] - 1];
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < LINE_SUMS; i++)
            if (from->words[axis][i])
                __atomic_fetch_add(&to->words[axis][i], from->words[axis][i], __ATOMIC_RELAXED);
    *from = (sum_line){{{0}}};
    cache->tags[line] = 0;
}

static inline void empty_cache(sum_cache *cache)
{
    for (uint32_t line = 0; line < MAX_CACHE_LINES; line++)
        empty_line(cache, line);
}

/* The line in which to add to the sum with this index. */
CBR_INLINE sum_line *line_for(sum_cache *cache, uint32_t index)
{
    if (cache->is_alone)
        return &cache->target[index / LINE_SUMS];
    uint32_t line = index / LINE_SUMS % MAX_CACHE_LINES;
    if (__builtin_expect(cache->tags[line] != index / LINE_SUMS + 1, false)) {
        empty_line(cache, line);
        cache->tags[line] = index / LINE_SUMS + 1;
    }
    return &cache->lines[line];
}

CBR_INLINE void add_force(sum_cache *cache, uint32_t index, rvec force)
{
    sum_line *line = line_for(cache, index);
    line->words[0][index % LINE_SUMS] += force_word(force.x);
    line->words[1][index % LINE_SUMS] += force_word(force.y);
    line->words[2][index % LINE_SUMS] += force_word(force.z);
}

static inline vec3 take_sum(sum_line *lines, uint32_t index)
{
    cbr_word(*words)[LINE_SUMS] = lines[index / LINE_SUMS].words;
    uint32_t i = index % LINE_SUMS;
    vec3 force = force_of_words(words[0][i], words[1][i], words[2][i]);
    words[0][i] = words[1][i] = words[2][i] = 0;
    return force;
}

#endif
