/* The parts of a module that cubridge_add_provider() builds. Each file uses only those above it. */
#ifndef LOADER_MODULE_MODULE_H
#define LOADER_MODULE_MODULE_H

#include "loader/base/arena.h"
#include "loader/module/driver.h"

#include <cubridge/module.h>

#include <sys/types.h>

/* A definition that gives way if the module has another. A weak reference would be shorter, but
 * gold gives a hidden one an address, and ld.so would bind any other to a library of the
 * application's. */
#define CBR_DEFAULT __attribute__((weak))

#define CBR_FIX_HOST_MEMORY "free some memory, or raise the limit that ulimit -v shows"

/* cubridge_add_provider() writes a file with these. */
extern const char cbr_module_name[];
extern const int cbr_module_major;

typedef struct module_session {
    const cubridge_host *host;
    void *state;

    /* Only a CUDA module has the rest. */
    module_driver driver;
    int device;
    void *context;
    pid_t process;
} module_session;

typedef struct module_call {
    cubridge_call shown; /* first, so that module.h's functions can find the rest */
    const module_session *session;
    const char *function;
    cbr_arena arena;
    cbr_list arrays;
} module_call;

/* libraries.c: the link libraries that the module calls. */
const cubridge_request *cbr_module_libraries(size_t *count);
cubridge_status cbr_module_attach(const cubridge_host *host, cubridge_report *report);

/* The library that answered `result` because it lacks `function`, or NULL. */
const char *cbr_module_library_lacking(const char *function, int result);

/* failures.c. Both return the call's first failure, if it has had one. */
cubridge_status cbr_module_driver_status(module_call *call, const char *name, int result);
cubridge_status cbr_module_runtime_status(module_call *call);

#define CBR_CALL_DRIVER(call, function, ...) \
    cbr_module_driver_status(call, #function, (call)->session->driver.function(__VA_ARGS__))

/* arrays.c: waits for the GPU, copies the results back unless the call has failed, and frees. */
void cbr_module_return_arrays(module_call *call);

/* call.c: makes the session's context current, and then the caller's again. */
cubridge_status cbr_module_enter(module_call *call);
void cbr_module_leave(const module_call *call);

/* Runs a definition between those two. If `state` is not NULL, it gets the call's. */
cubridge_status cbr_module_run(const module_session *session, const cubridge_definition *definition,
                               const void *args, void **state, cubridge_report *report);

/* session.c: the provider's functions. gpu_code.c gives it the module's first fat binary. */
extern const void *cbr_module_gpu_code;
cubridge_status cbr_module_open(const cubridge_host *host, void **opened, cubridge_report *report);
void cbr_module_close(void *opened);

#endif
