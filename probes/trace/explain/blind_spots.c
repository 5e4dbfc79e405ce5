#include "probes/trace/explain/blind_spots.h"

#include "probes/binary/privileges.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SCRIPT_BYTES = 256 * 1024 };

static const char move_inside[] =
    "put cuprobe trace right before the program itself, after sudo, env -i or a launcher";

static void doubt(exam *state, const char *path, const char *message, const char *fix)
{
    CBR_REPORT(state->report, .code = CUBRIDGE_CANNOT_TELL, .severity = CUBRIDGE_WARNING,
               .path = path, .message = message, .fix = fix);
}

/* Why ld.so cannot be audited in a program, as in "is linked statically"; or NULL. */
static const char *obstacle_in(const binary *file)
{
    if (file->status == CUBRIDGE_WRONG_ARCHITECTURE)
        return "is built for another processor, or for 32 bits";
    if (file->status != CUBRIDGE_OK || !binary_is_program(file))
        return NULL;
    if (!file->interpreter)
        return "is linked statically";
    if (strstr(file->interpreter, "ld-musl"))
        return "uses musl, which has no auditing interface";
    return privileges_of(file->path);
}

static bool was_watched(exam *state, const history *seen, const binary *file)
{
    CBR_FOR_EACH (const process, running, seen->processes)
        if (binary_at(&state->ldso.files, running->program->path) == file)
            return true;
    return false;
}

/* Even opening a FIFO that was meant for the command would wake its writer. */
static bool is_regular(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static const char *program_named(cbr_arena *arena, const char *word)
{
    const char *path = word[0] == '-' ? NULL : find_command_path(arena, word);
    return is_regular(path) && access(path, X_OK) == 0 ? path : NULL;
}

static void add_paths_in(cbr_arena *arena, cbr_list *words, const char *text)
{
    cbr_list pieces = cbr_split(arena, text, " \t\r\n;&|()=\"'`");
    CBR_FOR_EACH (const char, piece, pieces)
        if (strchr(piece, '/'))
            cbr_list_add_once(arena, words, piece);
}

/* Nothing tells of a child that is not audited, so this goes by the programs that the command
 * names. A script names many that it does not run, so it is read only if no CUDA was seen. */
static cbr_list words_of(cbr_arena *arena, const cbr_list *arguments, bool scripts_too)
{
    cbr_list words = {0};
    CBR_FOR_EACH (const char, word, *arguments) {
        const char *path =
            cbr_ends_with(word, ".sh") && is_regular(word) ? word : program_named(arena, word);
        const char *text =
            path && scripts_too ? cbr_read_file(arena, path, MAX_SCRIPT_BYTES, NULL) : NULL;
        cbr_list_add_once(arena, &words, word);
        if (word_at > 0 && cbr_equal(arguments->items[word_at - 1], "-c"))
            add_paths_in(arena, &words, word);
        if (text && (cbr_starts_with(text, "#!") || cbr_ends_with(path, ".sh")))
            add_paths_in(arena, &words, text);
    }
    return words;
}

static bool is_cuda_program(binary *file)
{
    if (file->status != CUBRIDGE_OK || !binary_is_program(file))
        return false;
    CBR_FOR_EACH (const char, name, file->elf.needed)
        if (is_nvidia_library(name))
            return true;
    return binary_gpu_code(file)->count || binary_cuda_names(file)->count;
}

static bool report_unwatched(exam *state, const char *path, binary *file, bool saw_cuda)
{
    cbr_arena *arena = state->arena;
    const char *why = obstacle_in(file);
    bool missed = !why && !saw_cuda && is_cuda_program(file);
    if (why)
        doubt(state, path, cbr_format(arena, "%s cannot be watched: it %s", path, why),
              cbr_format(arena,
                         "if it only starts your program, trace that; else examine its files:\n"
                         "cuprobe check %s",
                         cbr_shell_word(arena, path)));
    if (missed)
        doubt(state, path, cbr_format(arena, "%s was not run, or was run without LD_AUDIT", path),
              move_inside);
    return why || missed;
}

static bool report_named_programs(exam *state, const history *seen, const command *child,
                                  bool saw_cuda)
{
    cbr_list words = words_of(state->arena, child->words, !saw_cuda);
    bool reported = false;
    CBR_FOR_EACH (const char, word, words) {
        const char *path = program_named(state->arena, word);
        binary *file = path ? binary_at(&state->ldso.files, path) : NULL;
        if (file && !was_watched(state, seen, file))
            reported |= report_unwatched(state, path, file, saw_cuda);
    }
    return reported;
}

/* exec changes a process's name, and a program that renames itself mostly ends with exit(). */
static void report_lost_command(exam *state, const history *seen, const command *child)
{
    const process *last = NULL;
    CBR_FOR_EACH (const process, running, seen->processes)
        last = running->pid == child->pid ? running : last;
    const char *name = *child->last_name ? child->last_name : child->words->items[0];
    if (!last || (!last->exited && *child->last_name && !cbr_equal(last->name, child->last_name)))
        doubt(state, NULL,
              cbr_format(state->arena,
                         "%s was not watched: it ran without LD_AUDIT, or without glibc's ld.so",
                         name),
              move_inside);
}

/* The files of a container, or those that the command removed, cannot be examined from here. */
static void report_unreadable_programs(exam *state, const history *seen)
{
    CBR_FOR_EACH (const process, running, seen->processes) {
        const char *path = running->program->path;
        bool matters = !running->started;
        CBR_FOR_EACH (const request, asked, running->requests)
            matters |= is_nvidia_library(cbr_base_name(asked->name));
        if (matters && binary_at(&state->ldso.files, path)->status != CUBRIDGE_OK) {
            doubt(state, path,
                  cbr_format(state->arena, "%s was run, but cannot be read from here", path),
                  "put cuprobe trace where the program's files are, or see them with --list");
            return;
        }
    }
}

void report_blind_spots(exam *state, const history *seen, const command *child, bool saw_cuda)
{
    if (!report_named_programs(state, seen, child, saw_cuda) && !seen->damaged)
        report_lost_command(state, seen, child);
    report_unreadable_programs(state, seen);
    if (seen->damaged)
        doubt(state, NULL,
              "a part of the trace is lost: the log or its disk is full, or a process had no "
              "descriptor left or a limit on file sizes",
              "trace a shorter run, lift the limit, or set TMPDIR to a folder with room");
    if (child->has_survivors)
        CBR_REPORT(state->report, .code = CUBRIDGE_CANNOT_TELL,
                   .severity = saw_cuda ? CUBRIDGE_NOTE : CUBRIDGE_WARNING,
                   .message = "the command left processes running, which are no longer watched",
                   .fix = saw_cuda ? "" : "run your program in the foreground");
}
