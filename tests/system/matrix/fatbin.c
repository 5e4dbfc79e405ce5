/* This shares nothing with probes/binary/gpu_code.c, so that neither hides the other's mistake. */
#include "fatbin.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { PTX = 1, CUBIN = 2 };
enum { ZSTD = 0x8000 }; /* the older compression, LZ4, is in every driver that matters */

/* The first drivers that read each format. */
enum { ZSTD_SINCE = 12040, CUBIN_ABI_8_SINCE = 12080 };

typedef struct container {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} container;

typedef struct entry {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t compressed_size, options;
    uint16_t minor, major; /* of the PTX ISA, or 1 and the cubin's ELF ABI version */
    uint32_t sm;
    uint32_t name_offset, name_size;
    uint64_t flags;
} entry;

static bool can_read(const entry *header, int driver)
{
    bool new_cubin = header->kind == CUBIN && header->minor >= 8;
    return (!new_cubin || driver >= CUBIN_ABI_8_SINCE) &&
           (!(header->flags & ZSTD) || driver >= ZSTD_SINCE);
}

/* PTX 7.8 came with CUDA 11.8 and 9.0 with 13.0. From PTX 8.6 on, CUDA 12's minor is one ahead. */
static int cuda_of_ptx(const entry *header)
{
    int minor = header->minor + (header->major == 8 && header->minor >= 6);
    return 1000 * (header->major + 4) + 10 * minor;
}

static load_result load_entry(const entry *header, int driver, int sm)
{
    int built_for = (int)header->sm;
    if (built_for > sm || (header->kind == CUBIN && built_for / 10 != sm / 10))
        return NO_BINARY_FOR_GPU;
    if (!can_read(header, driver))
        return INVALID_IMAGE;
    return header->kind == PTX && cuda_of_ptx(header) > driver ? PTX_TOO_NEW : LOADED;
}

load_result load_fatbin(const void *fatbin, int driver, int sm)
{
    container whole;
    memcpy(&whole, fatbin, sizeof whole);
    if (whole.magic != 0xba55ed50)
        return INVALID_IMAGE;
    const unsigned char *next = (const unsigned char *)fatbin + whole.header_size;
    load_result first_refusal = NO_BINARY_FOR_GPU;
    for (const unsigned char *end = next + whole.size; next < end;) {
        entry header;
        memcpy(&header, next, sizeof header);
        load_result result = load_entry(&header, driver, sm);
        if (result == LOADED)
            return LOADED;
        if (first_refusal == NO_BINARY_FOR_GPU)
            first_refusal = result;
        next += header.header_size + header.size;
    }
    return first_refusal;
}
