/* SHA-256, as FIPS 180-4 defines it, so that users can check a recorded hash with sha256sum. */
#ifndef CUMD_SHA256_H
#define CUMD_SHA256_H

#include <stddef.h>
#include <stdint.h>

enum { SHA256_BLOCK = 64, SHA256_TEXT_SIZE = 65 };

typedef struct sha256 {
    uint32_t words[8];
    uint64_t length;
    unsigned char block[SHA256_BLOCK];
} sha256;

sha256 sha256_start(void);
void sha256_add(sha256 *hash, const void *bytes, size_t count);

/* In hexadecimal, with a NUL. */
void sha256_finish(sha256 hash, char text[SHA256_TEXT_SIZE]);

#endif
