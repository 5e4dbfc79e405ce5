/* Zip archives and wheels, written byte by byte so that they can also be written wrongly. */
#ifndef TESTS_ZIPS_H
#define TESTS_ZIPS_H

#include "python_subjects.h"

#include <stdint.h>

/* Zero gives a sound member, deflated. The fields after `size` make it otherwise. */
typedef struct zip_member {
    const char *name; /* NULL ends a list */
    const void *bytes;
    size_t size;  /* 0 for the length of a string */
    uint64_t gap; /* a hole in the file, before it */
    uint64_t claimed_size, claimed_packed_size;
    const char *local_name;
    unsigned mode, flags, method;
    uint32_t crc_error;
    bool is_stored;
    bool is_zip64; /* its sizes and its place are given in a Zip64 field */
} zip_member;

void put_zip(const char *path, const zip_member *members);

/* A wheel of the project "app", with its metadata and these members. */
#define APP_WHEEL "/app-1.0-py3-none-any.whl"
#define put_app_with(...) put_app_members((const zip_member[]){__VA_ARGS__, {0}})
void put_app_members(const zip_member *members);

/* Packs the machine's folder /build into a wheel, and removes the folder. `requirements`
 * are joined by newlines. */
void pack_wheel(const char *path, const char *requirements);

#endif
