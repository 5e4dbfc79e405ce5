/* What the handles cubridge_assembler, cubridge_md and cubridge_potential have in common. Each is a
 * small struct of the caller's, which holds a provider's table and that provider's own object.
 *
 * Ownership: a handle needs no initialising before its creation. A creation that fails leaves it
 * zeroed, and so does destroying it. A copy is not told of that, so destroy a handle once and use
 * no copy afterwards.
 *
 * Thread safety: as the capability's header says.
 *
 * Errors: a call on a handle that is NULL or zeroed gives CUBRIDGE_INVALID_ARGUMENT, with the cause
 * in the report. So does NULL for a pointer that the call requires. Destroying such a handle does
 * nothing. */
#ifndef CUBRIDGE_HANDLE_H
#define CUBRIDGE_HANDLE_H

#include <cubridge/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The rest serves the capabilities' inline functions. Applications need none of it. */

/* Reports that `function` cannot use `handle`. Returns CUBRIDGE_CAPABILITY_MISSING if the handle
 * has a table, which then lacks that function, and otherwise CUBRIDGE_INVALID_ARGUMENT. */
cubridge_status cubridge_refuse_handle(const char *function, const void *handle,
                                       cubridge_report *report);

/* Calls a function of the handle's table, with `report` after the other arguments, or refuses. */
#define CUBRIDGE_CALL(handle, function, report, ...)                              \
    ((handle) && (handle)->table ? (handle)->table->function(__VA_ARGS__, report) \
                                 : cubridge_refuse_handle(__func__, handle, report))

/* An older provider would ignore a field that it does not know, so the inline functions refuse the
 * call in its place. These tell whether a caller's struct has a field, and a table a function. */
#define CUBRIDGE_HAS(type, pointer, field) \
    ((pointer) && (pointer)->size >= offsetof(type, field) + sizeof((pointer)->field))
#define CUBRIDGE_LACKS(type, handle, function) \
    ((handle) && (handle)->table &&            \
     !(CUBRIDGE_HAS(type, (handle)->table, function) && (handle)->table->function))

#ifdef __cplusplus
}
#endif
#endif
