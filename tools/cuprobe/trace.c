/* cuprobe trace: run a command, watch what it loads, and explain what it could not. */
#include "probes/trace/explain/explain.h"
#include "probes/trace/watch/log_folder.h"
#include "tools/cuprobe/json.h"
#include "tools/cuprobe/session.h"
#include "tools/cuprobe/terminal.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* The log is looked at less often as the command goes on, and its files are read ahead only while
 * that can be a noticeable part of its time. */
enum { FIRST_PAUSE_MILLISECONDS = 50, LONGEST_PAUSE_MILLISECONDS = 1000, MAX_PREPARATIONS = 64 };

typedef struct trace {
    session *run;
    FILE *stream; /* for the report */
    exam state;
    command child;
    history seen;
    cbr_list shim;
} trace;

static const char *const results[] = {[FATE_NOT_FOUND] = "not-found",
                                      [FATE_NOT_MAPPED] = "not-mapped",
                                      [FATE_LOADED] = "loaded",
                                      [FATE_UNDONE] = "given-up",
                                      [FATE_CLOSED] = "unloaded"};

static const char *occasion_of(const request *asked)
{
    return is_dlopen(asked) ? "dlopen" : asked->root->asker ? "dependency" : "start";
}

static const char *request_object(cbr_arena *arena, const request *asked)
{
    return cbr_format(arena,
                      "{\"pid\": %d, \"program\": %s, \"name\": %s, \"asked_by\": %s, \"when\": "
                      "\"%s\", \"result\": \"%s\", \"path\": %s, \"found_by\": %s}",
                      asked->process->pid, cbr_json_string(arena, asked->process->program->path),
                      cbr_json_string(arena, asked->name),
                      cbr_json_string(arena, asked->asker->path), occasion_of(asked),
                      results[asked->fate], json_or_null(arena, asked->path),
                      json_or_null(arena, asked->found_by));
}

/* A forked process's list begins with its parent's requests, which are not repeated. */
static cbr_list all_requests(const history *seen)
{
    cbr_list requests = {0};
    CBR_FOR_EACH (const process, running, seen->processes)
        CBR_FOR_EACH (const request, asked, running->requests)
            if (asked->process == running)
                cbr_list_add(seen->arena, &requests, asked);
    return requests;
}

static void write_json(const trace *job)
{
    cbr_arena *arena = job->run->arena;
    int status = job->child.status;
    cbr_list requests = all_requests(&job->seen);
    cbr_list objects = {0};
    cbr_list members = {0};
    CBR_FOR_EACH (const request, asked, requests)
        cbr_list_add(arena, &objects, request_object(arena, asked));
    cbr_list_add(
        arena, &members,
        cbr_format(arena, "\"verdict\": \"%s\", \"exit_status\": %d, \"signal\": %s",
                   outcome_name(outcome_of(job->run->report)), command_exit_status(&job->child),
                   WIFSIGNALED(status) ? cbr_format(arena, "%d", WTERMSIG(status)) : "null"));
    cbr_list_add(arena, &members, shim_json_member(arena, &job->shim));
    cbr_list_add(arena, &members, json_array_member(arena, "requests", &objects));
    /* The command's own output may not have ended its line. */
    if (job->stream == stdout)
        putchar('\n');
    json_write_report(arena, job->stream, job->run->report, &members);
}

static void write_line(const trace *job, const char *line)
{
    fprintf(job->stream, "%s\n", cbr_printable(job->run->arena, line, false));
}

static const char *request_line(cbr_arena *arena, const request *asked)
{
    bool searched = asked->path && !cbr_equal(asked->name, asked->path);
    return cbr_format(arena, "  %-10s %s%s, %s by %s", results[asked->fate], asked->name,
                      searched ? cbr_format(arena, " => %s (%s)", asked->path, asked->found_by)
                               : "",
                      is_dlopen(asked) ? "opened" : "needed", cbr_base_name(asked->asker->path));
}

static void write_requests(const trace *job)
{
    cbr_arena *arena = job->run->arena;
    cbr_list requests = all_requests(&job->seen);
    const process *last = NULL;
    CBR_FOR_EACH (const request, asked, requests) {
        if (asked->process != last)
            write_line(job, cbr_format(arena, "process %d: %s", asked->process->pid,
                                       asked->process->program->path));
        last = asked->process;
        write_line(job, request_line(arena, asked));
    }
    if (last)
        write_line(job, "");
}

