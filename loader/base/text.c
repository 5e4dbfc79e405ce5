#include "loader/base/text.h"

#include "loader/base/c_locale.h"

#include <stdio.h>
#include <string.h>

bool cbr_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool cbr_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool cbr_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t tail = strlen(suffix);
    return length >= tail && cbr_equal(text + length - tail, suffix);
}

int cbr_compare_in_any_case(const char *a, const char *b, size_t length)
{
    return strncasecmp_l(a, b, length, cbr_c_locale());
}

bool cbr_equal_in_any_case(const char *a, const char *b)
{
    return cbr_compare_in_any_case(a, b, strlen(b) + 1) == 0;
}

bool cbr_starts_with_in_any_case(const char *text, const char *prefix)
{
    return cbr_compare_in_any_case(text, prefix, strlen(prefix)) == 0;
}

const char *cbr_find_in_any_case(const char *text, const char *part)
{
    return CBR_IN_C_LOCALE(strcasestr(text, part));
}

bool cbr_list_has(const cbr_list *strings, const char *text)
{
    CBR_FOR_EACH (const char, item, *strings)
        if (cbr_equal(item, text))
            return true;
    return false;
}

void cbr_list_add_once(cbr_arena *arena, cbr_list *strings, const char *text)
{
    if (!cbr_list_has(strings, text))
        cbr_list_add(arena, strings, text);
}

cbr_list cbr_split(cbr_arena *arena, const char *text, const char *separators)
{
    cbr_list pieces = {0};
    while (text && *(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        cbr_list_add(arena, &pieces, cbr_copy_part(arena, text, length));
        text += length;
    }
    return pieces;
}

const char *cbr_join(cbr_arena *arena, const cbr_list *strings, const char *separator)
{
    size_t bytes = 1;
    CBR_FOR_EACH (const char, item, *strings)
        bytes += strlen(item) + strlen(separator);
    char *joined = cbr_alloc(arena, bytes, 1);
    if (!joined)
        return "";
    char *end = joined;
    for (size_t i = 0; i < strings->count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), strings->items[i]);
    return joined;
}

const char *cbr_replace(cbr_arena *arena, const char *text, const char *old, const char *with)
{
    cbr_list pieces = {0};
    for (const char *match; (match = strstr(text, old)); text = match + strlen(old))
        cbr_list_add(arena, &pieces, cbr_copy_part(arena, text, (size_t)(match - text)));
    if (pieces.count == 0)
        return text;
    cbr_list_add(arena, &pieces, text);
    return cbr_join(arena, &pieces, with);
}

bool cbr_parse_count(const char *text, int limit, int *value)
{
    long long number = 0;
    const char *digit = text;
    for (; *digit >= '0' && *digit <= '9' && number <= limit; digit++)
        number = 10 * number + (*digit - '0');
    if (digit == text || *digit || number > limit)
        return false;
    *value = (int)number;
    return true;
}

static unsigned code_point(const char *text, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)text;
    unsigned point = length == 1 ? bytes[0] : bytes[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++)
        point = point << 6 | (bytes[i] & 0x3fu);
    return point;
}

size_t cbr_utf8_length(const char *text)
{
    static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    for (size_t i = 1; i < length; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    unsigned point = code_point(text, length);
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point >= smallest[length] && point <= 0x10ffff && !surrogate ? length : 0;
}

/* These are C0, DEL, C1, whose 0x9b starts an escape sequence in some terminals, and Unicode's line
 * breaks and changes of direction, which can make a command look like another. */
static bool is_control(const char *text, size_t length)
{
    unsigned point = code_point(text, length);
    return point < 0x20 || (point >= 0x7f && point < 0xa0) ||
           (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

const char *cbr_printable(cbr_arena *arena, const char *text, bool keep_newlines)
{
    char *safe = cbr_alloc(arena, strlen(text) + 1, sizeof "\\xNN" - 1);
    if (!safe)
        return "";
    for (char *end = safe; *text;) {
        size_t length = cbr_utf8_length(text);
        if (length && (!is_control(text, length) || (keep_newlines && *text == '\n'))) {
            end = mempcpy(end, text, length);
            text += length;
        } else {
            end += snprintf(end, sizeof "\\xNN", "\\x%02x", (unsigned char)*text++);
        }
    }
    return safe;
}

const char *cbr_json_string(cbr_arena *arena, const char *text)
{
    char *quoted = cbr_alloc(arena, strlen(text) + 1, sizeof "\\u0000");
    if (!quoted)
        return "\"\"";
    char *end = stpcpy(quoted, "\"");
    while (*text) {
        size_t length = cbr_utf8_length(text);
        unsigned char first = (unsigned char)text[0];
        if (length == 0)
            end = stpcpy(end, "\\ufffd");
        else if (first == '"' || first == '\\' || first == '\n')
            end += snprintf(end, sizeof "\\n", "\\%c", first == '\n' ? 'n' : first);
        else if (is_control(text, length))
            end += snprintf(end, sizeof "\\u0000", "\\u%04x", code_point(text, length));
        else
            end = mempcpy(end, text, length);
        text += length ? length : 1;
    }
    *end = '"';
    return quoted;
}

static const char plain_in_shell[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+./:@,";

/* Has printf make the bytes that a terminal cannot show, so that the word survives being pasted. */
static const char *octal_shell_word(cbr_arena *arena, const char *text)
{
    cbr_list pieces = {0};
    size_t length = strlen(text);
    while (length && text[length - 1] == '\n')
        length--;
    for (size_t i = 0; i < length; i++) {
        bool plain = strchr(plain_in_shell, text[i]) && text[i] != '-';
        cbr_list_add(arena, &pieces,
                     plain ? cbr_copy_part(arena, text + i, 1)
                           : cbr_format(arena, "\\%03o", (unsigned char)text[i]));
    }
    /* The shell drops newlines at the end of a command's output. */
    const char *ending = text[length] ? cbr_format(arena, "'%s'", text + length) : "";
    return cbr_format(arena, "\"$(printf '%s')\"%s", cbr_join(arena, &pieces, ""), ending);
}

const char *cbr_json_strings(cbr_arena *arena, const cbr_list *texts)
{
    cbr_list quoted = {0};
    CBR_FOR_EACH (const char, text, *texts)
        cbr_list_add(arena, &quoted, cbr_json_string(arena, text));
    return cbr_format(arena, "[%s]", cbr_join(arena, &quoted, ", "));
}

const char *cbr_shell_word(cbr_arena *arena, const char *text)
{
    if (*text && !text[strspn(text, plain_in_shell)])
        return text;
    if (!cbr_equal(cbr_printable(arena, text, false), text))
        return octal_shell_word(arena, text);
    return cbr_format(arena, "'%s'", cbr_replace(arena, text, "'", "'\\''"));
}
