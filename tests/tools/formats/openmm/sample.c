#include "tests/tools/formats/openmm/sample.h"

#include "loader/base/text.h"

#include <math.h>

static openmm_inputs last;

const char *sample_system(void)
{
    return read_file(built("tests/fixtures/openmm/system.xml"), NULL);
}

const char *sample_customs(void)
{
    return read_file(built("tests/fixtures/openmm/customs.xml"), NULL);
}

const char *sample_state(void)
{
    return read_file(built("tests/fixtures/openmm/state.xml"), NULL);
}

const char *edited(const char *text, const char *old, const char *with)
{
    assert_contains(text, old);
    return cbr_replace(&arena, text, old, with);
}

const char *spliced(const char *text, const char *from, const char *through, const char *with)
{
    const char *start = strstr(text, from), *end = start ? strstr(start, through) : NULL;
    assert_non_null(end);
    return cbr_format(&arena, "%.*s%s%s", (int)(start - text), text, with, end + strlen(through));
}

const char *system_of(const char *forces)
{
    return spliced(sample_system(), "<Forces>", "</Forces>",
                   cbr_format(&arena, "<Forces>%s</Forces>", forces));
}

void write_text(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

const char *fault_of_files(const char *system_path, const char *state_path)
{
    openmm_free(&last);
    const char *fault = openmm_read(system_path, state_path, NULL, &last);
    return fault ? fault : "no fault";
}

const char *fault_of(const char *system, const char *state)
{
    write_text("system.xml", system);
    write_text("state.xml", state);
    return fault_of_files("system.xml", "state.xml");
}

const openmm_inputs *inputs_of(const char *system, const char *state)
{
    assert_string_equal(fault_of(system, state), "no fault");
    return &last;
}

const openmm_inputs *inputs_of_files(const char *system_path, const char *state_path)
{
    assert_string_equal(fault_of_files(system_path, state_path), "no fault");
    return &last;
}

void assert_numbers(const double *actual, const double *expected, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabs(actual[i] - expected[i]) <= 1e-13 * fabs(expected[i])))
            fail_msg("number %zu is %.17g, not %.17g", i, actual[i], expected[i]);
}
