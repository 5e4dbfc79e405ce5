#include "tools/formats/npy/npy.h"

#include <errno.h>
#include <string.h>

static bool write_header(FILE *stream, const char *dictionary)
{
    /* Spaces and a newline pad the header, so that a reader can map the data aligned. */
    enum { PREAMBLE = 10, ALIGNMENT = 64 };
    int length =
        ((int)strlen(dictionary) + PREAMBLE) / ALIGNMENT * ALIGNMENT + ALIGNMENT - PREAMBLE;
    return fprintf(stream, "%s%c%c%c%c%-*s\n", NPY_MAGIC, 1, 0, length % 256, length / 256,
                   length - 1, dictionary) > 0;
}

bool npy_write(FILE *stream, npy_type type, const npy_shape *shape, const void *values)
{
    cbr_arena arena = {0};
    const char *dictionary =
        cbr_format(&arena, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': %s, }",
                   NPY_NATIVE_ORDER, type.kind, type.size, npy_shape_text(&arena, shape));
    size_t count = npy_count(shape);
    bool written = !arena.failed && write_header(stream, dictionary) &&
                   fwrite(values, type.size, count, stream) == count;
    int error = arena.failed ? ENOMEM : errno;
    cbr_arena_free(&arena);
    errno = error;
    return written;
}
