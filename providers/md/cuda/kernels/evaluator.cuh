/* What the kernels that run the evaluator share. All threads of a warp have the same program, so
 * they take its branches together. */
#ifndef PROVIDERS_MD_CUDA_KERNELS_EVALUATOR_CUH
#define PROVIDERS_MD_CUDA_KERNELS_EVALUATOR_CUH

#include "providers/md/cuda/kernels/common.cuh"

/* Returns the registers, with the uniforms loaded. Shared memory would be slower than the stack,
 * since the pair kernel needs it as cache. */
CBR_INLINE md_register *begin_program(const md_launch &launch, const md_program &program,
                                      md_register *stack)
{
    md_register *registers = stack;
    if (program.register_count > STACK_REGISTERS)
        registers = launch.custom->spare_registers +
                    size_t(thread_index()) * size_t(launch.custom->spare_stride);
    /* Each instruction would otherwise wait for the cache in its turn. */
    prefetch(program.code + min(8 * lane_index(), program.length));
    load_uniforms(&program, registers);
    return registers;
}

CBR_INLINE double checked_energy(const md_launch &launch, const md_program &program,
                                 md_register *registers, int32_t atom)
{
    double energy = program_result(&program, registers, 0, ENERGY_RESULT, 0);
    if (launch.with_energy && !launch.saturate && !isfinite(energy))
        atomicMax(&launch.progress->alarms.force_fault, fault_word(MD_BAD_ENERGY, atom));
    return energy;
}

#endif
