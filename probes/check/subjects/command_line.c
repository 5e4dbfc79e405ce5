/* What a command will start. A launcher such as mpirun, `sh -c` or a wrapper script has the real
 * program among its words, so every word that names one is examined. Nothing is interpreted. */
#include "probes/check/subjects/subjects.h"

#include <string.h>
#include <sys/stat.h>

enum { MAX_PROGRAMS = 64, MAX_SCRIPT_BYTES = 256 * 1024, MAX_SCRIPT_DEPTH = 2 };

static const char shell_separators[] = " \t\r\n;&|()=\"'`";

static bool add_word(exam *state, const char *word, int depth);

/* Each returns true once it has met a Python, whose further words are only its arguments. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_SCRIPT_DEPTH
static bool add_text(exam *state, const char *text, bool commands_too, int depth)
{
    cbr_list words = cbr_split(state->arena, text, shell_separators);
    CBR_FOR_EACH (const char, word, words)
        if ((commands_too || strchr(word, '/') || is_python(word)) && add_word(state, word, depth))
            return true;
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool add_word(exam *state, const char *word, int depth)
{
    const char *path = word[0] == '-' || state->operands.count >= MAX_PROGRAMS
                           ? NULL
                           : find_command_path(state->arena, word);
    /* Even opening a FIFO that was meant for the command would wake its writer. */
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    const binary *file = binary_at(&state->ldso.files, path);
    if (is_python(path) || file->status == CUBRIDGE_OK) {
        exam_add_operand(state, path);
        return is_python(path);
    }
    const char *script =
        depth < MAX_SCRIPT_DEPTH ? cbr_read_file(state->arena, path, MAX_SCRIPT_BYTES, NULL) : NULL;
    bool is_script = script && (cbr_starts_with(script, "#!") || cbr_ends_with(path, ".sh"));
    return is_script && add_text(state, script, false, depth + 1);
}

void exam_add_command(exam *state, const cbr_list *words)
{
    CBR_FOR_EACH (const char, word, *words) {
        bool is_shell_line = word_at > 0 && cbr_equal(words->items[word_at - 1], "-c");
        if (is_shell_line ? add_text(state, word, true, 0) : add_word(state, word, 0))
            return;
    }
}
