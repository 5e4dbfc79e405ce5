#include "tests/tools/cumd/run/runs.h"

#include "loader/base/text.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define BOX                                                                                   \
    "<PeriodicBoxVectors><A x='3' y='0' z='0'/><B x='1' y='3' z='0'/><C x='-1' y='1' z='4'/>" \
    "</PeriodicBoxVectors>"

#define SYSTEM                                                                                     \
    "<System openmmVersion='8.1' type='System' version='1'>" BOX "<Particles>"                     \
    "<Particle mass='12'/><Particle mass='16'/><Particle mass='12'/><Particle mass='16'/>"         \
    "</Particles><Constraints/><Forces>"                                                           \
    "<Force forceGroup='0' type='HarmonicBondForce' usesPeriodic='0' version='2'><Bonds>"          \
    "<Bond d='.12' k='9000' p1='0' p2='1'/><Bond d='.12' k='9000' p1='2' p2='3'/></Bonds></Force>" \
    "<Force alpha='0' cutoff='.9' dispersionCorrection='0' ewaldTolerance='.0005' "                \
    "exceptionsUsePeriodic='0' forceGroup='0' includeDirectSpace='1' method='%d' nx='0' ny='0' "   \
    "nz='0' recipForceGroup='-1' rfDielectric='78.3' switchingDistance='-1' "                      \
    "type='NonbondedForce' useSwitchingFunction='0' version='4'>"                                  \
    "<GlobalParameters/><ParticleOffsets/><ExceptionOffsets/><Particles>"                          \
    "<Particle eps='.5' q='.2' sig='.3'/><Particle eps='.5' q='-.2' sig='.3'/>"                    \
    "<Particle eps='.5' q='.2' sig='.3'/><Particle eps='.5' q='-.2' sig='.3'/></Particles>"        \
    "<Exceptions><Exception eps='0' p1='0' p2='1' q='0' sig='1'/>"                                 \
    "<Exception eps='0' p1='2' p2='3' q='0' sig='1'/></Exceptions></Force>%s</Forces></System>"

#define BAROSTAT                                                                         \
    "<Force forceGroup='0' frequency='3' pressure='2' randomSeed='0' temperature='250' " \
    "type='MonteCarloBarostat' version='1'/>"

/* The molecules face each other across the box's edge, and one atom is outside it. */
#define STATE                                                                           \
    "<State openmmVersion='8.1' stepCount='7' time='1.5' type='State' version='1'>" BOX \
    "<Positions><Position x='-.02' y='1' z='1'/><Position x='.11' y='1' z='1'/>"        \
    "<Position x='2.6' y='1.1' z='1'/><Position x='2.6' y='1.1' z='1.11'/></Positions>%s</State>"

#define VELOCITIES                                                             \
    "<Velocities><Velocity x='.1' y='0' z='0'/><Velocity x='0' y='.2' z='0'/>" \
    "<Velocity x='0' y='0' z='.3'/><Velocity x='-.1' y='0' z='0'/></Velocities>"

void write_molecules(unsigned variant)
{
    int method = variant & IN_VACUUM ? CUBRIDGE_MD_NO_CUTOFF : CUBRIDGE_MD_CUTOFF_PERIODIC;
    const char *system =
        cbr_format(&arena, SYSTEM, method, variant & WITH_BAROSTAT ? BAROSTAT : "");
    const char *state = cbr_format(&arena, STATE, variant & AT_REST ? "" : VELOCITIES);
    write_file("system.xml", system, strlen(system));
    write_file("state.xml", state, strlen(state));
}

void edit_file(const char *path, const char *old, const char *with)
{
    assert_contains(read_file(path, NULL), old);
    const char *text = cbr_replace(&arena, read_file(path, NULL), old, with);
    write_file(path, text, strlen(text));
}

void take(span *rest, void *into, size_t size)
{
    assert_true(size <= rest->size);
    memcpy(into, rest->bytes, size);
    *rest = (span){(const char *)rest->bytes + size, rest->size - size};
}

