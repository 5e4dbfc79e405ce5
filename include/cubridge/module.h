/* Define the functions of <cubridge/function.h>, in C or C++, in the sources that you give to
 * cubridge_add_provider(). That links the code behind this header, which describes the module to
 * its host. docs/providers.md has more.
 *
 *     CUBRIDGE_DEFINE(saxpy, call, args)
 *     {
 *         ...
 *         return CUBRIDGE_OK;
 *     }
 *
 * In a CUDA module, the primary context of the chosen GPU is current during a call, and the
 * caller's is restored after it. Plain calls to the libraries for which cubridge has a link library
 * reach the copies that the host chose, on any thread, from the first opening on.
 *
 * Ownership: `call` and its arrays last until the function returns.
 *
 * Thread safety: a function runs on its caller's thread, and on several at once if the application
 * calls it so. Use a `call` on one thread at a time.
 *
 * Errors: a call fails if the function returns a failure, if one is in `call->status`, if the CUDA
 * runtime has an error pending, as after a refused launch, or if an exception escapes. Each is
 * diagnosed in the caller's report. A call with no array does not wait for its kernels, so a fault
 * in one is reported by a later call. */
#ifndef CUBRIDGE_MODULE_H
#define CUBRIDGE_MODULE_H

#include <cubridge/function.h>
#include <cubridge/provider.h>

