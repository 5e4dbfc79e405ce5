/* DeePMD-kit's .raw files: words between white space, with comments from a # to the line's end. */
#include "tools/formats/deepmd/system/reader.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\f\v\n"

typedef struct cursor {
    const char *word;
    size_t length, line;
} cursor;

static bool begin(system_reader *self, const char *path, cursor *at)
{
    size_t size = 0;
    const char *text = cbr_read_file(self->arena, path, SIZE_MAX, &size);
    if (!text)
        return reader_fail(self, "cannot read %s: %s", path, cbr_error_text(self->arena, errno));
    if (strlen(text) != size)
        return reader_fail(self, "%s is not plain text; if it is UTF-16, save it as UTF-8", path);
    size_t mark = cbr_starts_with(text, CBR_BYTE_ORDER_MARK) ? strlen(CBR_BYTE_ORDER_MARK) : 0;
    *at = (cursor){text + mark, 0, 1};
    return true;
}

/* Returns false at the end of the text. */
static bool next_word(cursor *at)
{
    for (at->word += at->length; *at->word && strchr(BLANKS "#", *at->word);) {
        at->line += at->word[0] == '\n' || (at->word[0] == '\r' && at->word[1] != '\n');
        at->word += *at->word == '#' ? strcspn(at->word, "\r\n") : 1;
    }
    at->length = strcspn(at->word, BLANKS "#");
    return at->length > 0;
}

bool raw_words(system_reader *self, const char *path, cbr_list *words)
{
    cursor at;
    if (!begin(self, path, &at))
        return false;
    while (next_word(&at))
        cbr_list_add(self->arena, words, cbr_copy_part(self->arena, at.word, at.length));
    return !self->arena->failed || reader_fail(self, "not enough memory for %s", path);
}

static bool parse_number(system_reader *self, const char *path, const cursor *at, double *value)
{
    char *end = NULL;
    *value = strtod(at->word, &end);
    return (end == at->word + at->length && isfinite(*value)) ||
           reader_fail(
               self,
               "%s, line %zu: '%.*s' is not a finite number; write numbers such as -1.5, with "
               "spaces between",
               path, at->line, at->length < 40 ? (int)at->length : 40, at->word);
}

static bool parse_lines(system_reader *self, const char *path, cursor at, size_t width,
                        double *values)
{
    for (bool more = next_word(&at); more;) {
        size_t line = at.line, count = 0;
        for (; more && at.line == line; more = next_word(&at), count++)
            if (!parse_number(self, path, &at, values++))
                return false;
        if (width && count != width)
            return reader_fail(self,
                               "%s, line %zu: it has %zu numbers, and a frame is one line of %zu",
                               path, line, count, width);
    }
    return true;
}

bool raw_numbers(system_reader *self, const char *path, size_t width, numbers *read)
{
    cursor start;
    *read = (numbers){0};
    if (!begin(self, path, &start))
        return false;
    for (cursor at = start; next_word(&at);)
        read->count++;
    if (read->count == 0)
        return reader_fail(self, "%s has no numbers", path);
    read->values = cbr_alloc(self->arena, read->count, sizeof *read->values);
    return read->values ? parse_lines(self, path, start, width, read->values)
                        : reader_fail(self, "not enough memory for %s", path);
}
