#include "loader/report/lines.h"

#include "loader/base/text.h"

#include <string.h>

/* Each line of a message after the first begins with one of these. */
static const char *const labels[] = {"also   ", "builds ", "cause  ", "code   ", "driver ",
                                     "fails  ", "for    ", "found  ", "good   ", "knows  ",
                                     "lacks  ", "ld.so  ", "names  ", "needs  ", "newer  ",
                                     "note   ", "shim   ", "symbol "};

static bool is_labelled(const char *line)
{
    for (size_t i = 0; i < CBR_COUNT(labels); i++)
        if (cbr_starts_with(line, labels[i]))
            return true;
    return false;
}

/* A break at the end of a name is left, since the name would then match our own lines too. What
 * follows it is our text, or the rest of a path. */
const char *cbr_names_on_one_line(cbr_arena *arena, const char *text, const char *path)
{
    cbr_list names = cbr_split(arena, path && strchr(path, '\n') ? path : NULL, "/");
    text = text ? text : "";
    CBR_FOR_EACH (const char, whole, names) {
        size_t length = strlen(whole);
        while (length && whole[length - 1] == '\n')
            length--;
        const char *name = cbr_copy_part(arena, whole, length);
        if (strchr(name, '\n'))
            text = cbr_replace(arena, text, name, cbr_replace(arena, name, "\n", "\\x0a"));
    }
    return text;
}

const char *cbr_message_lines(cbr_arena *arena, const char *message, const char *path)
{
    cbr_list pieces = {0};
    const char *rest = cbr_names_on_one_line(arena, message, path);
    for (const char *end; (end = strchr(rest, '\n')); rest = end + 1) {
        cbr_list_add(arena, &pieces, cbr_copy_part(arena, rest, (size_t)(end - rest)));
        cbr_list_add(arena, &pieces, is_labelled(end + 1) ? "\n" : "\\x0a");
    }
    cbr_list_add(arena, &pieces, rest);
    return cbr_join(arena, &pieces, "");
}
