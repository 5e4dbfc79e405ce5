#include "probes/binary/names.h"

#include "loader/base/c_locale.h"
#include "loader/base/text.h"

#include <ctype.h>
#include <string.h>

enum { MAX_SCANNED = 512 << 20, MAX_NAMES = 1024, WINDOW = 256 << 10, LONGEST_NAME = 64 };
enum { MARGIN = 2 * LONGEST_NAME };

/* A piece of a section. What begins between `from` and `to` has its whole string in the piece. */
typedef struct window {
    cbr_arena *arena;
    const char *start, *from, *to, *end;
} window;

typedef void window_reader(const window *piece, held_names *found);

static bool scan_range(const cbr_elf *elf, cbr_file_range range, char *bytes, window_reader *read,
                       held_names *found)
{
    for (uint64_t done = 0; done < range.size; done += WINDOW) {
        size_t before = done ? MARGIN : 0;
        size_t size = range.size - done < WINDOW + MARGIN ? range.size - done : WINDOW + MARGIN;
        if (!cbr_elf_read_at(elf, range.offset + done - before, bytes, before + size))
            return false;
        read(&(window){.arena = elf->arena,
                       .start = bytes,
                       .from = bytes + before,
                       .to = bytes + before + (size < WINDOW ? size : WINDOW),
                       .end = bytes + before + size},
             found);
    }
    return true;
}

/* Some linkers keep the strings in sections of their own, such as .rodata.str1.1. */
static void scan(const cbr_elf *elf, const char *pattern, window_reader *read, held_names *found)
{
    cbr_arena scratch = {0};
    cbr_list ranges = cbr_elf_sections(elf, pattern);
    char *bytes = cbr_alloc(&scratch, WINDOW + 2 * MARGIN, 1);
    uint64_t allowed = MAX_SCANNED;
    CBR_FOR_EACH (const cbr_file_range, range, ranges) {
        cbr_file_range part = {range->offset, range->size < allowed ? range->size : allowed};
        allowed -= part.size;
        if (!bytes || !scan_range(elf, part, bytes, read, found) || part.size < range->size)
            found->incomplete = true;
    }
    cbr_arena_free(&scratch);
}

static const char *find(const window *piece, const char *at, const char *text)
{
    at = memmem(at, (size_t)(piece->end - at), text, strlen(text));
    return at && at < piece->to ? at : NULL;
}

static bool ends_soon(const window *piece, const char *at)
{
    size_t left = (size_t)(piece->end - at);
    return memchr(at, '\0', left < LONGEST_NAME ? left : LONGEST_NAME) != NULL;
}

static void add_name(const window *piece, cbr_list *names, const char *name, held_names *found)
{
    found->incomplete |= names->count == MAX_NAMES;
    if (names->count < MAX_NAMES && !cbr_list_has(names, name))
        cbr_list_add(piece->arena, names, cbr_copy(piece->arena, name));
}

static void add_path(const window *piece, const char *name, held_names *found)
{
    const char *start = name;
    while (start > piece->start && name - start < MARGIN - LONGEST_NAME / 2 && start[-1] &&
           !strchr(" %{", start[-1]))
        start--;
    if (start[0] == '/' && start > piece->start && !start[-1] && start + 1 != name)
        add_name(piece, &found->paths, start, found);
}

/* A name counts if it ends its string and no space precedes it. In a sentence it is a message. */
static void read_name_around(const window *piece, const char *dot, held_names *found)
{
    const char *start = dot;
    while (start > piece->start && dot - start < LONGEST_NAME &&
           (isalnum_l((unsigned char)start[-1], cbr_c_locale()) ||
            (start[-1] && strchr("_-%{}", start[-1]))))
        start--;
    const char *suffix = dot + strlen(".so");
    if (!ends_soon(piece, dot) || (start > piece->start && start[-1] == ' ') ||
        (*suffix && !strchr(".%{", *suffix)) || strchr(suffix, ' '))
        return;
    if (start < dot && found->all.count < MAX_NAMES && !cbr_list_has(&found->all, start))
        cbr_list_add(piece->arena, &found->all, cbr_copy(piece->arena, start));
    bool in_path = start > piece->start && start[-1] == '/';
    bool whole = !suffix[strspn(suffix, ".0123456789")] && !cbr_ends_with(suffix, ".");
    char stem[2 * LONGEST_NAME] = {0};
    memcpy(stem, start, (size_t)(suffix - start));
    cbr_library_id library = cbr_parse_library_name(stem).library;
    if (start == dot || strpbrk(stem, "%{"))
        found->has_pattern = true;
    else if (!whole && library != CBR_NO_LIBRARY)
        found->begun |= CBR_BIT(library);
    else if (whole && in_path && library != CBR_NO_LIBRARY)
        add_path(piece, start, found);
    else if (whole && !in_path && cbr_starts_with(start, "lib"))
        add_name(piece, library == CBR_NO_LIBRARY ? &found->others : &found->catalog, start, found);
}

static void read_bare_names(const window *piece, const char *lead, held_names *found)
{
    for (const char *at = piece->from; (at = find(piece, at, lead)); at++) {
        if ((at > piece->start && at[-1]) || !ends_soon(piece, at))
            continue;
        for (cbr_library_id id = CBR_FIRST_CORE; id < CBR_DRIVER; id++)
            found->bare |= cbr_equal(at, cbr_libraries[id].name) ? CBR_BIT(id) : 0;
    }
}

static void read_strings(const window *piece, held_names *found)
{
    for (const char *dot = piece->from; (dot = memchr(dot, '.', (size_t)(piece->to - dot))); dot++)
        if (piece->end - dot > 3 && dot[1] == 's' && dot[2] == 'o')
            read_name_around(piece, dot, found);
}

static void read_bare(const window *piece, held_names *found)
{
    read_bare_names(piece, "cu", found);
    read_bare_names(piece, "nv", found);
}

held_names names_in_strings(const cbr_elf *elf)
{
    held_names found = {.incomplete = cbr_elf_section(elf, ".dynstr").size == 0};
    scan(elf, "*rodata*", read_strings, &found);
    scan(elf, ".data", read_strings, &found);
    if (found.has_pattern)
        scan(elf, "*rodata*", read_bare, &found);
    return found;
}

static void read_code(const window *piece, held_names *found)
{
    enum { AFTER_LIB = 5 };
    for (const char *at = piece->from; (at = memchr(at, 'l', (size_t)(piece->to - at))); at++) {
        if (piece->end - at < 8 || at[1] != 'i' || at[2] != 'b')
            continue;
        for (cbr_library_id id = CBR_FIRST_CORE; id < CBR_DRIVER; id++)
            if (strncmp(at + strlen("lib"), cbr_libraries[id].name, AFTER_LIB) == 0)
                found->begun |= CBR_BIT(id);
    }
}

cbr_set names_begun_in_code(const cbr_elf *elf)
{
    held_names found = {0};
    scan(elf, ".text", read_code, &found);
    return found.begun;
}
