#include "probes/binary/mentions.h"

#include "loader/base/text.h"
#include "probes/binary/sections.h"

#include <ctype.h>
#include <string.h>

enum { WINDOW = 256 << 10, LONGEST_NAME = 128, MAX_SCANNED = 512 << 20, MAX_NAMES = 1024 };

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("_-+.", letter));
}

static void add_name_at(cbr_arena *arena, const char *window, const char *suffix, cbr_list *names)
{
    const char *start = suffix;
    while (start > window && suffix - start < LONGEST_NAME && is_in_name(start[-1]))
        start--;
    size_t length = strnlen(start, LONGEST_NAME);
    if (start < suffix && length < LONGEST_NAME && !memchr(start, ' ', length) &&
        names->count < MAX_NAMES && !cbr_list_has(names, start))
        cbr_list_add(arena, names, cbr_copy(arena, start));
}

/* Windows overlap, and each name is taken from the one that has room on both sides of it. */
static void scan(const cbr_elf *elf, file_range range, char *window, cbr_list *names)
{
    for (uint64_t done = 0; done < range.size && done < MAX_SCANNED;
         done += WINDOW - 2 * LONGEST_NAME) {
        bool is_last = range.size - done <= WINDOW;
        size_t size = is_last ? range.size - done : WINDOW;
        if (!cbr_elf_read_at(elf, range.offset + done, window, size))
            return;
        window[size] = '\0';
        const char *end = window + size - (is_last ? 0 : LONGEST_NAME);
        const char *dot = window + (done ? LONGEST_NAME : 0);
        for (; dot < end && (dot = memchr(dot, '.', (size_t)(end - dot))); dot++)
            if (dot[1] == 's' && dot[2] == 'o' && (!dot[3] || dot[3] == '.' || dot[3] == '%'))
                add_name_at(elf->arena, window, dot, names);
    }
}

cbr_list libraries_mentioned_in(binary *file)
{
    cbr_list names = {0};
    if (!binary_imports(file, "dlopen"))
        return names;
    cbr_arena scratch = {0};
    cbr_elf elf;
    if (cbr_elf_open(file->elf.arena, file->path, &elf) == CUBRIDGE_OK) {
        char *window = must_allocate(&scratch, WINDOW + 1);
        scan(&elf, find_section(&elf, ".rodata"), window, &names);
        scan(&elf, find_section(&elf, ".data"), window, &names);
    }
    cbr_elf_close(&elf);
    cbr_arena_free(&scratch);
    return names;
}
