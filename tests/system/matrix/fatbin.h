/* What a driver of some age makes of a fat binary. */
#ifndef TESTS_FATBIN_H
#define TESTS_FATBIN_H

/* As cuModuleLoadData returns them. */
typedef enum load_result {
    LOADED = 0,
    INVALID_IMAGE = 200,
    NO_BINARY_FOR_GPU = 209,
    PTX_TOO_NEW = 222
} load_result;

/* `driver` is 1000 * major + 10 * minor, and `sm` is 90 for sm_90. */
load_result load_fatbin(const void *fatbin, int driver, int sm);

#endif
