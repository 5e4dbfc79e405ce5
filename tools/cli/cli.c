#include "tools/cli/cli.h"

#include "loader/base/text.h"

#include <cubridge/version.h>

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A parsing step returns this when there is no exit status yet. */
enum { GO_ON = -1 };

typedef struct setting {
    const char *name, *value;
} setting;

static const cli_option built_in_options[] = {
    {"help", NULL, "show this help"},
    {"version", NULL, "show the version"},
    {0},
};

static const char *program_name = "", *subject;

void cli_set_subject(const char *text)
{
    subject = text;
}

const char *cli_subject(void)
{
    return subject;
}

CBR_PRINTF(2, 0) static void print_line(const char *label, const char *format, va_list values)
{
    cbr_arena arena = {0};
    const char *text = cbr_printable(&arena, cbr_vformat(&arena, format, values), false);
    fprintf(stderr, "%s: %s%s%s%s\n", program_name, subject ? subject : "", subject ? ": " : "",
            label, arena.failed ? "out of memory" : text);
    cbr_arena_free(&arena);
}

void cli_say(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_line("", format, values);
    va_end(values);
}

void cli_error(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_line("error: ", format, values);
    va_end(values);
}

int cli_bad_usage(const cli_call *call, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_line("error: ", format, values);
    va_end(values);
    if (call->command && call->command != call->program->default_command)
        fprintf(stderr, "Try '%s %s --help'.\n", program_name, call->command->name);
    else
        fprintf(stderr, "Try '%s --help'.\n", program_name);
    return CLI_BAD_USAGE;
}

const char *cli_value(const cli_call *call, const char *name)
{
    const char *last = NULL;
    CBR_FOR_EACH (const setting, given, call->settings)
        if (cbr_equal(given->name, name))
            last = given->value;
    return last;
}

cbr_list cli_values(cli_call *call, const char *name)
{
    cbr_list values = {0};
    CBR_FOR_EACH (const setting, given, call->settings)
        if (cbr_equal(given->name, name))
            cbr_list_add(&call->arena, &values, given->value);
    return values;
}

bool cli_given(const cli_call *call, const char *name)
{
    return cli_value(call, name) != NULL;
}

void cli_add(cli_call *call, const char *name, const char *value)
{
    setting *added = cbr_list_new(&call->arena, &call->settings, sizeof *added);
    if (added)
        *added = (setting){name, value};
}

bool cli_number(const cli_call *call, const char *name, int least, int most, int *value)
{
    const char *text = cli_value(call, name);
    if (!text || (cbr_parse_count(text, most, value) && *value >= least))
        return true;
    cli_bad_usage(call, "--%s takes a whole number from %d to %d, not '%s'", name, least, most,
                  text);
    return false;
}

/* Ends a line that has reached `margin`, and goes on below it where the text is too long. */
static void print_wrapped(const char *text, int margin)
{
    enum { COLUMNS = 80 };
    for (int room = COLUMNS - margin; (int)strlen(text) > room;) {
        const char *space = memrchr(text, ' ', (size_t)room + 1);
        if (!space)
            break;
        printf("%.*s\n%*s", (int)(space - text), text, margin, "");
        text = space + 1;
    }
    puts(text);
}

static void print_entry(const char *term, const char *help)
{
    enum { MARGIN = 27 };
    int used = printf("  %s", term);
    if (used >= MARGIN - 1)
        used = printf("\n") - 1;
    printf("%*s", MARGIN - used, "");
    print_wrapped(help, MARGIN);
}

static const char *with_word(cbr_arena *arena, const char *text, const char *word)
{
    return word ? cbr_format(arena, "%s %s", text, word) : text;
}

static void print_options(cbr_arena *arena, const cli_option *option)
{
    for (; option && option->name; option++)
        print_entry(with_word(arena, cbr_format(arena, "--%s", option->name), option->value),
                    option->help);
}

static void print_program_help(cli_call *call)
{
    const cli_program *program = call->program;
    printf("usage: %s %s [OPTION]...\n\n%s\n\ncommands:\n", program->name,
           program->default_command ? "[COMMAND]" : "COMMAND", program->help);
    for (const cli_command *const *command = program->commands; *command; command++)
        print_entry(with_word(&call->arena, (*command)->name, (*command)->operands),
                    (*command)->help);
    printf("\noptions (for more, see '%s COMMAND --help'):\n", program->name);
    print_options(&call->arena, program->options);
    print_options(&call->arena, built_in_options);
}

static void print_command_help(cli_call *call)
{
    const cli_command *command = call->command;
    printf("usage: %s %s %s\n\n", call->program->name, command->name,
           with_word(&call->arena, "[OPTION]...", command->operands));
    print_wrapped(command->help, 0);
    puts("\noptions:");
    print_options(&call->arena, command->options);
    print_options(&call->arena, call->program->options);
    print_options(&call->arena, built_in_options);
}

/* Until a command has been named, the options are those of the default command. */
static cbr_list options_in_force(cli_call *call)
{
    const cli_command *command = call->command ? call->command : call->program->default_command;
    const cli_option *tables[] = {command ? command->options : NULL, call->program->options};
    cbr_list options = {0};
    for (size_t i = 0; i < CBR_COUNT(tables); i++)
        for (const cli_option *option = tables[i]; option && option->name; option++)
            cbr_list_add(&call->arena, &options, option);
    return options;
}

