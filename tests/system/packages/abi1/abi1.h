/* The binary interface of the first release, as programs and providers built against it hold it.
 * Never edit these declarations, and never include <cubridge/...> beside them: if the test that
 * uses them fails, it is the library that has changed. */
#ifndef ABI1_H
#define ABI1_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ABI1_OK = 0, ABI1_INVALID_ARGUMENT = 28, ABI1_INDEX_OUT_OF_RANGE = 35 };
enum { ABI1_WARNING = 1, ABI1_ERROR = 2 };
enum { ABI1_HOST = 0, ABI1_F64 = 64, ABI1_VARIANT_R = 1 };

typedef struct abi1_report abi1_report;
typedef struct abi1_context abi1_context;

typedef struct abi1_diagnostic {
    int code, severity;
    const char *library, *path, *message, *fix;
} abi1_diagnostic;

typedef struct abi1_candidate {
    const char *name, *soname, *path, *version, *found_by, *reason;
    int code, cuda_major;
    bool selected, verified;
} abi1_candidate;

typedef struct abi1_allocator {
    size_t size;
    void *(*allocate)(void *user, size_t bytes, int memory);
    void (*release)(void *user, void *block, int memory);
    void *user;
} abi1_allocator;

typedef struct abi1_options {
    size_t size;
    int cuda_major;
    const char *cuda_path, *driver, *selection, *device, *architectures, *provider, *provider_path;
    int threads;
    const abi1_allocator *allocator;
} abi1_options;

typedef struct abi1_symbol {
    const char *name;
    void *pointer;
    bool optional;
} abi1_symbol;

typedef struct abi1_request {
    size_t size;
    const char *library, *min_version, *max_version;
    const abi1_symbol *symbols;
    size_t symbol_count;
} abi1_request;

typedef struct abi1_needs {
    size_t size;
    const char *capability;
    uint32_t capability_version;
    const abi1_request *libraries;
    size_t library_count;
} abi1_needs;

typedef struct abi1_info {
    size_t size;
    const char *provider, *module;
    int cuda_major, driver_version, device, architecture;
    const char *device_name, *device_uuid;
    int threads;
} abi1_info;

typedef struct abi1_binding {
    const void *table;
    void *session;
    uint32_t version;
} abi1_binding;

typedef struct abi1_host abi1_host;
struct abi1_host {
    size_t size;
    const abi1_info *info;
    const abi1_allocator *allocator;
    int (*load)(const abi1_host *host, const abi1_request *requests, size_t count,
                abi1_report *report);
    int (*diagnose)(abi1_report *report, int severity, int code, const char *message,
                    const char *fix);
    int (*driver_failed)(const abi1_host *host, const char *call, int result, abi1_report *report);
};

typedef struct abi1_capability {
    size_t size;
    const char *name;
    uint32_t version;
    const void *table;
    const abi1_request *libraries;
    size_t library_count;
} abi1_capability;

typedef struct abi1_provider {
    size_t size;
    uint32_t abi;
    const char *name;
    int cuda_major, min_driver_version;
    const abi1_capability *const *capabilities;
    size_t capability_count;
    int (*open)(const abi1_host *host, void **session, abi1_report *report);
    void (*close)(void *session);
} abi1_provider;

typedef struct abi1_assembler_config {
    size_t size;
    int precision;
    int32_t max_nall, max_frames;
} abi1_assembler_config;

typedef struct abi1_assemble_args {
    size_t size;
    int variant;
    uint32_t flags;
    int32_t nframes, nloc, nall, nnei;
    int memory;
    void *stream;
    const void *net_deriv, *in_deriv, *rij;
    const int32_t *nlist;
    void *force, *virial, *atom_virial;
} abi1_assemble_args;

typedef struct abi1_assemble_table {
    size_t size;
    int (*create)(void *session, const abi1_assembler_config *config, void **state,
                  abi1_report *report);
    void (*destroy)(void *state);
    int (*run)(void *state, const abi1_assemble_args *args, abi1_report *report);
    int (*wait)(void *state, void *stream, abi1_report *report);
} abi1_assemble_table;

abi1_report *cubridge_report_create(void);
void cubridge_report_destroy(abi1_report *report);
const abi1_diagnostic *cubridge_report_error(const abi1_report *report);
const abi1_candidate *cubridge_report_selected(const abi1_report *report, const char *library);
int cubridge_load(const abi1_options *options, const abi1_request *requests, size_t count,
                  abi1_report *report);
int cubridge_open(const abi1_options *options, const abi1_needs *needs, abi1_context **context,
                  abi1_report *report);
void cubridge_close(abi1_context *context);
const abi1_info *cubridge_context_info(const abi1_context *context);
int cubridge_bind(abi1_context *context, const char *capability, uint32_t version,
                  abi1_binding *binding, abi1_report *report);

__attribute__((visibility("default"))) const abi1_provider *
cubridge_provider_entry(uint32_t oldest_abi, uint32_t newest_abi);

#endif
