/* SINCE_<symbol> is the first CUDA whose driver has that symbol. */
#ifndef TESTS_DRIVER_HISTORY_H
#define TESTS_DRIVER_HISTORY_H

#define SINCE(symbol, release) SINCE_##symbol = (release),
enum {
#include "probes/profile/driver_history.inc"
};

#endif
