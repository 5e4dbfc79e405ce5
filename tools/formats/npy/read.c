#include "tools/formats/npy/npy.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char ends_in_header[] = "it is cut short within its header";

/* O_NONBLOCK is there so that opening a FIFO does not wait for a writer. */
static const char *open_regular_file(cbr_arena *arena, npy_file *file, size_t *size)
{
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return cbr_error_text(arena, errno);
    file->stream = fdopen(descriptor, "rb");
    struct stat status;
    if (!file->stream || fstat(descriptor, &status) != 0) {
        const char *fault = cbr_error_text(arena, errno);
        if (!file->stream)
            close(descriptor);
        return fault;
    }
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file";
    *size = (size_t)status.st_size;
    return *size ? NULL : "it is empty";
}

static const char *name_the_impostor(const char *start)
{
    if (cbr_starts_with(start, "PK"))
        return "it is a zip archive, as from numpy.savez or torch.save; use numpy.save";
    if (cbr_starts_with(start, "\x1f\x8b"))
        return "it is compressed with gzip; unpack it first";
    if (cbr_starts_with(start, "version "))
        return "it is a Git LFS pointer; fetch the data with 'git lfs pull'";
    return "it is not a .npy file, such as numpy.save writes";
}

static const char *read_header(cbr_arena *arena, npy_file *file, size_t file_size, size_t *end)
{
    char start[9] = {0}; /* the magic string, the version, and a NUL */
    size_t got = fread(start, 1, sizeof start - 1, file->stream);
    if (!cbr_starts_with(start, NPY_MAGIC))
        return name_the_impostor(start);
    if (got < sizeof start - 1)
        return ends_in_header;
    int major = (unsigned char)start[6];
    if (major < 1 || major > 3)
        return cbr_format(arena, "its format is version %d; versions 1 to 3 are known", major);

    unsigned char field[4] = {0};
    size_t field_size = major == 1 ? 2 : 4, length = 0;
    if (fread(field, 1, field_size, file->stream) != field_size)
        return ends_in_header;
    for (size_t i = 0; i < field_size; i++)
        length |= (size_t)field[i] << 8 * i;
    *end = got + field_size + length;
    if (*end > file_size)
        return ends_in_header;

    char *text = cbr_alloc(arena, length + 1, 1);
    if (!text)
        return "out of memory";
    if (fread(text, 1, length, file->stream) != length)
        return ends_in_header;
    return npy_parse_header(arena, text, &file->header);
}

const char *npy_open(cbr_arena *arena, const char *path, npy_file *file)
{
    *file = (npy_file){.path = path};
    size_t file_size = 0, header_size = 0, needed = 0;
    const char *fault = open_regular_file(arena, file, &file_size);
    if (fault || (fault = read_header(arena, file, file_size, &header_size)))
        return fault;

    file->count = npy_count(&file->header.shape);
    const char *shape = npy_shape_text(arena, &file->header.shape);
    if (file->count == SIZE_MAX ||
        __builtin_mul_overflow(file->count, file->header.type.size, &needed))
        return cbr_format(arena, "its shape %s is too large for any file", shape);
    size_t held = file_size - header_size;
    if (held != needed)
        return cbr_format(arena, "%s: its shape %s needs %zu bytes of data, and it has %zu",
                          held < needed ? "it is cut short" : "something follows its array", shape,
                          needed, held);
    return NULL;
}

void npy_close(npy_file *file)
{
    if (file->stream)
        fclose(file->stream);
    file->stream = NULL;
}

static double real_from_bits(uint64_t bits, size_t size)
{
    float narrow = 0;
    double wide = 0;
    memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return size == sizeof narrow ? narrow : wide;
}

/* Integers beyond 2^53 are rounded here, which is harmless: they fit no type that is read. */
static double decode(const unsigned char *bytes, const npy_header *header)
{
    size_t size = header->type.size;
    bool little_endian = (NPY_NATIVE_ORDER == '<') != header->swapped;
    uint64_t bits = 0, all_ones = 0;
    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | bytes[little_endian ? size - 1 - i : i];
        all_ones = all_ones << 8 | UINT8_MAX;
    }

    if (header->type.kind == 'f')
        return real_from_bits(bits, size);
    bool negative = header->type.kind == 'i' && bits > all_ones / 2;
    return negative ? -1 - (double)(all_ones - bits) : (double)bits;
}

/* NaN and infinity pass, since the kernels diagnose them, and only where they matter. */
static bool fits(double value, npy_type type)
{
    if (type.kind == 'f')
        return type.size == sizeof(double) || !isfinite(value) || fabs(value) <= FLT_MAX;
    double largest = type.size == 1 ? INT8_MAX : INT32_MAX;
    return value >= -largest - 1 && value <= largest;
}

static void store(double value, npy_type type, void *values, size_t index)
{
    if (type.kind == 'f' && type.size == sizeof(float))
        ((float *)values)[index] = (float)value;
    else if (type.kind == 'f')
        ((double *)values)[index] = value;
    else if (type.size == 1)
        ((int8_t *)values)[index] = (int8_t)value;
    else
        ((int32_t *)values)[index] = (int32_t)value;
}

/* Tells where the file's element number `position` goes in C order. */
static size_t c_index(const npy_header *header, size_t position)
{
    if (!header->fortran_order)
        return position;
    size_t index = 0;
    for (int axis = 0; axis < header->shape.rank; axis++) {
        size_t extent = header->shape.extent[axis];
        index = index * extent + position % extent;
        position /= extent;
    }
    return index;
}

static const char *read_fault(cbr_arena *arena, const npy_file *file)
{
    return ferror(file->stream) ? cbr_error_text(arena, errno) : "it shrank while it was read";
}

static const char *read_converted(cbr_arena *arena, npy_file *file, npy_type type, void *values)
{
    enum { BATCH = 4096 };
    unsigned char batch[BATCH * sizeof(uint64_t)];
    const npy_header *header = &file->header;
    double largest = 0;
    for (size_t done = 0; done < file->count;) {
        size_t count = file->count - done < BATCH ? file->count - done : BATCH;
        if (fread(batch, header->type.size, count, file->stream) != count)
            return read_fault(arena, file);
        for (size_t i = 0; i < count; i++, done++) {
            double value = decode(batch + i * header->type.size, header);
            size_t index = c_index(header, done);
            if (!fits(value, type))
                return cbr_format(arena, "element %zu is %.15g, which does not fit %s%zu", index,
                                  value, type.kind == 'f' ? "float" : "int", 8 * type.size);
            store(value, type, values, index);
            largest = fabs(value) > largest ? fabs(value) : largest;
        }
    }
    /* Tiny values beside ordinary ones may vanish, but not the whole array's precision. */
    bool narrowed = type.kind == 'f' && type.size < header->type.size;
    if (narrowed && largest > 0 && largest < FLT_MIN)
        return cbr_format(arena, "its largest value is %g, which is too small for float32",
                          largest);
    return NULL;
}

const char *npy_read(cbr_arena *arena, npy_file *file, npy_type type, void *values)
{
    const npy_header *header = &file->header;
    if ((type.kind == 'f') != (header->type.kind == 'f'))
        return type.kind == 'f' ? "it holds integers, not floating-point numbers"
                                : "it holds floating-point numbers, not integers";
    if (header->type.kind != type.kind || header->type.size != type.size || header->swapped ||
        header->fortran_order)
        return read_converted(arena, file, type, values);
    return fread(values, type.size, file->count, file->stream) == file->count
               ? NULL
               : read_fault(arena, file);
}
