#include "loader/base/keyed_file.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <errno.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1024 * 1024 };

static const char blanks[] = " \t\r";

static void add_line(cbr_arena *arena, cbr_list *lines, int number, const char *text, size_t length)
{
    while (length && strchr(blanks, text[length - 1]))
        length--;
    const char *key = cbr_copy_part(arena, text, length);
    key += strspn(key, blanks);
    if (!*key || *key == '#')
        return;
    size_t key_length = strcspn(key, blanks);
    const char *value = key + key_length + strspn(key + key_length, blanks);
    cbr_keyed_line *line = cbr_list_new(arena, lines, sizeof *line);
    if (line)
        *line = (cbr_keyed_line){number, cbr_copy_part(arena, key, key_length), value, key};
}

int cbr_keyed_file_read(cbr_arena *arena, const char *path, cbr_list *lines)
{
    size_t size = 0;
    const char *text = cbr_read_file(arena, path, MAX_FILE_BYTES, &size);
    if (!text)
        return errno;
    if (strlen(text) != size)
        return EILSEQ;
    if (cbr_starts_with(text, CBR_BYTE_ORDER_MARK))
        text += strlen(CBR_BYTE_ORDER_MARK);
    for (int number = 1; *text; number++) {
        size_t length = strcspn(text, "\r\n");
        add_line(arena, lines, number, text, length);
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    return 0;
}
