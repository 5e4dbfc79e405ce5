#include "loader/search/typed_paths.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

static const char separators[] = " \t:,;";

/* Where the next item begins, if one can end at `end`; else NULL. A separator counts only before
 * something that looks like a path, so that "/opt/my cuda" never stands for "/opt/my". */
static const char *after_item(const char *end, cbr_reading reading)
{
    const char *next = end + strspn(end, separators);
    if (!*next)
        return next;
    if (next == end)
        return NULL;
    /* Taken for a path, the slashes of a comment or of "this / that" would be the root. */
    bool is_comment = *next == '#' || cbr_starts_with(next, "// ") || cbr_equal(next, "//");
    if (is_comment && (next[-1] == ' ' || next[-1] == '\t'))
        return strchr(next, '\0');
    if (*end != ':' && *next == '/' && strchr(separators, next[strspn(next, "/")]))
        return NULL;
    return strchr("/~$\"'", *next) || (reading == CBR_ANY_PATHS && *end == ':') ? next : NULL;
}

static bool is_pattern(const char *item)
{
    return strpbrk(item, "*?[{\\");
}

static cbr_list paths_named_by(cbr_arena *arena, const char *item, cbr_reading reading)
{
    cbr_list paths = {0};
    if (item[0] != '/' && reading != CBR_ANY_PATHS)
        return paths;
    if (cbr_exists(item))
        cbr_list_add(arena, &paths, item);
    return paths.count || !is_pattern(item) ? paths : cbr_glob(arena, item);
}

static bool names_something(const char *start, size_t length, cbr_reading reading)
{
    cbr_arena scratch = {0};
    bool found = paths_named_by(&scratch, cbr_copy_part(&scratch, start, length), reading).count;
    cbr_arena_free(&scratch);
    return found;
}

/* The length of the longest reading that names something, or else of the shortest. If that has
 * several words it may be prose, so the paths that follow it are not obeyed, except after a colon.
 */
static size_t unquoted_length(const char *start, cbr_reading reading)
{
    size_t shortest = 1;
    while (!after_item(start + shortest, reading))
        shortest += start[shortest] == ' ' ? strspn(start + shortest, " ") : 1;
    size_t length = reading == CBR_BY_TEXT_ALONE ? 0 : strnlen(start, PATH_MAX);
    for (; length > shortest; length--)
        if (after_item(start + length, reading) && names_something(start, length, reading))
            return length;
    bool is_prose = memchr(start, ' ', shortest) && start[shortest] != ':' &&
                    (reading == CBR_BY_TEXT_ALONE || !names_something(start, shortest, reading));
    return is_prose ? strlen(start) : shortest;
}

cbr_list cbr_split_typed(cbr_arena *arena, const char *value, cbr_reading reading)
{
    cbr_list items = {0};
    for (const char *start = value ? value + strspn(value, ":") : ""; *start;) {
        const char *closing = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;
        bool quoted = closing && after_item(closing + 1, reading);
        const char *end = quoted ? closing : start + unquoted_length(start, reading);
        cbr_list_add(arena, &items,
                     cbr_copy_part(arena, start + quoted, (size_t)(end - start) - quoted));
        start = after_item(end + quoted, reading);
    }
    return items;
}

const char *cbr_fault_of_spelling(const char *item, cbr_reading reading)
{
    if (item[0] == '~')
        return "a ~ is not expanded here";
    if (strchr(item, '$'))
        return "a variable is not expanded here";
    if (item[0] == '"' || item[0] == '\'')
        return "quotes must stand around a whole path";
    return item[0] != '/' && reading != CBR_ANY_PATHS ? "it is not an absolute path" : NULL;
}

static const char *why_absent(cbr_arena *arena, const char *item, cbr_reading reading)
{
    const char *fault = cbr_fault_of_spelling(item, reading);
    if (fault)
        return fault;
    if (is_pattern(item))
        return "nothing matches that pattern";
    int error = cbr_exists(item) ? ENOENT : errno;
    return error == ENOENT ? "it does not exist" : cbr_error_text(arena, error);
}

void cbr_read_typed_paths(cbr_arena *arena, cbr_pin setting, cbr_reading reading, cbr_list *items,
                          cubridge_report *report)
{
    cbr_list texts = cbr_split_typed(arena, setting.value, reading);
    CBR_FOR_EACH (const char, text, texts) {
        cbr_typed_path *typed = cbr_list_new(arena, items, sizeof *typed);
        if (!typed)
            return;
        *typed = (cbr_typed_path){{text, setting.origin}, paths_named_by(arena, text, reading)};
        if (typed->paths.count == 0)
            cbr_warn_of_idle_pin(typed->item, why_absent(arena, text, reading),
                                 "write the folder's whole path, or remove it", report);
    }
}
