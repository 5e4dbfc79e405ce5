#include "providers/runtime/cpu/isa.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[ISA_COUNT] = {"baseline", "avx2", "avx512"};

static cpu_isa best_available(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2"))
        return ISA_AVX2;
#endif
    return ISA_BASELINE;
}

cubridge_status cbr_choose_isa(cpu_isa *isa, error_sink errors)
{
    const char *cap = secure_getenv("CUBRIDGE_CPU_ISA");
    *isa = best_available();
    if (!cap || !*cap)
        return CUBRIDGE_OK;
    for (cpu_isa each = ISA_BASELINE; each <= ISA_AVX512; each++) {
        if (strcmp(cap, names[each]) == 0) {
            *isa = each < *isa ? each : *isa;
            return CUBRIDGE_OK;
        }
    }
    return cbr_raise(errors, CUBRIDGE_INVALID_SETTING,
                     "set it to baseline, avx2 or avx512, or unset it",
                     "CUBRIDGE_CPU_ISA is \"%.64s\"", cap);
}
