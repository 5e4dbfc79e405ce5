/* A link library's functions. The build gives its NAME, its LIST, and its LIBRARY in link.h. */
#include "loader/forward/link.h"

#include <stddef.h>

#define LINK 1
#define ON(old, new) 0

/* They are hidden, or the real cuBLAS's calls into cuBLASLt would come here. */
#define IDENTICAL(name, result) TRAMPOLINE(HIDDEN, name, LIBRARY, #name, #name, result)

/* This is for a function that link_LIBRARY.c defines itself, and calls under another name. */
#define WRAPPED(name, result) TRAMPOLINE(HIDDEN, cbr_real_##name, LIBRARY, #name, #name, result)

/* Only `releases` have this function. The other arguments are its detours. */
#define PARTIAL(name, result, releases, ...) LIMITED(name, #name, result, releases, __VA_ARGS__)

/* Two `releases` declare this function differently, and the caller may have had either header. */
#define AMBIGUOUS(name, result, releases) LIMITED(name, NULL, result, releases, {0})

#define LIMITED(name, target, result, releases, ...)                           \
    static const link_detour detours_of_##name[] = {__VA_ARGS__};              \
    static const link_limits limits_of_##name = {releases, detours_of_##name}; \
    LIMITED_TRAMPOLINE(HIDDEN, name, LIBRARY, #name, target, result, &limits_of_##name)

/* This function puts a status into words, which is where programs will show a diagnosis. */
#define DESCRIBES(name, result)                                     \
    WRAPPED(name, result)                                           \
    const char *cbr_real_##name(int status);                        \
    const char *name(int status);                                   \
    const char *name(int status)                                    \
    {                                                               \
        const char *diagnosis = cbr_link_explain(&LIBRARY, status); \
        return diagnosis ? diagnosis : cbr_real_##name(status);     \
    }

/* From this section, a program or a provider module learns which libraries it calls. */
__attribute__((used, section("cbr_linked"))) static forward_library *const linked = &LIBRARY;

/* From this note, cuprobe learns the same. Linkers and strip keep notes that nothing refers to.
 * The note refers to the entry above, which lld's --gc-sections would otherwise drop. */
__asm__(".pushsection .note.cubridge, \"a\", %note\n"
        ".balign 4\n"
        ".long 2f - 1f, 4f - 3f, 1\n"
        "1: .asciz \"cubridge\"\n"
        "2: .balign 4\n"
        "3: .asciz \"cubridge::" NAME "\"\n"
        ".balign 4\n"
        ".long linked - .\n"
        "4:\n"
        ".popsection");

#include LIST
