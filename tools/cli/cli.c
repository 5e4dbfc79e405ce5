#include "tools/cli/cli.h"

#include "loader/base/text.h"

#include <cubridge/version.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* What a parsing step returns when there is no exit status yet. */
enum { GO_ON = -1 };

typedef struct setting {
    const char *name, *value;
} setting;

static const cli_option built_in_options[] = {
    {"help", NULL, "show this help"},
    {"version", NULL, "show the version"},
    {0},
};

static const char *program_name = "";

CBR_PRINTF(2, 0) static void print_line(const char *label, const char *format, va_list values)
{
    cbr_arena arena = {0};
    const char *text = cbr_printable(&arena, cbr_vformat(&arena, format, values), false);
    fprintf(stderr, "%s: %s%s\n", program_name, label, arena.failed ? "out of memory" : text);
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

static const cli_option *find_option(const cli_call *call, const char *name)
{
    const cli_command *command = call->command ? call->command : call->program->default_command;
    const cli_option *tables[] = {command ? command->options : NULL, call->program->options};
    for (size_t i = 0; i < CBR_COUNT(tables); i++)
        for (const cli_option *option = tables[i]; option && option->name; option++)
            if (cbr_equal(option->name, name))
                return option;
    return NULL;
}

static int record_setting(cli_call *call, const cli_option *option, const char *value)
{
    if (option->value && strchr(option->value, '|')) {
        cbr_list choices = cbr_split(&call->arena, option->value, "|");
        if (!cbr_list_has(&choices, value))
            return cli_bad_usage(call, "--%s takes one of %s, not '%s'", option->name,
                                 cbr_join(&call->arena, &choices, ", "), value);
    }
    setting *added = cbr_list_new(&call->arena, &call->settings, sizeof *added);
    if (added)
        *added = (setting){option->name, value};
    return GO_ON;
}

/* Steps `*words` past the value if that is a word of its own. */
static int take_option(cli_call *call, char ***words)
{
    const char *word = **words;
    size_t length = strcspn(word, "=");
    const char *spelled = cbr_copy_part(&call->arena, word, length);
    const cli_option *option =
        cbr_starts_with(spelled, "--") ? find_option(call, spelled + 2) : NULL;
    if (!option)
        return cli_bad_usage(call, "unknown option '%s'", spelled);

    const char *value = word[length] ? word + length + 1 : NULL;
    if (!option->value)
        return value ? cli_bad_usage(call, "%s takes no value", spelled)
                     : record_setting(call, option, "");
    if (!value && (*words)[1] && !cbr_starts_with((*words)[1], "--"))
        value = *++*words;
    if (!value || !*value)
        return cli_bad_usage(call, "%s needs a value: %s", spelled, option->value);
    return record_setting(call, option, value);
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

static int parse(cli_call *call, char **words)
{
    int status = GO_ON;
    for (bool options_ended = false; *words && status == GO_ON; words++) {
        if (options_ended || **words != '-') {
            status = take_operand(call, *words);
        } else if (cbr_equal(*words, "--")) {
            options_ended = true;
        } else if (cbr_equal(*words, "--help") || cbr_equal(*words, "-h")) {
            (call->command ? print_command_help : print_program_help)(call);
            status = CLI_OK;
        } else if (cbr_equal(*words, "--version")) {
            printf("%s %s\n", program_name, CUBRIDGE_VERSION);
            status = CLI_OK;
        } else {
            status = take_option(call, &words);
        }
    }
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

int cli_main(const cli_program *program, int argc, char **argv)
{
    program_name = program->name;
    cli_call call = {.program = program};
    int status = parse(&call, argc > 0 ? argv + 1 : argv);
    if (status == GO_ON)
        status = dispatch(&call);
    cbr_arena_free(&call.arena);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        cli_error("cannot write to standard output: %s", strerror(errno));
        return status == CLI_OK ? CLI_FAILED : status;
    }
    return status;
}
