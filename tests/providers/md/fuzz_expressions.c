/* A libFuzzer program for the parser and the compiler of expressions. An input is a byte for the
 * kind of force, a byte of options, the energy, and after a "|" a computed value. Each program that
 * is made is also run. */
#include "providers/md/common/expression/emit.h"
#include "providers/md/common/model.h"

#include <stdlib.h>
#include <string.h>

enum { ATOMS = 4, KINDS = CUBRIDGE_MD_CUSTOM_NONBONDED + 1 };
enum { PERIODIC = 1, SWITCHED = 2, CORRECTED = 4, GROUPED = 8 };

static const int32_t points[ATOMS] = {0, 1, 2, 3};
static const double rows[ATOMS][2] = {{1, 0.3}, {0, 0.5}, {1, 0.3}, {2, 0}};
static const double values[27] = {[4] = 2, [13] = 1};
static const cubridge_md_atom_set sets[ATOMS] = {
    {2, points}, {3, points + 1}, {1, points + 2}, {1, points + 3}};
static const cubridge_md_function functions[] = {
    {"table", CUBRIDGE_MD_DISCRETE, 2, {3, 3}, .values = values},
    {"spline", CUBRIDGE_MD_SPLINE, 1, {6}, {0}, {2}, values},
    {"wave", CUBRIDGE_MD_PERIODIC_SPLINE, 3, {3, 3, 3}, {0}, {1, 2, 3}, (double[27]){[13] = 1}},
};

static int errors_told;

static cubridge_status diagnose(cubridge_report *report, cubridge_severity severity,
                                cubridge_status code, const char *message, const char *fix)
{
    (void)report;
    if (!*message || !*fix)
        abort();
    errors_told += severity == CUBRIDGE_ERROR;
    return code;
}

static cubridge_md_custom custom_of(int kind, int options, const char *energy,
                                    const cubridge_md_computed_value *computed)
{
    static const char *const names[] = {"a", "b"};
    bool is_nonbonded = kind == CUBRIDGE_MD_CUSTOM_NONBONDED;
    bool has_sets = kind == CUBRIDGE_MD_CUSTOM_CENTROID || (is_nonbonded && options & GROUPED);
    return (cubridge_md_custom){.size = sizeof(cubridge_md_custom),
                                .energy = energy,
                                .kind = (cubridge_md_custom_kind)kind,
                                .periodic = options & PERIODIC,
                                .count = is_nonbonded ? ATOMS : 1,
                                .width = ATOMS,
                                .points = points,
                                .parameter_count = COUNT_OF(names),
                                .parameter_names = names,
                                .parameters = (const double *)rows,
                                .function_count = COUNT_OF(functions),
                                .functions = functions,
                                .set_count = has_sets ? ATOMS : 0,
                                .sets = sets,
                                .cutoff = 1,
                                .switch_distance = options & SWITCHED ? 0.8 : 0,
                                .long_range_correction = options & CORRECTED,
                                .computed_value_count = computed->expression != NULL,
                                .computed_values = computed};
}

/* The registers are as few as the program asks for, so that the sanitizer sees a stray one. */
static void run(const md_model *model, const md_program *program)
{
    static const vec3 positions[ATOMS] = {{0, 0, 0}, {0.5, 0, 0}, {0.5, 0.4, 0}, {2.9, 0.4, -7}};
    md_program_inputs inputs = {.positions = positions, .atom_count = ATOMS, .box = &model->box};
    for (int lane = 0; lane < PROGRAM_LANES; lane++) {
        inputs.points[lane] = points;
        inputs.rows[lane][0] = inputs.rows[lane][1] = (const double *)rows + lane / 2;
        inputs.distances[lane] = 0.2 * lane;
    }
    md_register *registers = malloc((size_t)program->register_count * sizeof *registers);
    if (!registers)
        abort();
    load_uniforms(program, registers);
    cbr_md_run_program(program, &inputs, registers);
    for (int i = 0; i < 3 * program->result_count; i++) {
        volatile double result = program_result(program, registers, 0, i / 3, i % 3);
        (void)result;
    }
    free(registers);
}

static void build_and_run(const cubridge_md_custom *custom)
{
    static const cubridge_host host = {.diagnose = diagnose};
    static const double masses[ATOMS] = {1, 2, 3, 4};
    static const cubridge_md_parameter globals[] = {{"g", 1.5, false}, {"h", 2, true}};
    const cubridge_md_system system = {.size = sizeof system,
                                       .atom_count = ATOMS,
                                       .masses = masses,
                                       .box = {{3, 0, 0}, {1, 3, 0}, {-1, 1, 3}},
                                       .parameter_count = COUNT_OF(globals),
                                       .parameters = globals,
                                       .custom_count = 1,
                                       .customs = &custom};
    md_model model;
    errors_told = 0;
    bool is_built = cbr_md_build_model(&system, &model, (error_sink){&host}) == CUBRIDGE_OK;
    if (errors_told != !is_built) /* a refusal has one message, and a success has none */
        abort();
    if (is_built) {
        cbr_md_set_globals(&model, (const double[]){0, 2});
        cbr_md_refresh_rest_points(&model);
        for (const md_program *program = model.programs; program; program = program->next)
            run(&model, program);
    }
    cbr_md_free_model(&model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    char *text = strndup((const char *)data + 2, size - 2);
    if (!text)
        abort();
    char *bar = strchr(text, '|');
    if (bar)
        *bar = '\0';
    const cubridge_md_computed_value computed = {"c", bar ? bar + 1 : NULL};
    cubridge_md_custom custom = custom_of(data[0] % KINDS, data[1], text, &computed);
    build_and_run(&custom);
    free(text);
    return 0;
}
