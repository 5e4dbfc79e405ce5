#include "probes/wheel/archive.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "probes/wheel/unzip64.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* PyTorch's wheel has 13,000 members, and with CUDA inside it unpacks to 4 GiB. Libraries shrink to
 * a third, and tables to a sixtieth at most. What lies past the ratio is added up over the members,
 * so neither many small ones nor one beside a large library gets by. */
enum { MAX_MEMBERS = 500000, MAX_GIB = 64, MAX_RATIO = 100, MAX_EXCESS_MIB = 64 };
enum { MAX_NAME_BYTES = 1024, MAX_TEXT_BYTES = 16 << 20, CHUNK_BYTES = 256 << 10 };
enum { LOCAL_HEADER_BYTES = 30, ENTRY_BYTES = 46, IS_ENCRYPTED = 1 };

/* The bytes of the archive that a member takes up. */
typedef struct extent {
    const char *name;
    uint64_t start, end;
} extent;

typedef struct reading {
    archive *zip;
    unzip64 file;
    uint64_t file_size;

    /* The listing adds these up. */
    cbr_list extents;
    string_map names;
    uint64_t total, excess, directory_end;
} reading;

static bool refuse(archive *zip, cubridge_status status, const char *format, ...) CBR_PRINTF(3, 4);

static bool refuse(archive *zip, cubridge_status status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    zip->status = status;
    zip->problem = cbr_printable(zip->arena, cbr_vformat(zip->arena, format, values), false);
    va_end(values);
    return false;
}

#define DAMAGED(zip, ...) refuse(zip, CUBRIDGE_DAMAGED_FILE, "is damaged: " __VA_ARGS__)

static bool holds_at(const reading *in, uint64_t place, const char *bytes, size_t size)
{
    char found[MAX_NAME_BYTES];
    return pread(fileno(in->file.stream), found, size, (off_t)place) == (ssize_t)size &&
           memcmp(found, bytes, size) == 0;
}

static bool begin(archive *zip, reading *in)
{
    struct stat status;
    *in = (reading){.zip = zip};
    if (stat(zip->path, &status) == 0 && !S_ISREG(status.st_mode))
        return refuse(zip, CUBRIDGE_DAMAGED_FILE, "is not a regular file");
    in->file.stream = fopen(zip->path, "rbe");
    if (!in->file.stream || fstat(fileno(in->file.stream), &status) != 0)
        return refuse(zip, errno == EACCES ? CUBRIDGE_PERMISSION_DENIED : CUBRIDGE_DAMAGED_FILE,
                      "cannot be read: %s", cbr_error_text(zip->arena, errno));
    in->file_size = (uint64_t)status.st_size;
    bool starts_well = holds_at(in, 0, "PK", 2);
    if (unzip64_open(&in->file, in->file.stream))
        return true;
    return starts_well ? DAMAGED(zip, "the zip archive is truncated, or its directory is corrupt")
                       : DAMAGED(zip, "it is %s", in->file_size ? "not a zip archive" : "empty");
}

/* Returns NULL for a name that leads out of the folder that it is unpacked in. */
static const char *plain_name(cbr_arena *arena, const char *name)
{
    cbr_list pieces = cbr_split(arena, name, "/");
    cbr_list kept = {0};
    CBR_FOR_EACH (const char, piece, pieces)
        if (!cbr_equal(piece, "."))
            cbr_list_add(arena, &kept, piece);
    pieces = cbr_split(arena, name, "/\\");
    return *name == '/' || cbr_list_has(&pieces, "..") ? NULL : cbr_join(arena, &kept, "/");
}

static bool check_kind(archive *zip, const char *name, const unz_file_info64 *info)
{
    mode_t kind = (mode_t)(info->external_fa >> 16) & S_IFMT;
    if (info->flag & IS_ENCRYPTED)
        return refuse(zip, CUBRIDGE_UNSUPPORTED, "is encrypted, which a wheel must not be");
    if (info->compression_method != 0 && info->compression_method != Z_DEFLATED)
        return refuse(zip, CUBRIDGE_UNSUPPORTED,
                      "has %s packed by method %lu, and only deflate is read", name,
                      info->compression_method);
    if (kind && kind != S_IFREG && kind != S_IFDIR)
        return DAMAGED(zip, "%s is a %s, which a wheel cannot hold", name,
                       kind == S_IFLNK ? "symbolic link" : "special file");
    return true;
}

static bool check_growth(reading *in, const char *name, const unz_file_info64 *info)
{
    uint64_t size = info->uncompressed_size;
    uint64_t packed = info->compressed_size;
    if (packed > in->file_size || (info->compression_method == 0 && packed != size))
        return DAMAGED(in->zip, "the sizes that it states for %s cannot be true", name);
    if (size > ((uint64_t)MAX_GIB << 30) - in->total)
        return refuse(in->zip, CUBRIDGE_DAMAGED_FILE, "expands without reason, to more than %d GiB",
                      MAX_GIB);
    in->total += size;
    in->excess += size > MAX_RATIO * packed ? size - MAX_RATIO * packed : 0;
    if (in->excess > (uint64_t)MAX_EXCESS_MIB << 20)
        return refuse(in->zip, CUBRIDGE_DAMAGED_FILE,
                      "expands without reason, to more than %d times its size: %s grows from "
                      "%" PRIu64 " bytes to %" PRIu64,
                      MAX_RATIO, name, packed, size);
    return true;
}