#ifdef __cplusplus
#include <new>
#include <stdexcept>
extern "C" {
#endif

typedef struct cubridge_call {
    const cubridge_host *host; /* its `info` has the GPU, or the CPU's number of threads */
    cubridge_report *report;
    void *state;            /* as CUBRIDGE_ON_OPEN left it for this context, or NULL */
    cubridge_status status; /* the first failure */
} cubridge_call;

// NOLINTBEGIN(bugprone-macro-parentheses): `call` and `args` name parameters

/* Begins the definition of a function. The body sees `cubridge_call *call` and `NAME_args args`,
 * under the names that you give them, and returns a cubridge_status. */
#define CUBRIDGE_DEFINE(name, call, args)                                                         \
    static cubridge_status cubridge_body_of_##name(cubridge_call *, name##_args);                 \
    CUBRIDGE_REGISTER(cubridge_function_##name, &cubridge_signature_of_##name,                    \
                      cubridge_body_of_##name(                                                    \
                          cubridge_running, *CUBRIDGE_CAST(const name##_args *, cubridge_given))) \
    static cubridge_status cubridge_body_of_##name(cubridge_call *call __attribute__((unused)),   \
                                                   name##_args args __attribute__((unused)))

/* These two are optional, and begin definitions of the same kind, with no arguments. The first runs
 * when a context is opened, and may set `call->state`; if it fails, the host tries the next module.
 * The second runs when a context that did open is closed, though for a GPU not in a child of
 * fork(). */
#define CUBRIDGE_ON_OPEN(call) CUBRIDGE_DEFINE_EVENT(cubridge_on_open, call)
#define CUBRIDGE_ON_CLOSE(call) CUBRIDGE_DEFINE_EVENT(cubridge_on_close, call)

/* Makes a call to CUDA or to one of its libraries. Unless that gives zero, this diagnoses it and
 * returns from your function. */
#define CUBRIDGE_CHECK(call, ...)                                                           \
    do {                                                                                    \
        int cubridge_result = CUBRIDGE_CAST(int, (__VA_ARGS__));                            \
        if (cubridge_result != 0)                                                           \
            return cubridge_fail_cuda(call, cubridge_result, CUBRIDGE_TEXT_OF(__VA_ARGS__), \
                                      __FILE__, __LINE__);                                  \
    } while (0)

/* Diagnoses a failure of your own, with a message as for printf(), and returns `code`. */
cubridge_status cubridge_fail(cubridge_call *call, cubridge_status code, const char *fix,
                              const char *format, ...) __attribute__((format(printf, 4, 5)));

typedef enum cubridge_access {
    CUBRIDGE_SCRATCH = 0, /* nothing is copied, and the pointer only gives the type */
    CUBRIDGE_IN = 1,      /* copied to the GPU now */
    CUBRIDGE_OUT = 2,     /* copied back once the call has succeeded and the GPU has finished */
    CUBRIDGE_IN_OUT = 3
} cubridge_access;

/* Gives `count` elements that a kernel can use in place of the caller's at `pointer`, with the same
 * type. They come from the application's allocator, if it has one. The CPU gets the caller's own.
 *
 * The result is NULL if `count` is 0, and after any failure of the call. So ask for all of your
 * arrays, and then test `call->status`. */
#define CUBRIDGE_ARRAY(call, pointer, count, access)                                    \
    CUBRIDGE_CAST(__typeof__(&*(pointer)),                                              \
                  cubridge_array(call, #pointer, pointer, CUBRIDGE_CAST(size_t, count), \
                                 sizeof *(pointer), access))

/* The rest serves the macros. */

void *cubridge_array(cubridge_call *call, const char *name, const void *pointer, size_t count,
                     size_t element_size, cubridge_access access);
cubridge_status cubridge_fail_cuda(cubridge_call *call, int result, const char *expression,
                                   const char *file, int line);
cubridge_status cubridge_fail_thrown(cubridge_call *call, cubridge_status code, const char *what);

typedef struct cubridge_definition {
    const cubridge_signature *signature; /* NULL for opening and closing */
    cubridge_status (*run)(cubridge_call *call, const void *args);
} cubridge_definition;

#define CUBRIDGE_TEXT_OF(...) #__VA_ARGS__

#ifdef __cplusplus
#define CUBRIDGE_CAST(type, value) static_cast<type>(value)
#define CUBRIDGE_EXTERN extern "C"
#else
#define CUBRIDGE_CAST(type, value) ((type)(value))
#define CUBRIDGE_EXTERN extern
#endif

#if defined(__cplusplus) && defined(__cpp_exceptions)
#define CUBRIDGE_RETURN_GUARDED(call, value)                                                  \
    try {                                                                                     \
        return value;                                                                         \
    } catch (const std::bad_alloc &cubridge_thrown) {                                         \
        return cubridge_fail_thrown(call, CUBRIDGE_OUT_OF_MEMORY, cubridge_thrown.what());    \
    } catch (const std::invalid_argument &cubridge_thrown) {                                  \
        return cubridge_fail_thrown(call, CUBRIDGE_INVALID_ARGUMENT, cubridge_thrown.what()); \
    } catch (const std::exception &cubridge_thrown) {                                         \
        return cubridge_fail_thrown(call, CUBRIDGE_PROVIDER_FAILED, cubridge_thrown.what());  \
    } catch (...) {                                                                           \
        return cubridge_fail_thrown(call, CUBRIDGE_PROVIDER_FAILED, NULL);                    \
    }
#else
#define CUBRIDGE_RETURN_GUARDED(call, value) return value;
#endif

/* The linker gathers the definitions in one section. Each is a global symbol, so that a second
 * definition of a name does not link. */
#define CUBRIDGE_REGISTER(symbol, signature, value)                                                \
    static cubridge_status symbol##_run(cubridge_call *cubridge_running,                           \
                                        const void *cubridge_given                                 \
                                        __attribute__((unused))){CUBRIDGE_RETURN_GUARDED(          \
        cubridge_running, value)} CUBRIDGE_EXTERN const cubridge_definition symbol;                \
    const cubridge_definition symbol = {signature, symbol##_run};                                  \
    __attribute__((used,                                                                           \
                   section("cbr_definitions"))) static const cubridge_definition *symbol##_entry = \
        &(symbol);

#define CUBRIDGE_DEFINE_EVENT(symbol, call)                          \
    static cubridge_status symbol##_body(cubridge_call *);           \
    CUBRIDGE_REGISTER(symbol, NULL, symbol##_body(cubridge_running)) \
    static cubridge_status symbol##_body(cubridge_call *call __attribute__((unused)))

// NOLINTEND(bugprone-macro-parentheses)

#ifdef __cplusplus
}
#endif
#endif
