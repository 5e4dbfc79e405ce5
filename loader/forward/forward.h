/* Forwarding: a function that is one indirect jump, through a slot that is filled on first use.
 *
 * The slot starts out at code that saves the arguments and calls cbr_forward_bind(). If there is
 * nothing to bind to, the slot stays as it is, and each call gets a result that says so. */
#ifndef LOADER_FORWARD_FORWARD_H
#define LOADER_FORWARD_FORWARD_H

#include <stdbool.h>
#include <stdint.h>

typedef enum forward_result { RETURNS_status, RETURNS_text, RETURNS_zero } forward_result;

typedef struct forward_library {
    const char *name;   /* the loader's name for it, or a stand-in's own soname */
    const char *target; /* the soname behind a stand-in */
    int unavailable;    /* its API's statuses for a missing library and a missing function */
    int not_supported;

    /* Only a link library has these. */
    bool is_of_driver;     /* and so of no CUDA major */
    bool needs_no_runtime; /* its users are not told of a static runtime that cannot start */
    struct link_outcome *outcome;
    struct forward_slot *last_missing;
} forward_library;

typedef struct forward_slot {
    void (*address)(void); /* first, for the jump */
    forward_library *library;
    const char *name;
    const char *target; /* NULL if it is refused */
    forward_result result;
    bool has_complained;

    /* Only a link library has these. */
    const struct link_limits *limits; /* NULL if every release has the same function */
    char *diagnosis;                  /* of why it cannot be called, once that has been asked */
} forward_slot;

/* A function returns this struct in two registers. */
typedef struct forward_binding {
    void *address;
    intptr_t result; /* if there is no address */
} forward_binding;

void cbr_forward_first_call(void);
forward_binding cbr_forward_bind(forward_slot *slot);

/* Stand-ins and link libraries each define this. It may run on many threads at once. */
forward_binding cbr_forward_find(forward_slot *slot);

static inline forward_binding forward_failure(const forward_slot *slot, int status,
                                              const char *text)
{
    forward_binding failure = {0};
    if (slot->result != RETURNS_zero)
        failure.result = slot->result == RETURNS_text ? (intptr_t)text : status;
    return failure;
}

/* The slot's address goes in a register that no call passes an argument in. */
#if defined(__x86_64__)
#define JUMP_THROUGH(slot) "lea " slot "(%rip), %r11\n jmp *(%r11)"
#define JUMP_TO(function) "jmp " function
#elif defined(__aarch64__)
#define JUMP_THROUGH(slot) \
    "adrp x16, " slot "\n add x16, x16, :lo12:" slot "\n ldr x17, [x16]\n br x17"
#define JUMP_TO(function) "b " function
#else
#error "forwarding is written for x86-64 and aarch64"
#endif

#define HIDDEN(name) ".globl " name "\n.hidden " name "\n"
#define EXPORTED(name) ".globl " name "\n"
#define LOCAL(name) ""

#define ASSEMBLE_FUNCTION(scope, name, code)                                                  \
    __asm__(".pushsection .text\n.balign 16\n" scope(name) ".type " name ", %function\n" name \
                                                           ":\n" code "\n.size " name         \
                                                           ", . - " name "\n.popsection");

/* Defines the function `symbol`, which goes to `target` in `library`. Messages call it `name`. */
#define TRAMPOLINE(scope, symbol, library, name, target, result) \
    LIMITED_TRAMPOLINE(scope, symbol, library, name, target, result, 0)

#define LIMITED_TRAMPOLINE(scope, symbol, library, name, target, result, limits)            \
    __attribute__((used)) static forward_slot slot_##symbol = {                             \
        cbr_forward_first_call, &(library), name, target, RETURNS_##result, false, limits}; \
    ASSEMBLE_FUNCTION(scope, #symbol, JUMP_THROUGH("slot_" #symbol))

#endif
