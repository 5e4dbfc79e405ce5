/* What a stand-in's list and its adapters share. The build defines OLD and NEW as the two majors,
 * CUDA's or cuDNN's, and OLD_SONAME and NEW_SONAME. */
#ifndef LOADER_FORWARD_STAND_IN_H
#define LOADER_FORWARD_STAND_IN_H

#include "loader/forward/forward.h"

#include <stddef.h>

extern forward_library cbr_stand_in;

/* Each library's adapters define it with this, giving their API's status for "not supported". */
#define STAND_IN(status)             \
    forward_library cbr_stand_in = { \
        .name = OLD_SONAME, .target = NEW_SONAME, .not_supported = (status)};

/* cuDNN 8's number for one of cuDNN 9's statuses. */
int cbr_old_status(int status);

/* These are the conditions and the rows of a list. */

#define LINK 0
#define ON(old, new) (OLD == (old) && NEW == (new))

#define IDENTICAL(name, result) RENAMED(name, name, result)

#define RENAMED(name, target, result) \
    TRAMPOLINE(EXPORTED, name, cbr_stand_in, #name, #target, result)

#define REFUSED(name, result)                                               \
    __attribute__((used, section(".cubridge.refused"),                      \
                   aligned(1))) static const char name_of_##name[] = #name; \
    TRAMPOLINE(EXPORTED, name, cbr_stand_in, name_of_##name, NULL, result)

#define ADAPTED(name, result) ASSEMBLE_FUNCTION(EXPORTED, #name, JUMP_TO("cbr_adapted_" #name))

#define TRANSLATED(name, parameters, arguments)                 \
    REAL(real_##name, name, int, parameters)                    \
    __attribute__((visibility("default"))) int name parameters; \
    int name parameters                                         \
    {                                                           \
        return cbr_old_status(real_##name arguments);           \
    }

/* These are for adapters. tools/dev/forward finds them by these macros' names, at the start of a
 * line. */

/* Declares `function` as the newer library's `target`. */
#define REAL(function, target, result, parameters)                    \
    __attribute__((visibility("hidden"))) result function parameters; \
    TRAMPOLINE(LOCAL, function, cbr_stand_in, #target, #target, status)

/* Begins a function that serves `name`: in the sets where its prototype has changed, or in all. */
#define ADAPTER(name, result, parameters) \
    result cbr_adapted_##name parameters; \
    result cbr_adapted_##name parameters
#define OVERRIDE ADAPTER

/* Any integer or pointer argument, as a call passes it. */
typedef intptr_t word;

#endif
