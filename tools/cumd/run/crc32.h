/* The checksum of gzip and PNG. zlib has it too, but a checkpoint must open in any build. */
#ifndef CUMD_RUN_CRC32_H
#define CUMD_RUN_CRC32_H

#include <stddef.h>
#include <stdint.h>

/* The checksum of what `crc` covers, followed by `bytes`. That of nothing is 0. */
uint32_t crc32_extend(uint32_t crc, const void *bytes, size_t size);

#endif
