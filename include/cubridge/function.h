/* Call functions of your own, which cubridge_add_provider() has built for each CUDA major and for
 * the CPU. <cubridge/module.h> is for the sources that define them. docs/providers.md has more.
 *
 *     CUBRIDGE_FUNCTION(saxpy, { int count; float a; const float *x; float *y; });
 *
 *     CUBRIDGE_OPEN(my_kernels, NULL, &context, report);
 *     saxpy(context, (saxpy_args){count, 2, x, y}, report);
 *
 * Ownership: the context is the caller's, as in context.h. A call keeps none of its arguments.
 *
 * Thread safety: as in context.h. Calls on one context do not wait for each other.
 *
 * Errors: a module that lacks the function gives CUBRIDGE_CAPABILITY_MISSING, and one that was
 * built with other arguments gives CUBRIDGE_PROVIDER_INCOMPATIBLE. The rest are the function's. */
#ifndef CUBRIDGE_FUNCTION_H
#define CUBRIDGE_FUNCTION_H

#include <cubridge/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Declares the struct NAME_args, with the members in the braces, and the application's function
 *
 *     cubridge_status NAME(cubridge_context *context, NAME_args args, cubridge_report *report)
 *
 * Put it in a header that the application and the provider's sources both include. */
#define CUBRIDGE_FUNCTION(name, ...)                                                             \
    struct name##_args __VA_ARGS__;                                                              \
    __attribute__((unused)) static const cubridge_signature cubridge_signature_of_##name = {     \
        #name, #__VA_ARGS__, sizeof(struct name##_args)};                                        \
    __attribute__((unused)) static inline cubridge_status name(cubridge_context *name##_context, \
                                                               struct name##_args name##_given,  \
                                                               cubridge_report *name##_report)   \
    {                                                                                            \
        return cubridge_call_function(name##_context, &cubridge_signature_of_##name,             \
                                      &name##_given, name##_report);                             \
    }                                                                                            \
    typedef struct name##_args name##_args

/* cubridge_open(), among the modules of cubridge_add_provider(PROVIDER). The CMake target of that
 * name defines CUBRIDGE_MODULES_<PROVIDER>, so link it. */
#define CUBRIDGE_OPEN(provider, options, context, report) \
    CUBRIDGE_OPEN_FOR(provider, options, &cubridge_needs_functions, context, report)

/* The same with needs of your own, such as a capability whose table you have written by hand. */
#define CUBRIDGE_OPEN_FOR(provider, options, needs, context, report)                          \
    cubridge_open_own(CUBRIDGE_MODULES_##provider, &cubridge_needs_functions, options, needs, \
                      context, report)

/* cubridge_open(), among the modules in `folder`. That is relative to an install's prefix, such as
 * "lib/cubridge/app-kernels", and is looked for from the program or shared library that holds the
 * constant `landmark`. docs/providers.md has the order. options.provider_path overrides it. */
cubridge_status cubridge_open_own(const char *folder, const void *landmark,
                                  const cubridge_options *options, const cubridge_needs *needs,
                                  cubridge_context **context, cubridge_report *report);

/* The rest serves the macros. */

#define CUBRIDGE_FUNCTIONS "cubridge.functions"
#define CUBRIDGE_FUNCTIONS_VERSION 1

/* Each file has its own copy, which therefore also serves as a landmark. */
__attribute__((unused)) static const cubridge_needs cubridge_needs_functions = {
    sizeof(cubridge_needs), CUBRIDGE_FUNCTIONS, CUBRIDGE_FUNCTIONS_VERSION, NULL, 0};

/* This struct never grows. */
typedef struct cubridge_signature {
    const char *name;
    const char *members; /* as they were written */
    size_t args_size;
} cubridge_signature;

typedef struct cubridge_functions_table {
    size_t size;
    cubridge_status (*call)(void *session, const cubridge_signature *signature, const void *args,
                            cubridge_report *report);
} cubridge_functions_table;

cubridge_status cubridge_call_function(cubridge_context *context,
                                       const cubridge_signature *signature, const void *args,
                                       cubridge_report *report);

#ifdef __cplusplus
}
#endif
#endif