/* MiniZip compares a member's own header with the directory, in all but the name. */
static bool add_extent(reading *in, const char *name, const unz_file_info64 *info)
{
    cbr_arena *arena = in->zip->arena;
    uint64_t data = 0;
    bool opened = unzip64_open_member(&in->file, &data);
    uint64_t named_at =
        data - (uint64_t)unzGetLocalExtrafield(in->file.handle, NULL, 0) - info->size_filename;
    unzip64_close_member(&in->file);
    if (!opened || !holds_at(in, named_at, name, info->size_filename))
        return DAMAGED(in->zip, "the header of %s disagrees with the directory", name);
    extent *taken = NEW(arena, extent);
    *taken = (extent){.name = cbr_copy(arena, name),
                      .start = named_at - LOCAL_HEADER_BYTES,
                      .end = data + info->compressed_size};
    cbr_list_add(arena, &in->extents, taken);
    return true;
}

static bool add_member(reading *in)
{
    archive *zip = in->zip;
    char raw[MAX_NAME_BYTES + 1] = "";
    unz_file_info64 info;
    if (!unzip64_entry(&in->file, &info, raw, MAX_NAME_BYTES))
        return DAMAGED(zip, "its directory is corrupt");
    uint64_t entry = unzGetOffset64(in->file.handle);
    in->directory_end =
        entry + ENTRY_BYTES + info.size_filename + info.size_file_extra + info.size_file_comment;
    if (strlen(raw) != info.size_filename || !*raw)
        return DAMAGED(zip, "a name in it is empty, holds a NUL or is over %d bytes",
                       MAX_NAME_BYTES);
    const char *name = plain_name(zip->arena, raw);
    if (!name)
        return DAMAGED(zip, "%s would be unpacked outside its folder", raw);
    if (!check_kind(zip, raw, &info) || !check_growth(in, raw, &info))
        return false;
    if (cbr_ends_with(raw, "/") || !*name)
        return add_extent(in, raw, &info);
    if (map_get(&in->names, name))
        return DAMAGED(zip, "it holds %s twice", name);
    member *file = NEW(zip->arena, member);
    *file = (member){.name = name,
                     .size = info.uncompressed_size,
                     .crc = (uint32_t)info.crc,
                     .is_executable = info.external_fa >> 16 & S_IXUSR,
                     .entry = entry};
    map_put(zip->arena, &in->names, name, file);
    cbr_list_add(zip->arena, &zip->members, file);
    return add_extent(in, raw, &info);
}

static int by_start(const void *a, const void *b)
{
    const extent *first = *(const extent *const *)a;
    const extent *second = *(const extent *const *)b;
    return (first->start > second->start) - (first->start < second->start);
}

/* Members that share their bytes are how a small archive is made to fill a disk. */
static bool check_extents(reading *in)
{
    const extent *before = NULL;
    if (in->extents.count)
        qsort(in->extents.items, in->extents.count, sizeof *in->extents.items, by_start);
    CBR_FOR_EACH (const extent, taken, in->extents) {
        if (before && before->end > taken->start)
            return DAMAGED(in->zip, "%s and %s overlap", before->name, taken->name);
        if (taken->end > in->file_size)
            return DAMAGED(in->zip, "%s runs past its end", taken->name);
        before = taken;
    }
    return true;
}

static bool list_members(reading *in)
{
    unz_global_info64 whole = {0};
    unzGetGlobalInfo64(in->file.handle, &whole);
    if (whole.number_entry > MAX_MEMBERS)
        return refuse(in->zip, CUBRIDGE_DAMAGED_FILE,
                      "expands without reason, to more than %d files", MAX_MEMBERS);
    for (uint64_t i = 0; i < whole.number_entry; i++) {
        if ((i ? unzGoToNextFile(in->file.handle) : unzGoToFirstFile(in->file.handle)) != UNZ_OK)
            return DAMAGED(in->zip, "its directory is corrupt");
        if (!add_member(in))
            return false;
    }
    /* pip reads the directory to its end, whatever the count says. */
    if (holds_at(in, in->directory_end, "PK\1\2", 4))
        return DAMAGED(in->zip, "its directory has more entries than it states");
    return check_extents(in);
}

bool archive_list(archive *zip)
{
    reading in;
    if (!begin(zip, &in))
        return false;
    bool sound = list_members(&in);
    unzClose(in.file.handle);
    return sound;
}

/* Takes each piece of a member in turn, and an empty one at its end. */
typedef bool piece_taker(void *context, const char *bytes, size_t size);