static const char *summary_of(const trace *job)
{
    outcome verdict = outcome_of(job->run->report);
    if (verdict == WILL_NOT_LOAD)
        return job->child.status
                   ? "it will not load here"
                   : "the command exited with 0, but not all that it needs loads here";
    if (verdict == CANNOT_TELL)
        return "cannot tell whether it loads here";
    return job->child.status ? "it loads here; the command failed for some other reason"
                             : "it loads here";
}

static void write_text(const trace *job)
{
    if (cli_given(job->run->call, "list"))
        write_requests(job);
    if (print_diagnostics(job->run->arena, job->stream, job->run->report, CUBRIDGE_NOTE))
        write_line(job, "");
    write_line(job, cbr_format(job->run->arena, "cuprobe: %s", summary_of(job)));
}

static void follow(trace *job, const log_folder *folder, bool may_examine)
{
    int preparations = may_examine ? 0 : MAX_PREPARATIONS;
    for (int pause = FIRST_PAUSE_MILLISECONDS;
         !command_wait(job->run->arena, &job->child, pause);) {
        size_t before = job->seen.bytes_read;
        history_read(&job->seen, folder->log);
        if (job->seen.bytes_read > before && preparations < MAX_PREPARATIONS)
            preparations += trace_prepare(&job->state, &job->seen);
        if (pause < LONGEST_PAUSE_MILLISECONDS)
            pause += pause / 16;
    }
    history_read(&job->seen, folder->log);
    job->seen.damaged |= log_is_incomplete(folder);
}

/* The exam begins only once the command has, so that nothing of it is inherited. A reader that has
 * gone away must not cost the command's exit status. */
static void watch_and_report(trace *job, const log_folder *folder)
{
    session *run = job->run;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    bool usable = exam_begin(&job->state, &run->probe,
                             cli_given(run->call, "no-gpu") ? ASK_NO_DRIVER : ASK_EVERYTHING);
    follow(job, folder, usable);
    log_folder_remove(folder, job->child.has_survivors);
    if (usable)
        job->shim = trace_explain(&job->state, &job->seen, &job->child);
    (run->json ? write_json : write_text)(job);
    exam_end(&job->state);
}

/* Returns 0, or the status with which to give up. */
static int start_and_watch(trace *job)
{
    session *run = job->run;
    log_folder folder;
    if (!log_folder_make(run->arena, &folder)) {
        cli_error("no temporary folder can be written and run from; set TMPDIR to one that can");
        return CLI_FAILED;
    }
    int error = command_start(run->arena, &run->call->operands, folder.module, &job->child);
    if (error) {
        log_folder_remove(&folder, false);
        return refuse_command(run->call->operands.items[0], error);
    }
    watch_and_report(job, &folder);
    return 0;
}

static int trace_session(session *run)
{
    const char *file = cli_value(run->call, "output");
    struct stat earlier;
    if (file && stat(file, &earlier) == 0 && S_ISREG(earlier.st_mode) && earlier.st_size)
        cli_say("note: replacing the earlier %s", file);
    trace job = {.run = run,
                 .stream = file        ? fopen(file, "we")
                           : run->json ? stdout
                                       : stderr,
                 .seen = {.arena = run->arena}};
    if (!job.stream) {
        cli_error("%s cannot be written: %s", file, strerror(errno));
        return CLI_FAILED;
    }
    int refusal = start_and_watch(&job);
    bool lost = ferror(job.stream) | (file ? fclose(job.stream) : fflush(job.stream));
    if (lost && file)
        cli_error("%s cannot be written: %s", file, strerror(errno));
    if (refusal)
        return refusal;
    command_share_death(&job.child);
    int status = command_exit_status(&job.child);
    return lost && file && !status ? CLI_FAILED : status;
}

static int run_trace(cli_call *call)
{
    return with_session(call, trace_session);
}

static const cli_option options[] = {
    {"list", NULL, "also list each library that was asked for, and where it came from"},
    {"output", "FILE", "write the report here, and not after the command's output"},
    NO_GPU_OPTION,
    TIMEOUT_OPTION,
    JSON_OPTION,
    {0}};

const cli_command tracing_command = {
    .name = "trace",
    .operands = "-- COMMAND...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .help = "run a command, watch what it loads, and explain what it could not",
    .options = options,
    .run = run_trace};
