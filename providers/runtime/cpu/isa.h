/* The instruction sets that kernels are compiled for. All give the same bits. */
#ifndef PROVIDERS_CPU_ISA_H
#define PROVIDERS_CPU_ISA_H

#include "providers/runtime/common/fail.h"

typedef enum cpu_isa { ISA_BASELINE, ISA_AVX2, ISA_AVX512 } cpu_isa;
enum { ISA_COUNT = ISA_AVX512 + 1 };

/* The best that this processor has and CUBRIDGE_CPU_ISA allows. */
cubridge_status cbr_choose_isa(cpu_isa *isa, error_sink errors);

/* In a source that is compiled for each precision and instruction set, names each copy apart, as
 * cbr_NAME_32_avx2 and so on. */
#define KERNEL_NAME(name) KERNEL_NAME_EXPAND(name, CBR_PRECISION, CBR_ISA)
#define KERNEL_NAME_EXPAND(name, precision, isa) KERNEL_NAME_PASTE(name, precision, isa)
#define KERNEL_NAME_PASTE(name, precision, isa) cbr_##name##_##precision##_##isa

#endif
