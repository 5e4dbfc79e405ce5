/* The bytes of a file that is plain, gzip or xz, going by how it starts. It is read once. */
#ifndef CUMD_SOURCE_H
#define CUMD_SOURCE_H

#include <stddef.h>
#include <stdint.h>

typedef struct source source;

/* Each returns what is wrong, or NULL. Close the source even if opening it fails. */
const char *source_open(const char *path, source **opened);

/* `*count` is 0 only at the end. Bytes that come before a fault are counted. */
const char *source_read(source *self, void *bytes, size_t capacity, size_t *count);

/* Tells how much of the file itself has been read. */
uint64_t source_bytes_taken(const source *self);

void source_close(source *self);

#endif
