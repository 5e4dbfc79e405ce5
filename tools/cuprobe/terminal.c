#include "tools/cuprobe/terminal.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/internal.h"

#include <string.h>
#include <unistd.h>

enum { COLUMNS = 80, ROW_MARGIN = 11, DETAIL_MARGIN = 9, LABEL_WIDTH = 7 };

/* A line of a fix that begins with one of these is there to be pasted. */
static const char *const commands[] = {
    "pip ",      "conda ",   "sudo ",   "export ",     "unset ",   "env ",      "python3 ",
    "cuprobe ",  "docker ",  "rm ",     "ln ",         "ls ",      "chmod ",    "echo ",
    "patchelf ", "uv ",      "mamba ",  "micromamba ", "apt-get ", "apt-file ", "dnf ",
    "module ",   "spack ",   "srun ",   "sbatch ",     "qsub ",    "bsub ",     "apptainer ",
    "podman ",   "ldconfig", "printf ", "cuobjdump ",  "mkdir ",   "links="};

static bool is_command(const char *line)
{
    for (size_t i = 0; i < CBR_COUNT(commands); i++)
        if (cbr_starts_with(line, commands[i]))
            return true;
    return line[0] == '/' || line[0] == '\'';
}

/* In a command, a space inside quotes belongs to its word. */
static size_t word_length(const char *text, bool command)
{
    size_t length = 0;
    for (char quote = 0; text[length] && (quote || text[length] != ' '); length++) {
        if (command && !quote && text[length] == '\\' && text[length + 1])
            length++;
        else if (command && (text[length] == '\'' || text[length] == '"'))
            quote = (char)(quote == text[length] ? 0 : quote ? quote : text[length]);
    }
    return length;
}

/* Words are never split, so a long path stays whole. A command continues with a backslash. */
static void print_wrapped(FILE *stream, const char *text, size_t column, int margin, bool command)
{
    size_t width = command ? COLUMNS - strlen(" \\") : COLUMNS;
    for (bool first = true; *text; first = false) {
        size_t gap = strspn(text, " ");
        size_t length = word_length(text + gap, command);
        if (!first && column + gap + length > width) {
            column = (size_t)fprintf(stream, "%s\n%*s", command ? " \\" : "", margin, "") -
                     (command ? 3 : 1);
            text += gap;
            gap = 0;
        }
        column += fwrite(text, 1, gap + length, stream);
        text += gap + length;
    }
    fputc('\n', stream);
}

static const char *styled(cbr_arena *arena, FILE *stream, const char *style, const char *text)
{
    const char *terminal = cbr_getenv("TERM");
    bool colour = isatty(fileno(stream)) && !cbr_getenv("NO_COLOR") &&
                  !(terminal && cbr_equal(terminal, "dumb"));
    return colour ? cbr_format(arena, "\x1b[%sm%s\x1b[0m", style, text) : text;
}

void print_row(cbr_arena *arena, const char *label, const char *text)
{
    const char *padded =
        cbr_format(arena, "%-*s ", ROW_MARGIN - 1, cbr_printable(arena, label, false));
    fputs(styled(arena, stdout, "1", padded), stdout);
    print_wrapped(stdout, cbr_printable(arena, text, false), strlen(padded), ROW_MARGIN, false);
}

void print_items(cbr_arena *arena, const char *label, const cbr_list *items)
{
    const char *line = "";
    CBR_FOR_EACH (const char, item, *items) {
        if (*line && ROW_MARGIN + strlen(line) + strlen(item) + strlen(" ,") > COLUMNS) {
            print_row(arena, label, line);
            label = line = "";
        }
        line = cbr_format(arena, "%s%s%s%s", line, *line ? " " : "", item,
                          item_at + 1 < items->count ? "," : "");
    }
    if (*line)
        print_row(arena, label, line);
}

/* A line of detail begins with its label, such as "found  ". A repeated label is left out. */
static void print_details(cbr_arena *arena, FILE *stream, const cbr_list *lines)
{
    const char *previous = "";
    for (size_t i = 1; i < lines->count; i++) {
        const char *line = lines->items[i];
        bool labelled = strlen(line) > LABEL_WIDTH && line[LABEL_WIDTH - 1] == ' ';
        const char *label = cbr_copy_part(arena, line, labelled ? LABEL_WIDTH : 0);
        fprintf(stream, "  %-*s", LABEL_WIDTH, cbr_equal(label, previous) ? "" : label);
        print_wrapped(stream, line + strlen(label), DETAIL_MARGIN, DETAIL_MARGIN, false);
        previous = label;
    }
}

static void print_fix(cbr_arena *arena, FILE *stream, const char *fix)
{
    cbr_list lines = cbr_split(arena, cbr_printable(arena, fix, true), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        const char *label = i == 0 ? "fix" : "";
        if (cbr_starts_with(line, "or ") || cbr_starts_with(line, "or, ")) {
            label = "or";
            line = strchr(line, ' ') + 1;
        }
        fprintf(stream, "  %s",
                styled(arena, stream, "1;32", cbr_format(arena, "%-*s", LABEL_WIDTH, label)));
        print_wrapped(stream, line, DETAIL_MARGIN, DETAIL_MARGIN + (is_command(line) ? 4 : 0),
                      is_command(line));
    }
}

void print_diagnostic(cbr_arena *arena, FILE *stream, const cubridge_diagnostic *item)
{
    static const char *const styles[] = {
        [CUBRIDGE_NOTE] = "1;36", [CUBRIDGE_WARNING] = "1;33", [CUBRIDGE_ERROR] = "1;31"};
    const char *head = cbr_format(arena, "%s[%s]: ", cbr_severity_name(item->severity),
                                  cubridge_status_name(item->code));
    cbr_list lines = cbr_split(arena, cbr_printable(arena, item->message, true), "\n");
    const char *headline = lines.count ? lines.items[0] : "";
    bool fits = strlen(head) + word_length(headline, false) <= COLUMNS;
    fprintf(stream, "%s%s", styled(arena, stream, styles[item->severity], head),
            fits ? "" : "\n  ");
    print_wrapped(stream, headline, fits ? strlen(head) : 2, 2, false);
    print_details(arena, stream, &lines);
    print_fix(arena, stream, item->fix);
}

size_t print_diagnostics(cbr_arena *arena, FILE *stream, const cubridge_report *report,
                         cubridge_severity at_least)
{
    size_t printed = 0;
    const cubridge_diagnostic *item = NULL;
    for (int severity = CUBRIDGE_ERROR; severity >= CUBRIDGE_NOTE; severity--) {
        for (size_t i = 0; (item = cubridge_report_diagnostic(report, i)); i++) {
            /* Whatever the command, a setting that has no effect must not go unmentioned. */
            bool matters = severity >= (int)at_least || item->code == CUBRIDGE_INVALID_SETTING;
            if ((int)item->severity != severity || !matters)
                continue;
            if (printed++)
                fputc('\n', stream);
            print_diagnostic(arena, stream, item);
        }
    }
    return printed;
}
