/* What each provider's module says of itself. */
#ifndef PROVIDERS_MODULES_MODULE_H
#define PROVIDERS_MODULES_MODULE_H

#include "providers/assemble/common/args.h"
#include "providers/infer/common/backend.h"
#include "providers/md/common/backend.h"

/* `id` is the public macro that holds the name, and further fields follow it. */
#define CAPABILITY(id, ...)        \
    (&(const cubridge_capability){ \
        .size = sizeof(cubridge_capability), .name = (id), .version = id##_VERSION, __VA_ARGS__})

extern const cubridge_provider cbr_provider;

#endif
