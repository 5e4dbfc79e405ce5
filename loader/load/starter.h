/* A way to start a driver outside this process. cuprobe has its own, which also lists the GPUs. */
#ifndef LOADER_LOAD_STARTER_H
#define LOADER_LOAD_STARTER_H

#include <cubridge/report.h>

typedef struct cbr_starter {
    /* Returns why the driver does not start or shows no GPU; the code is CUBRIDGE_OK if it does.
     * The strings must outlast the look-up. `*version` is 0 if the driver did not tell. */
    cubridge_diagnostic (*start)(void *context, const char *real_path, int *version);
    void *context;
} cbr_starter;

#endif
