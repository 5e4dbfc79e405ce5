/* An application's requests, checked and parsed. */
#ifndef LOADER_SELECT_REQUESTS_H
#define LOADER_SELECT_REQUESTS_H

#include "loader/catalog/releases.h"

#include <cubridge/libraries.h>

typedef struct cbr_request {
    cbr_library_id library;
    cbr_version min, max;
    const cubridge_symbol *symbols;
    size_t symbol_count;
} cbr_request;

typedef struct cbr_wants {
    cbr_set libraries;
    cbr_list requests; /* a library may have several; all must hold */
} cbr_wants;

cubridge_status cbr_wants_add(cbr_arena *arena, cbr_wants *wants, const cubridge_request *requests,
                              size_t count, cubridge_report *report);

/* The first request for `library` that rules this version out, or NULL. */
const cbr_request *cbr_wants_objection(const cbr_wants *wants, cbr_library_id library,
                                       cbr_version version);

/* The versions of a library that all requests allow. */
cbr_window cbr_wants_window(const cbr_wants *wants, cbr_library_id library);

/* The newest edition in this major that could meet the requests, or NULL. */
const cbr_edition *cbr_wants_edition(const cbr_wants *wants, cbr_library_id library,
                                     int cuda_major);

/* A request's range in words, such as "12.1 or newer". */
const char *cbr_range_text(cbr_arena *arena, const cbr_request *request);

#endif
