/* Small runs of cumd, and readers of what they write. See cumd/harness.h. */
#ifndef TESTS_RUN_RUNS_H
#define TESTS_RUN_RUNS_H

#include "tests/tools/cumd/harness.h"
#include "tools/cumd/run/checkpoint.h"

#include <sys/types.h>

/* One thread, because so few atoms have no work for more. */
#define CUMD_RUN "CUBRIDGE_THREADS=1", "bin/cumd", "run"

/* Runs of 192 atoms, and of the two files that write_molecules() makes. */
#define WATER "--water=1", "--minimise-iterations=12"
#define MOLECULES "system.xml", "state.xml"
#define RUN_WATER(...) RUN(CUMD_RUN, WATER, __VA_ARGS__)
#define RUN_MOLECULES(...) RUN(CUMD_RUN, MOLECULES, __VA_ARGS__)

/* Two diatomic molecules in a triclinic box, at step 7 and 1.5 ps. */
enum { MOLECULE_ATOMS = 4 };
enum { PLAIN = 0, IN_VACUUM = 1 << 0, WITH_BAROSTAT = 1 << 1, AT_REST = 1 << 2 };
void write_molecules(unsigned variant);

/* Replaces every `old` in a file, which must have one. */
void edit_file(const char *path, const char *old, const char *with);

/* A copy of the next `size` bytes of a file. */
void take(span *rest, void *into, size_t size);
span contents_of(const char *folder, const char *name);
const char *text_of(const char *folder, const char *name);
checkpoint checkpoint_in(const char *folder);
void write_checkpoint_in(const char *folder, const checkpoint *saved);

/* The number after "key": in JSON, at the key's `nth` appearance from 0. */
double json_number(const char *json, const char *key, int nth);

/* A column of log.csv. Returns the number of rows. */
enum { MAX_ROWS = 64 };
size_t log_column(const char *folder, const char *name, double values[MAX_ROWS]);

void assert_same_file(const char *folder, const char *other, const char *name);

/* Every file of the two runs has the same bytes. */
void assert_same_run(const char *folder, const char *other);

/* Starts `cumd run` and leaves it running. Its messages go to the file "background". */
pid_t start_run(const char *const *words);
#define START_RUN(...) start_run((const char *const[]){"cumd", "run", __VA_ARGS__, NULL})

/* Fails if the run ends before the file has that many bytes. */
void wait_for_size(pid_t run, const char *path, off_t size);

/* Returns its status, as waitpid() gives it. */
int signal_run(pid_t run, int number);

#endif
