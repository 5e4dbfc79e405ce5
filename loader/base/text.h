/* Strings: comparing, splitting, and making other people's text safe to show or paste. */
#ifndef LOADER_BASE_TEXT_H
#define LOADER_BASE_TEXT_H

#include "loader/base/arena.h"

/* Some editors begin a file of UTF-8 with this. */
#define CBR_BYTE_ORDER_MARK "\xef\xbb\xbf"

bool cbr_equal(const char *a, const char *b);
bool cbr_starts_with(const char *text, const char *prefix);
bool cbr_ends_with(const char *text, const char *suffix);
bool cbr_list_has(const cbr_list *strings, const char *text);
void cbr_list_add_once(cbr_arena *arena, cbr_list *strings, const char *text);

/* These fold the case of ASCII letters alone, whatever the process's locale. */
int cbr_compare_in_any_case(const char *a, const char *b, size_t length);
bool cbr_equal_in_any_case(const char *a, const char *b);
bool cbr_starts_with_in_any_case(const char *text, const char *prefix);
const char *cbr_find_in_any_case(const char *text, const char *part);

/* The non-empty pieces of `text`, which may be NULL, between any of the separators. */
cbr_list cbr_split(cbr_arena *arena, const char *text, const char *separators);
const char *cbr_join(cbr_arena *arena, const cbr_list *strings, const char *separator);
const char *cbr_replace(cbr_arena *arena, const char *text, const char *old, const char *with);

/* True if `text` is all digits, and its value is at most `limit`. */
bool cbr_parse_count(const char *text, int limit, int *value);

/* The bytes in the UTF-8 character at `text`, or 0 if they are not well formed. */
size_t cbr_utf8_length(const char *text);

/* Control characters and malformed UTF-8 become \xNN. Newlines do too, unless kept. */
const char *cbr_printable(cbr_arena *arena, const char *text, bool keep_newlines);

/* A JSON string, in quotes. Bytes that are not UTF-8, which a path may have, become U+FFFD. A JSON
 * library would refuse them, and cuprobe could not be copied onto a machine that lacks it. */
const char *cbr_json_string(cbr_arena *arena, const char *text);

/* An array of those. */
const char *cbr_json_strings(cbr_arena *arena, const cbr_list *texts);

/* One word of POSIX sh, with quotes only where they are needed. */
const char *cbr_shell_word(cbr_arena *arena, const char *text);

#endif
