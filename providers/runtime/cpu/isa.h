/* The instruction sets that kernels are compiled for. All give the same bits. */
#ifndef PROVIDERS_RUNTIME_CPU_ISA_H
#define PROVIDERS_RUNTIME_CPU_ISA_H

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

/* Applies X(enumerator, name, ...) to each set that is compiled. */
#ifdef __x86_64__
#define WIDER_ISAS(X, ...) X(ISA_AVX2, avx2, __VA_ARGS__) X(ISA_AVX512, avx512, __VA_ARGS__)
#else
#define WIDER_ISAS(X, ...)
#endif
#define EACH_ISA(X, ...) X(ISA_BASELINE, baseline, __VA_ARGS__) WIDER_ISAS(X, __VA_ARGS__)

/* These declare a kernel's copies in both precisions, and list them for a table by set. */
#define DECLARE_COPIES(id, isa, type, name) type cbr_##name##_32_##isa, cbr_##name##_64_##isa;
#define LIST_COPIES(id, isa, name) [id] = {cbr_##name##_32_##isa, cbr_##name##_64_##isa},

#endif