static const cli_option *find_option(cli_call *call, const char *name)
{
    cbr_list options = options_in_force(call);
    CBR_FOR_EACH (const cli_option, option, options)
        if (cbr_equal(option->name, name))
            return option;
    return NULL;
}

static const struct option *getopt_table(cli_call *call)
{
    cbr_list options = options_in_force(call);
    struct option *table = cbr_alloc(&call->arena, options.count + 1, sizeof *table);
    for (size_t i = 0; table && i < options.count; i++) {
        const cli_option *option = options.items[i];
        table[i] = (struct option){option->name, option->value ? required_argument : no_argument};
    }
    return table;
}

static int record_setting(cli_call *call, const cli_option *option, const char *value)
{
    if (option->value && strchr(option->value, '|')) {
        cbr_list choices = cbr_split(&call->arena, option->value, "|");
        if (!cbr_list_has(&choices, value))
            return cli_bad_usage(call, "--%s takes one of %s, not '%s'", option->name,
                                 cbr_join(&call->arena, &choices, ", "), value);
    }
    cli_add(call, option->name, value);
    return GO_ON;
}

/* `found` is what getopt_long() made of `word`, which the option's value may follow as `next`. It
 * also accepts abbreviations, which a later option would break, so the name is checked in full. */
static int take_option(cli_call *call, const char *word, const char *next, int found)
{
    const char *spelled = cbr_copy_part(&call->arena, word, strcspn(word, "="));
    const cli_option *option =
        cbr_starts_with(spelled, "--") ? find_option(call, spelled + 2) : NULL;
    if (!option)
        return cli_bad_usage(call, "unknown option '%s'", spelled);
    if (!option->value)
        return found == '?' ? cli_bad_usage(call, "%s takes no value", spelled)
                            : record_setting(call, option, "");
    if (!optarg || !*optarg || (optarg == next && cbr_starts_with(next, "--")))
        return cli_bad_usage(call, "%s needs a value: %s", spelled, option->value);
    return record_setting(call, option, optarg);
}

static int take_operand(cli_call *call, const char *word)
{
    if (call->command) {
        cbr_list_add(&call->arena, &call->operands, word);
        return GO_ON;
    }
    for (const cli_command *const *command = call->program->commands; *command; command++)
        if (cbr_equal((*command)->name, word))
            call->command = *command;
    return call->command ? GO_ON : cli_bad_usage(call, "unknown command '%s'", word);
}

static int parse(cli_call *call, int argc, char **argv)
{
    /* With '-', getopt_long() keeps the words in order whatever POSIXLY_CORRECT says, so a command
     * is known before its options. With ':', it prints nothing. */
    int status = GO_ON;
    while (status == GO_ON && optind < argc) {
        const char *word = argv[optind], *next = argv[optind + 1];
        int found = getopt_long(argc, argv, "-:", getopt_table(call), NULL);
        if (found == -1)
            break; /* at "--" */
        if (cbr_equal(word, "--help") || cbr_equal(word, "-h")) {
            (call->command ? print_command_help : print_program_help)(call);
            status = CLI_OK;
        } else if (cbr_equal(word, "--version")) {
            printf("%s %s\n", program_name, CUBRIDGE_VERSION);
            status = CLI_OK;
        } else {
            status = *word == '-' ? take_option(call, word, next, found) : take_operand(call, word);
        }
    }
    while (status == GO_ON && optind < argc)
        status = take_operand(call, argv[optind++]);
    return status;
}

static int dispatch(cli_call *call)
{
    if (!call->command)
        call->command = call->program->default_command;
    const cli_command *command = call->command;
    if (!command)
        return cli_bad_usage(call, "no command was given");

    /* An option that came before the command was taken for one of the default command's. */
    CBR_FOR_EACH (const setting, given, call->settings)
        if (!find_option(call, given->name))
            return cli_bad_usage(call, "%s has no option --%s", command->name, given->name);
    if (call->operands.count < command->min_operands)
        return cli_bad_usage(call, "%s needs %s", command->name, command->operands);
    if (call->operands.count > command->max_operands)
        return cli_bad_usage(call, "unexpected argument '%s'",
                             (const char *)call->operands.items[command->max_operands]);
    if (call->arena.failed) {
        cli_error("out of memory");
        return CLI_FAILED;
    }
    return command->run(call);
}

/* A standard descriptor that is closed would go to the next file opened, and our messages with it.
 * Each is filled the wrong way round, so that using it still fails. */
static bool fill_standard_descriptors(void)
{
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        if (fcntl(standard, F_GETFD) < 0 &&
            open("/dev/null", standard == STDIN_FILENO ? O_WRONLY : O_RDONLY) != standard)
            return false;
    return true;
}

int cli_main(const cli_program *program, int argc, char **argv)
{
    if (!fill_standard_descriptors())
        return CLI_FAILED;
    program_name = program->name;
    cli_call call = {.program = program};
    int status = parse(&call, argc, argv);
    if (status == GO_ON)
        status = dispatch(&call);
    cbr_arena_free(&call.arena);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        cli_error("cannot write to standard output: %s", strerror(errno));
        return status == CLI_OK ? CLI_FAILED : status;
    }
    return status;
}
