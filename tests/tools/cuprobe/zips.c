#include "zips.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zlib.h>

enum { MAX_MEMBERS = 64 };

static cbr_arena arena;

typedef struct written {
    uint64_t place, size, packed_size;
    uint32_t crc;
} written;

static void put_number(FILE *file, uint64_t value, int bytes)
{
    for (int i = 0; i < bytes; i++)
        fputc((int)(value >> 8 * i & 0xff), file);
}

/* What a member's own header and its entry in the directory have in common. */
static void put_facts(FILE *file, const zip_member *member, const written *facts,
                      unsigned extra_size)
{
    put_number(file, 45, 2);
    put_number(file, member->flags, 2);
    put_number(file, member->method ? member->method : member->is_stored ? 0 : Z_DEFLATED, 2);
    put_number(file, 0x00210000, 4);
    put_number(file, facts->crc, 4);
    put_number(file, member->is_zip64 ? UINT32_MAX : facts->packed_size, 4);
    put_number(file, member->is_zip64 ? UINT32_MAX : facts->size, 4);
    put_number(file, strlen(member->name), 2);
    put_number(file, member->is_zip64 ? extra_size + 4 : 0, 2);
}

static void put_zip64_field(FILE *file, const written *facts, unsigned size)
{
    const uint64_t values[] = {facts->size, facts->packed_size, facts->place};
    put_number(file, 1, 2);
    put_number(file, size, 2);
    for (unsigned i = 0; i < size / 8; i++)
        put_number(file, values[i], 8);
}

static written put_member(FILE *file, const zip_member *member)
{
    uLong size = member->size ? member->size : strlen(member->bytes);
    uLongf packed_size = compressBound(size);
    Bytef *packed = cbr_alloc(&arena, packed_size, 1);
    assert_int_equal(compress(packed, &packed_size, member->bytes, size), Z_OK);
    /* zlib's format has two bytes before the deflated data, and four after it. */
    const void *data = member->is_stored ? member->bytes : packed + 2;
    packed_size = member->is_stored ? size : packed_size - 6;
    fseeko(file, (off_t)member->gap, SEEK_CUR);
    written facts = {.place = (uint64_t)ftello(file),
                     .size = member->claimed_size ? member->claimed_size : size,
                     .packed_size =
                         member->claimed_packed_size ? member->claimed_packed_size : packed_size,
                     .crc = (uint32_t)crc32(0, member->bytes, (uInt)size) ^ member->crc_error};
    fputs("PK\3\4", file);
    put_facts(file, member, &facts, 16);
    fputs(member->local_name ? member->local_name : member->name, file);
    if (member->is_zip64)
        put_zip64_field(file, &facts, 16);
    fwrite(data, 1, packed_size, file);
    return facts;
}

static void put_entry(FILE *file, const zip_member *member, const written *facts)
{
    fputs("PK\1\2\55\3", file);
    put_facts(file, member, facts, 24);
    put_number(file, 0, 6);
    put_number(file, (uint64_t)(member->mode ? member->mode : S_IFREG | 0644) << 16, 4);
    put_number(file, member->is_zip64 ? UINT32_MAX : facts->place, 4);
    fputs(member->name, file);
    if (member->is_zip64)
        put_zip64_field(file, facts, 24);
}

static void put_zip64_end(FILE *file, uint64_t count, uint64_t start, uint64_t end)
{
    const uint64_t values[] = {0, count, count, end - start, start};
    fputs("PK\6\6", file);
    put_number(file, 44, 8);
    put_number(file, 45 << 16 | 45, 4);
    for (size_t i = 0; i < CBR_COUNT(values); i++)
        put_number(file, values[i], 8);
    fputs("PK\6\7", file);
    put_number(file, 0, 4);
    put_number(file, end, 8);
    put_number(file, 1, 4);
}

void put_zip(const char *path, const zip_member *members)
{
    written facts[MAX_MEMBERS];
    size_t count = 0;
    put_text(path, "");
    FILE *file = fopen(at(path), "w");
    assert_non_null(file);
    for (; members[count].name; count++)
        facts[count] = put_member(file, &members[count]);
    uint64_t start = (uint64_t)ftello(file);
    for (size_t i = 0; i < count; i++)
        put_entry(file, &members[i], &facts[i]);
    uint64_t end = (uint64_t)ftello(file);
    if (start > UINT32_MAX)
        put_zip64_end(file, count, start, end);
    fputs("PK\5\6", file);
    put_number(file, 0, 4);
    put_number(file, count << 16 | count, 4);
    put_number(file, end - start, 4);
    put_number(file, start > UINT32_MAX ? UINT32_MAX : start, 4);
    put_number(file, 0, 2);
    assert_int_equal(fclose(file), 0);
}

static void put_wheel(const char *path, const char *requirements, const zip_member *members)
{
    cbr_list parts = cbr_split(&arena, cbr_base_name(path), "-");
    const char *name = parts.items[0];
    const char *info = text("%s-%s.dist-info", name, (const char *)parts.items[1]);
    zip_member all[MAX_MEMBERS] = {
        {text("%s/WHEEL", info), "Wheel-Version: 1.0\nTag: py3-none-any\n"},
        {text("%s/METADATA", info),
         text("Name: %s\n%s%s\n", name, *requirements ? "Requires-Dist: " : "",
              cbr_replace(&arena, requirements, "\n", "\nRequires-Dist: "))}};
    for (size_t i = 0; members[i].name; i++)
        all[i + 2] = members[i];
    put_zip(path, all);
}

void put_app_members(const zip_member *members)
{
    put_wheel(APP_WHEEL, "", members);
}

void pack_wheel(const char *path, const char *requirements)
{
    zip_member members[MAX_MEMBERS] = {0};
    assert_exits(0, "mkdir -p $ROOT/build && cd $ROOT/build && find . -type f | cut -c 3-");
    cbr_list names = cbr_split(&arena, output, "\n");
    CBR_FOR_EACH (const char, name, names) {
        zip_member *member = &members[name_at];
        member->name = name;
        member->bytes = cbr_read_file(&arena, at(text("/build/%s", name)), 1 << 24, &member->size);
    }
    put_wheel(path, requirements, members);
    assert_exits(0, "rm -r $ROOT/build");
}
