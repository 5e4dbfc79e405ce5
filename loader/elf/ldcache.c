#include "loader/elf/ldcache.h"

#include "loader/base/files.h"

#include <stdint.h>
#include <string.h>

/* A busy desktop's cache has a few hundred kilobytes. */
enum { MAX_CACHE_BYTES = 64 * 1024 * 1024 };

/* "An ELF library for glibc", with the processor in the upper byte. */
#if defined(__x86_64__)
enum { THIS_MACHINE_FLAGS = 0x0303 };
#else
enum { THIS_MACHINE_FLAGS = 0x0a03 };
#endif

static const char old_magic[] = "ld.so-1.7.0";
static const char magic[] = "glibc-ld.so.cache1.1";

struct header {
    char magic[sizeof magic - 1];
    uint32_t entry_count;
    uint32_t unused[6];
};

/* Strings are offsets from the header. */
struct entry {
    uint32_t flags, name, path, unused;
    uint64_t hardware_capabilities;
};

/* Before glibc 2.32, ldconfig wrote a table in the old format first. */
static size_t skip_old_table(const char *bytes, size_t size)
{
    enum { COUNT_AT = 12, HEADER_BYTES = 16, ENTRY_BYTES = 12 };
    uint32_t count = 0;
    if (size < HEADER_BYTES || memcmp(bytes, old_magic, sizeof old_magic - 1) != 0)
        return 0;
    memcpy(&count, bytes + COUNT_AT, sizeof count);
    size_t end = (HEADER_BYTES + (size_t)count * ENTRY_BYTES + 7) / 8 * 8;
    return end < size ? end : size;
}

static cbr_list parse(cbr_arena *arena, const char *bytes, size_t size)
{
    cbr_list entries = {0};
    struct header header;
    if (size < sizeof header)
        return entries;
    memcpy(&header, bytes, sizeof header);
    if (memcmp(header.magic, magic, sizeof header.magic) != 0 ||
        header.entry_count > (size - sizeof header) / sizeof(struct entry))
        return entries;

    for (size_t i = 0; i < header.entry_count; i++) {
        struct entry entry;
        memcpy(&entry, bytes + sizeof header + i * sizeof entry, sizeof entry);
        /* A build for special hardware always has a plain one behind it, with the same ABI. */
        if (entry.flags != THIS_MACHINE_FLAGS || entry.hardware_capabilities != 0 ||
            entry.name >= size || entry.path >= size)
            continue;
        cbr_cache_entry *added = cbr_list_new(arena, &entries, sizeof *added);
        if (added)
            *added = (cbr_cache_entry){bytes + entry.name, bytes + entry.path};
    }
    return entries;
}

cbr_list cbr_ldcache_read(cbr_arena *arena, const char *path)
{
    size_t size = 0;
    const char *bytes = cbr_read_file(arena, path, MAX_CACHE_BYTES, &size);
    if (!bytes)
        return (cbr_list){0};
    size_t start = skip_old_table(bytes, size);
    return parse(arena, bytes + start, size - start);
}
