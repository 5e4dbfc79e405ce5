#include "tools/formats/openmm/source.h"

#include <errno.h>
#include <lzma.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    BUFFER_BYTES = 64 * 1024,
    XZ_MEMORY = 256 << 20, /* xz -9 needs 65 MiB */
    GZIP_WINDOW = 16 + MAX_WBITS
};

/* The part of a buffer that is still to be read, or to be filled. */
typedef struct span {
    unsigned char *next;
    size_t count;
} span;

struct source {
    FILE *stream;
    const char *(*decode)(source *self, span *out);
    z_stream gzip;
    lzma_stream xz;
    bool complete; /* the data may end here */
    uint64_t taken;
    span in;
    unsigned char buffer[BUFFER_BYTES];
};

static void advance(span *part, size_t left)
{
    part->next += part->count - left;
    part->count = left;
}

static const char *copy_plain(source *self, span *out)
{
    size_t count = self->in.count < out->count ? self->in.count : out->count;
    memcpy(out->next, self->in.next, count);
    advance(&self->in, self->in.count - count);
    advance(out, out->count - count);
    self->complete = true;
    return NULL;
}

static const char *decode_gzip(source *self, span *out)
{
    z_stream *gzip = &self->gzip;
    if (self->complete) /* parallel compressors write several members */
        inflateReset(gzip);
    gzip->next_in = self->in.next;
    gzip->avail_in = (uInt)self->in.count;
    gzip->next_out = out->next;
    gzip->avail_out = (uInt)out->count;
    int status = inflate(gzip, Z_NO_FLUSH);
    advance(&self->in, gzip->avail_in);
    advance(out, gzip->avail_out);
    self->complete = status == Z_STREAM_END;
    if (status == Z_OK || status == Z_STREAM_END)
        return NULL;
    if (status == Z_BUF_ERROR)
        return "its gzip data is cut short";
    return status == Z_MEM_ERROR ? "out of memory" : "its gzip data is damaged";
}

static const char *decode_xz(source *self, span *out)
{
    lzma_stream *xz = &self->xz;
    xz->next_in = self->in.next;
    xz->avail_in = self->in.count;
    xz->next_out = out->next;
    xz->avail_out = out->count;
    lzma_ret status = lzma_code(xz, self->in.count ? LZMA_RUN : LZMA_FINISH);
    advance(&self->in, xz->avail_in);
    advance(out, xz->avail_out);
    self->complete = status == LZMA_STREAM_END;
    if (status == LZMA_OK || status == LZMA_STREAM_END)
        return NULL;
    if (status == LZMA_BUF_ERROR)
        return "its xz data is cut short";
    if (status == LZMA_MEMLIMIT_ERROR)
        return "its xz dictionary is over 256 MiB; decompress it first";
    return status == LZMA_MEM_ERROR ? "out of memory" : "its xz data is damaged";
}

static const char *refill(source *self)
{
    self->in = (span){self->buffer, fread(self->buffer, 1, sizeof self->buffer, self->stream)};
    self->taken += self->in.count;
    return ferror(self->stream) ? strerror(errno) : NULL;
}

static bool starts_with(const source *self, const char *magic)
{
    return self->in.count >= strlen(magic) && memcmp(self->buffer, magic, strlen(magic)) == 0;
}

static const char *choose_decoder(source *self)
{
    if (self->in.count == 0)
        return "it is empty";
    if (starts_with(self, "\037\213")) {
        self->decode = decode_gzip;
        return inflateInit2(&self->gzip, GZIP_WINDOW) == Z_OK ? NULL : "out of memory";
    }
    if (starts_with(self, "\3757zXZ")) {
        self->decode = decode_xz;
        lzma_ret status = lzma_stream_decoder(&self->xz, XZ_MEMORY, LZMA_CONCATENATED);
        return status == LZMA_OK ? NULL : "out of memory";
    }
    if (starts_with(self, "BZh") || starts_with(self, "\050\265\057\375") ||
        starts_with(self, "PK\003\004"))
        return "it is compressed, but not by gzip or xz; decompress it first";
    if (starts_with(self, "OpenMM Binary Checkpoint"))
        return "it is a checkpoint, which only OpenMM can read; write a State with saveState()";
    self->decode = copy_plain;
    return NULL;
}

const char *source_open(const char *path, source **opened)
{
    source *self = *opened = calloc(1, sizeof *self);
    if (!self)
        return "out of memory";
    self->stream = fopen(path, "rbe");
    if (!self->stream)
        return strerror(errno);
    const char *fault = refill(self);
    return fault ? fault : choose_decoder(self);
}

const char *source_read(source *self, void *bytes, size_t capacity, size_t *count)
{
    span out = {bytes, capacity < BUFFER_BYTES ? capacity : BUFFER_BYTES};
    const char *fault = NULL;
    while (!fault && out.next == bytes) {
        if (self->in.count == 0 && !feof(self->stream))
            fault = refill(self);
        else if (self->in.count == 0 && self->complete)
            break;
        else
            fault = self->decode(self, &out);
    }
    *count = (size_t)(out.next - (unsigned char *)bytes);
    return fault;
}

uint64_t source_bytes_taken(const source *self)
{
    return self->taken;
}

void source_close(source *self)
{
    if (!self)
        return;
    if (self->decode == decode_gzip)
        inflateEnd(&self->gzip);
    lzma_end(&self->xz);
    if (self->stream)
        fclose(self->stream);
    free(self);
}
