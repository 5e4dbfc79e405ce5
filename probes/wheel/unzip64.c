#include "probes/wheel/unzip64.h"

#include <endian.h>
#include <string.h>

#define ZIP64_MARK UINT32_MAX

static voidpf open_file(voidpf context, const void *name, int mode)
{
    (void)name, (void)mode;
    return ((unzip64 *)context)->stream;
}

/* With the mark for a member's size, MiniZip reads ahead past the end of the file. */
static uLong read_file(voidpf context, voidpf stream, void *bytes, uLong size)
{
    size_t count = fread(bytes, 1, size, stream);
    if (count == 0 || ferror(stream) || !((unzip64 *)context)->is_open)
        return count;
    memset((char *)bytes + count, 0, size - count);
    return size;
}

/* The first seek for a member is to its header. */
static long seek_file(voidpf context, voidpf stream, ZPOS64_T position, int origin)
{
    unzip64 *zip = context;
    if (zip->is_opening && position == ZIP64_MARK)
        zip->shift = zip->last_value - ZIP64_MARK;
    zip->is_opening = false;
    return fseeko(stream, (off_t)(position + zip->shift), origin);
}

bool unzip64_open(unzip64 *zip, FILE *stream)
{
    zlib_filefunc64_def calls;
    fill_fopen64_filefunc(&calls);
    calls.zopen64_file = open_file;
    calls.zread_file = read_file;
    calls.zseek64_file = seek_file;
    calls.opaque = zip;
    *zip = (unzip64){.stream = stream};
    zip->handle = unzOpen2_64("", &calls);
    return zip->handle != NULL;
}

static uint64_t little_endian(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return le64toh(value);
}

/* It holds those of the size, the packed size and the place that are marked, in that order. */
static void take_field(unzip64 *zip, unz_file_info64 *info, const unsigned char *at, size_t size)
{
    ZPOS64_T *const sizes[] = {&info->uncompressed_size, &info->compressed_size};
    for (size_t i = 0; size >= sizeof(uint64_t); at += sizeof(uint64_t), size -= sizeof(uint64_t)) {
        zip->last_value = little_endian(at, sizeof(uint64_t));
        while (i < 2 && *sizes[i] != ZIP64_MARK)
            i++;
        if (i < 2)
            *sizes[i++] = zip->last_value;
    }
}

bool unzip64_entry(unzip64 *zip, unz_file_info64 *info, char *name, size_t room)
{
    enum { ZIP64_FIELD = 1, FIELD_HEADER = 4 };
    unsigned char extra[UINT16_MAX];
    zip->last_value = ZIP64_MARK;
    if (unzGetCurrentFileInfo64(zip->handle, info, name, room, extra, sizeof extra, NULL, 0))
        return false;
    for (size_t at = 0, size = 0; at + FIELD_HEADER <= info->size_file_extra; at += size) {
        size = FIELD_HEADER + little_endian(extra + at + 2, 2);
        if (little_endian(extra + at, 2) == ZIP64_FIELD && at + size <= info->size_file_extra)
            take_field(zip, info, extra + at + FIELD_HEADER, size - FIELD_HEADER);
    }
    return true;
}

bool unzip64_open_member(unzip64 *zip, uint64_t *data)
{
    zip->is_opening = true;
    zip->is_open = unzOpenCurrentFile(zip->handle) == UNZ_OK;
    *data = unzGetCurrentFileZStreamPos64(zip->handle) + zip->shift;
    return zip->is_open;
}

void unzip64_close_member(unzip64 *zip)
{
    unzCloseCurrentFile(zip->handle);
    zip->is_open = zip->is_opening = false;
    zip->shift = 0;
}