span contents_of(const char *folder, const char *name)
{
    span file = {0};
    file.bytes = read_file(cbr_path(&arena, folder, name), &file.size);
    return file;
}

const char *text_of(const char *folder, const char *name)
{
    return contents_of(folder, name).bytes;
}

checkpoint checkpoint_in(const char *folder)
{
    checkpoint saved;
    const char *problem = checkpoint_parse(&arena, contents_of(folder, "checkpoint.chk"), &saved);
    if (problem)
        fail_msg("the checkpoint in %s: %s", folder, problem);
    return saved;
}

void write_checkpoint_in(const char *folder, const checkpoint *saved)
{
    FILE *stream = fopen(cbr_path(&arena, folder, "checkpoint.chk"), "wb");
    assert_non_null(stream);
    assert_true(checkpoint_write(stream, saved));
    assert_int_equal(fclose(stream), 0);
}

double json_number(const char *json, const char *key, int nth)
{
    const char *label = cbr_format(&arena, "\"%s\":", key), *at = json;
    for (int i = 0; at && i <= nth; i++)
        if ((at = strstr(at, label)))
            at += strlen(label);
    if (!at)
        fail_msg("expected %s in:\n%s", label, json);
    return at ? strtod(at, NULL) : NAN;
}

size_t log_column(const char *folder, const char *name, double values[MAX_ROWS])
{
    cbr_list lines = cbr_split(&arena, text_of(folder, "log.csv"), "\n");
    assert_in_range(lines.count, 1, MAX_ROWS + 1);
    cbr_list names = cbr_split(&arena, lines.items[0], ",");
    assert_true(cbr_list_has(&names, name));
    size_t column = 0;
    while (!cbr_equal(names.items[column], name))
        column++;
    for (size_t row = 1; row < lines.count; row++) {
        cbr_list cells = cbr_split(&arena, lines.items[row], ",");
        assert_int_equal(cells.count, names.count);
        values[row - 1] = strtod(cells.items[column], NULL);
    }
    return lines.count - 1;
}

void assert_same_file(const char *folder, const char *other, const char *name)
{
    span one = contents_of(folder, name), two = contents_of(other, name);
    if (one.size != two.size || memcmp(one.bytes, two.bytes, one.size) != 0)
        fail_msg("%s differs between %s and %s", name, folder, other);
}

void assert_same_run(const char *folder, const char *other)
{
    static const char *const names[] = {"positions.npy",  "state.xml", "log.csv",
                                        "trajectory.dcd", "run.json",  "checkpoint.chk"};
    for (size_t i = 0; i < CBR_COUNT(names); i++)
        assert_same_file(folder, other, names[i]);
}

pid_t start_run(const char *const *words)
{
    const char *program = built("bin/cumd");
    const char *const environment[] = {"CUBRIDGE_THREADS=1", "CUBRIDGE_PROVIDER=cpu",
                                       "ASAN_OPTIONS=exitcode=99", NULL};
    pid_t run = fork();
    assert_true(run >= 0);
    if (run == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* so that a failed test leaves nothing running */
        signal(SIGHUP, SIG_DFL);          /* even under nohup */
        int messages = open("background", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        dup2(messages, STDOUT_FILENO);
        dup2(messages, STDERR_FILENO);
        execve(program, (char *const *)words, (char *const *)environment);
        _exit(127);
    }
    return run;
}

void wait_for_size(pid_t run, const char *path, off_t size)
{
    for (struct stat file; stat(path, &file) != 0 || file.st_size < size; usleep(200))
        if (waitpid(run, NULL, WNOHANG) != 0)
            fail_msg("the run ended early:\n%s", read_file("background", NULL));
}

int signal_run(pid_t run, int number)
{
    int status = 0;
    assert_int_equal(kill(run, number), 0);
    assert_int_equal(waitpid(run, &status, 0), run);
    return status;
}
