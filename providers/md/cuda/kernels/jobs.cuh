/* Several stages in one kernel, where each needs all of the one before. Blocks draw numbered jobs,
 * and wait until the earlier stages' are done. Only a running block can hold a job, and it waits
 * only for lower numbers, so this ends however few of the blocks fit the GPU at once. */
#ifndef PROVIDERS_MD_CUDA_KERNELS_JOBS_CUH
#define PROVIDERS_MD_CUDA_KERNELS_JOBS_CUH

#include "providers/md/cuda/kernels/common.cuh"

/* Every thread of the kernel makes the same calls, and last that of run_last_stage(). */
struct job_queue {
    md_job_counts *counts;
    int32_t drawn;       /* the number that this block holds */
    int32_t stage_start; /* the first number of the present stage */
    int32_t seen;        /* this block knows that the jobs below this are done */
};

/* A full fence, which is all that older GPUs have, takes about half a microsecond longer. */
CBR_INLINE void release_one(int32_t *count)
{
#if __CUDA_ARCH__ >= 700
    asm volatile("red.release.gpu.add.s32 [%0], 1;" ::"l"(count) : "memory");
#else
    __threadfence();
    atomicAdd(count, 1);
#endif
}

CBR_INLINE int32_t peek(const int32_t *count)
{
    return *static_cast<const volatile int32_t *>(count);
}

/* The result must be used. Otherwise CUDA 11.8's assembler drops the load and its effect on the L1
 * cache, from which the block then reads what was there before the earlier stages. */
[[nodiscard]] CBR_INLINE int32_t acquire(const int32_t *count)
{
#if __CUDA_ARCH__ >= 700
    int32_t seen;
    asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(seen) : "l"(count) : "memory");
#else
    int32_t seen = peek(count);
    __threadfence();
#endif
    return seen;
}

/* Acquiring empties the L1 cache, which other blocks are using, so the waiting is done without. */
CBR_INLINE void acquire_when(const int32_t *count, int32_t least)
{
    do {
        while (peek(count) < least) {
#if __CUDA_ARCH__ >= 700
            __nanosleep(100);
#endif
        }
    } while (acquire(count) < least);
}

CBR_INLINE int32_t draw_job(md_job_counts *counts, bool reports_last)
{
    __shared__ int32_t drawn;
    __syncthreads();
    if (threadIdx.x == 0) {
        int32_t number = atomicAdd(&counts->drawn, 1);
        if (reports_last)
            release_one(&counts->finished);
        drawn = number;
    }
    __syncthreads();
    return uniform(drawn);
}

CBR_INLINE job_queue join_queue(md_job_counts *counts)
{
    return {counts, draw_job(counts, false), 0, 0};
}

/* A job calls this before it touches what the earlier stages do. It may get ready until then. */
CBR_INLINE void await_earlier_stages(job_queue &queue)
{
    if (queue.seen == queue.stage_start)
        return;
    if (threadIdx.x == 0)
        acquire_when(&queue.counts->finished, queue.stage_start);
    __syncthreads();
    queue.seen = queue.stage_start;
}

/* Between them, the blocks call work(job) for each job from 0 to `jobs`. */
template <typename Work>
CBR_INLINE void run_stage(job_queue &queue, int32_t jobs, Work work, bool is_awaited = true)
{
    int32_t end = queue.stage_start + jobs;
    for (; queue.drawn < end; queue.drawn = draw_job(queue.counts, is_awaited)) {
        work(queue.drawn - queue.stage_start);
        await_earlier_stages(queue);
    }
    queue.stage_start = end;
}

/* This has at least one job. Each block draws one number too many, and the last to do so leaves the
 * counts zeroed for the next launch. */
template <typename Work> CBR_INLINE void run_last_stage(job_queue &queue, int32_t jobs, Work work)
{
    run_stage(queue, jobs, work, false);
    if (threadIdx.x == 0 && queue.drawn == queue.stage_start + int32_t(gridDim.x) - 1)
        queue.counts->drawn = queue.counts->finished = 0;
}

#endif
