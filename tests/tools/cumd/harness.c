#include "tests/tools/cumd/harness.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_ALLOWED = 120 };

cbr_arena arena;
static char folder[PATH_MAX];

int enter_folder(void **state)
{
    (void)state;
    const char *parent = cbr_getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/cumd-test-XXXXXX", parent ? parent : "/tmp");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int leave_folder(void **state)
{
    (void)state;
    cbr_arena_free(&arena);
    return chdir("/") || nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *built(const char *path)
{
    const char *tests = cbr_folder_of(&arena, cbr_real_path(&arena, "/proc/self/exe"));
    return cbr_path(&arena, cbr_folder_of(&arena, tests), path);
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    assert_int_equal(fwrite(bytes, 1, size, stream), size);
    assert_int_equal(fclose(stream), 0);
}

const char *read_file(const char *path, size_t *size)
{
    const char *bytes = cbr_read_file(&arena, path, 1 << 22, size);
    if (!bytes)
        fail_msg("cannot read %s", path);
    return bytes;
}

static void redirect(int descriptor, const char *path)
{
    dup2(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), descriptor);
}

/* Takes the NAME=value words from the front of `*words`. */
static cbr_list environment_of(const char *const **words)
{
    cbr_list variables = {0};
    for (; strchr(**words, '='); ++*words)
        cbr_list_add(&arena, &variables, **words);
    cbr_list_add(&arena, &variables, cbr_format(&arena, "CUBRIDGE_SYSROOT=%s/none", folder));
    /* By default a sanitizer's finding has the exit status of an ordinary error. */
    cbr_list_add(&arena, &variables, "ASAN_OPTIONS=exitcode=99");
    cbr_list_add(&arena, &variables, "UBSAN_OPTIONS=exitcode=99");
    return variables;
}

outcome run_words(const char *const *words)
{
    cbr_list variables = environment_of(&words);
    void **environment = cbr_alloc(&arena, variables.count + 1, sizeof *environment);
    memcpy(environment, variables.items, variables.count * sizeof *environment);
    const char *program = words[0][0] == '/' ? words[0] : built(words[0]);

    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        redirect(STDOUT_FILENO, "stdout");
        redirect(STDERR_FILENO, "stderr");
        alarm(SECONDS_ALLOWED);
        execve(program, (char *const *)words, (char *const *)environment);
        _exit(127);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    outcome ran = {WEXITSTATUS(status), read_file("stdout", NULL), read_file("stderr", NULL)};
    if (!WIFEXITED(status))
        fail_msg("%s died of signal %d:\n%s", program, WTERMSIG(status), ran.err);
    return ran;
}

outcome succeeds(outcome ran)
{
    if (ran.status != 0)
        fail_msg("exit status %d:\n%s%s", ran.status, ran.out, ran.err);
    return ran;
}

void assert_fails(outcome ran, int status, const char *message)
{
    if (ran.status != status)
        fail_msg("exit status %d, not %d:\n%s%s", ran.status, status, ran.out, ran.err);
    assert_contains(ran.err, message);
}
