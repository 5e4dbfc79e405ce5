/* What runs between a caller and a function that has not been bound yet. */
#include "loader/forward/forward.h"

/* The arguments that are on the stack are left where they are. A call that cannot be made also
 * gets zeros in the registers that return a floating-point or a complex number. */
#if defined(__x86_64__)
#define FIRST_CALL                                                              \
    ".cfi_startproc\n"                                                          \
    "sub $184, %rsp\n .cfi_adjust_cfa_offset 184\n"                             \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movaps %xmm\\n, 16 * \\n(%rsp)\n .endr\n" \
    "mov %rdi, 128(%rsp)\n mov %rsi, 136(%rsp)\n mov %rdx, 144(%rsp)\n"         \
    "mov %rcx, 152(%rsp)\n mov %r8, 160(%rsp)\n mov %r9, 168(%rsp)\n"           \
    "mov %r11, %rdi\n call cbr_forward_bind\n"                                  \
    "mov %rax, %r11\n mov %rdx, %rax\n"                                         \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movaps 16 * \\n(%rsp), %xmm\\n\n .endr\n" \
    "mov 128(%rsp), %rdi\n mov 136(%rsp), %rsi\n mov 144(%rsp), %rdx\n"         \
    "mov 152(%rsp), %rcx\n mov 160(%rsp), %r8\n mov 168(%rsp), %r9\n"           \
    "add $184, %rsp\n .cfi_adjust_cfa_offset -184\n"                            \
    "test %r11, %r11\n jz 1f\n jmp *%r11\n"                                     \
    "1: xorps %xmm0, %xmm0\n xorps %xmm1, %xmm1\n ret\n"                        \
    ".cfi_endproc"
#else
#define FIRST_CALL                                                            \
    ".cfi_startproc\n"                                                        \
    "stp x29, x30, [sp, -224]!\n"                                             \
    ".cfi_def_cfa_offset 224\n .cfi_offset 29, -224\n .cfi_offset 30, -216\n" \
    "mov x29, sp\n"                                                           \
    "stp x0, x1, [sp, 16]\n stp x2, x3, [sp, 32]\n stp x4, x5, [sp, 48]\n"    \
    "stp x6, x7, [sp, 64]\n str x8, [sp, 80]\n"                               \
    "stp q0, q1, [sp, 96]\n stp q2, q3, [sp, 128]\n"                          \
    "stp q4, q5, [sp, 160]\n stp q6, q7, [sp, 192]\n"                         \
    "mov x0, x16\n bl cbr_forward_bind\n"                                     \
    "mov x17, x0\n mov x16, x1\n"                                             \
    "ldp q0, q1, [sp, 96]\n ldp q2, q3, [sp, 128]\n"                          \
    "ldp q4, q5, [sp, 160]\n ldp q6, q7, [sp, 192]\n"                         \
    "ldp x0, x1, [sp, 16]\n ldp x2, x3, [sp, 32]\n ldp x4, x5, [sp, 48]\n"    \
    "ldp x6, x7, [sp, 64]\n ldr x8, [sp, 80]\n"                               \
    "ldp x29, x30, [sp], 224\n"                                               \
    ".cfi_def_cfa_offset 0\n .cfi_restore 29\n .cfi_restore 30\n"             \
    "cbz x17, 1f\n br x17\n"                                                  \
    "1: mov x0, x16\n movi v0.2d, 0\n movi v1.2d, 0\n ret\n"                  \
    ".cfi_endproc"
#endif

ASSEMBLE_FUNCTION(HIDDEN, "cbr_forward_first_call", FIRST_CALL)

/* Threads that race here store the same address, and an aligned word is read whole. */
__attribute__((used)) forward_binding cbr_forward_bind(forward_slot *slot)
{
    forward_binding binding = cbr_forward_find(slot);
    if (binding.address)
        __atomic_store_n((void **)&slot->address, binding.address, __ATOMIC_RELEASE);
    return binding;
}
