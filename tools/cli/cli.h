/* Command lines, described by tables:
 *
 *     PROGRAM COMMAND [OPERAND | --flag | --option VALUE | --option=VALUE]... [-- OPERAND...] */
#ifndef TOOLS_CLI_H
#define TOOLS_CLI_H

#include "loader/base/arena.h"

enum { CLI_OK = 0, CLI_FAILED = 1, CLI_BAD_USAGE = 2 };

/* A table of options ends with a zeroed row. */
typedef struct cli_option {
    const char *name;  /* without the dashes */
    const char *value; /* NULL for a flag, a placeholder such as "DIR", or choices: "f32|f64" */
    const char *help;
} cli_option;

typedef struct cli_call cli_call;

typedef struct cli_command {
    const char *name;
    const char *operands; /* as the help shows them, or NULL */
    size_t min_operands, max_operands;
    const char *help;
    const cli_option *options;  /* or NULL */
    int (*run)(cli_call *call); /* returns the exit status */
} cli_command;

typedef struct cli_program {
    const char *name;
    const char *help;
    const cli_command *const *commands; /* ends with NULL */
    const cli_command *default_command; /* or NULL */
    const cli_option *options;          /* that every command takes, or NULL */
} cli_program;

struct cli_call {
    const cli_program *program;
    const cli_command *command;
    cbr_list operands; /* of const char */
    cbr_list settings; /* read them with the functions below */
    cbr_arena arena;   /* for the command's use; freed when it returns */
};

/* Runs the command that `argv` names, or answers --help or --version. Returns the exit status,
 * which is a failure if standard output could not be written. */
int cli_main(const cli_program *program, int argc, char **argv);

/* Returns the last value given for an option, or NULL. */
const char *cli_value(const cli_call *call, const char *name);
cbr_list cli_values(cli_call *call, const char *name); /* all of them, in order */
bool cli_given(const cli_call *call, const char *name);

/* Gives an option, as if at the end of the command line. It copies and checks nothing. */
void cli_add(cli_call *call, const char *name, const char *value);

/* Leaves `*value` alone if the option is absent. Says why and returns false if it is out of range
 * or not a whole number. */
bool cli_number(const cli_call *call, const char *name, int least, int most, int *value);

/* Each prints one line on standard error, with control characters made visible. */
void cli_say(const char *format, ...) CBR_PRINTF(1, 2);
void cli_error(const char *format, ...) CBR_PRINTF(1, 2);

/* Later lines begin with what they are about, such as "replica 3", until that is NULL again. */
void cli_set_subject(const char *text);
const char *cli_subject(void);

/* Prints an error, and is false: `return cli_fail("%s is empty", path);` */
#define cli_fail(...) (cli_error(__VA_ARGS__), false)

/* Prints an error that points to --help, and returns CLI_BAD_USAGE. */
int cli_bad_usage(const cli_call *call, const char *format, ...) CBR_PRINTF(2, 3);

#endif