static bool pass_pieces(reading *in, const member *file, piece_taker *take, void *context)
{
    char bytes[CHUNK_BYTES];
    uint64_t size = 0;
    uLong crc = 0;
    int count = 0;
    do {
        /* A stored member has no end of its own, so no more than its size is asked for. */
        uint64_t left = file->size - size;
        unsigned wanted = left < CHUNK_BYTES ? (unsigned)left : CHUNK_BYTES;
        count = wanted ? unzReadCurrentFile(in->file.handle, bytes, wanted) : 0;
        if (count < 0)
            return DAMAGED(in->zip, "the data of %s is corrupt", file->name);
        size += (uint64_t)count;
        crc = crc32(crc, (const Bytef *)bytes, (uInt)count);
        if (!take(context, bytes, (size_t)count))
            return false;
    } while (count > 0);
    if (size == UINT32_MAX && file->size > size)
        return refuse(in->zip, CUBRIDGE_UNSUPPORTED,
                      "has %s, of 4 GiB or more, which takes a cuprobe built with MiniZip 1.2",
                      file->name);
    if (size != file->size)
        return DAMAGED(in->zip, "%s has %" PRIu64 " bytes, and is stated to have %" PRIu64,
                       file->name, size, file->size);
    return crc == file->crc ||
           DAMAGED(in->zip, "%s fails its CRC check, so its bytes or its size are wrong",
                   file->name);
}

static bool inflate_member(reading *in, const member *file, piece_taker *take, void *context)
{
    unz_file_info64 info;
    uint64_t data = 0;
    bool opened = unzSetOffset64(in->file.handle, file->entry) == UNZ_OK &&
                  unzip64_entry(&in->file, &info, NULL, 0) && unzip64_open_member(&in->file, &data);
    bool sound = opened ? pass_pieces(in, file, take, context)
                        : DAMAGED(in->zip, "it has changed while it was read");
    unzip64_close_member(&in->file);
    return sound;
}

static bool append_piece(void *the_end, const char *bytes, size_t size)
{
    char **end = the_end;
    *end = mempcpy(*end, bytes, size);
    return true;
}

const char *archive_read(archive *zip, const member *file)
{
    reading in;
    if (file->size > MAX_TEXT_BYTES) {
        DAMAGED(zip, "%s is over %d MiB", file->name, MAX_TEXT_BYTES >> 20);
        return NULL;
    }
    if (!begin(zip, &in))
        return NULL;
    char *text = must_allocate(zip->arena, file->size + 1);
    char *end = text;
    bool sound = inflate_member(&in, file, append_piece, &end);
    unzClose(in.file.handle);
    return sound ? text : NULL;
}

typedef struct writing {
    archive *zip;
    archive_placer *place;
    void *context;
    const member *file;
    bool is_placed;
    FILE *out;
} writing;

static bool refuse_to_write(const writing *to, int error)
{
    if (error == ENOTDIR || error == EISDIR || error == EEXIST)
        return DAMAGED(to->zip, "a file and a folder have one name, on the way to %s",
                       to->file->name);
    if (error == ENAMETOOLONG)
        return DAMAGED(to->zip, "the name of %s is too long for a file", to->file->name);
    return refuse(to->zip, CUBRIDGE_IO_ERROR, "could not be unpacked, since %s",
                  error == ENOSPC || error == EDQUOT
                      ? "the disk of the temporary folder is full"
                      : cbr_format(to->zip->arena, "the temporary folder cannot be written: %s",
                                   cbr_error_text(to->zip->arena, error)));
}

static bool open_output(writing *to, const char *bytes, size_t size)
{
    cbr_arena *arena = to->zip->arena;
    char start[8] = "";
    memcpy(start, bytes, size < sizeof start ? size : sizeof start - 1);
    const char *path = to->place(to->context, to->file, start);
    to->is_placed = true;
    if (!path)
        return true;
    to->out = cbr_make_folders(arena, cbr_folder_of(arena, path), 0700) ? NULL : fopen(path, "we");
    return to->out && fchmod(fileno(to->out), to->file->is_executable ? 0700 : 0600) == 0;
}

static bool write_piece(void *the_writing, const char *bytes, size_t size)
{
    writing *to = the_writing;
    if ((to->is_placed || open_output(to, bytes, size)) &&
        (!to->out || (size ? fwrite(bytes, 1, size, to->out) == size : fflush(to->out) == 0)))
        return true;
    return refuse_to_write(to, errno);
}

bool archive_unpack(archive *zip, archive_placer *place, void *context)
{
    reading in;
    if (!begin(zip, &in))
        return false;
    bool sound = true;
    for (size_t i = 0; sound && i < zip->members.count; i++) {
        writing to = {
            .zip = zip, .place = place, .context = context, .file = zip->members.items[i]};
        sound = inflate_member(&in, to.file, write_piece, &to);
        if (to.out && fclose(to.out) != 0 && sound)
            sound = refuse_to_write(&to, errno);
    }
    unzClose(in.file.handle);
    return sound;
}
