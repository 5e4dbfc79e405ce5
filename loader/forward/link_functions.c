/* A link library's functions. The build names its LIST, and its LIBRARY in link.h. */
#include "loader/forward/link.h"

#define LINK 1
#define ON(old, new) 0

/* They are hidden, or the real cuBLAS's calls into cuBLASLt would come here. */
#define IDENTICAL(name, result) TRAMPOLINE(HIDDEN, name, LIBRARY, #name, #name, result)

/* This is for a function that link_LIBRARY.c defines itself, and calls under another name. */
#define WRAPPED(name, result) TRAMPOLINE(HIDDEN, cbr_real_##name, LIBRARY, #name, #name, result)

/* A provider module learns from this section which libraries it calls. */
__attribute__((used, section("cbr_linked"))) static forward_library *const linked = &LIBRARY;

#include LIST
