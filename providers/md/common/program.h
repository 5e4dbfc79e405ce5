/* The evaluator of expressions. A program is a straight list of instructions that computes one
 * term's energy and its gradient, in double precision. expression/graph.h says how one is made.
 *
 * A GPU's thread runs it for one term. The CPU runs it for several at once, to share the cost of
 * reading each instruction. */
#ifndef PROVIDERS_MD_COMMON_PROGRAM_H
#define PROVIDERS_MD_COMMON_PROGRAM_H

#include "providers/md/common/box.h"
#include "providers/md/common/tabulated.h"

#ifdef __CUDACC__
enum { PROGRAM_LANES = 1 };
#else
enum { PROGRAM_LANES = 8 };
#endif

enum { LARGEST_WHOLE_POWER = 64 };

CBR_INLINE double power_of(double base, double exponent)
{
    if (exponent != rint(exponent) || fabs(exponent) > LARGEST_WHOLE_POWER)
        return pow(base, exponent);
    double power = 1;
    base = exponent < 0 ? 1 / base : base;
    for (int left = (int)fabs(exponent); left; left /= 2) {
        power *= left % 2 ? base : 1;
        base *= base;
    }
    return power;
}

/* Most instructions are this one, which serves for sums and products too. Zero wins in its product,
 * since a branch that is not taken may have no value and no slope. */
CBR_INLINE double multiply_add(double a, double b, double c)
{
    double sum = a * b + c;
    bool is_zero = (a == 0) | (b == 0);
    return is_zero ? c : sum;
}

/* Expands X(operation, its name in the language or "", its operands, its value). */
// clang-format off
#define MD_ARITHMETIC(X)                                         \
    X(OP_MULTIPLY_ADD, "",       3, multiply_add(a, b, c))  \
    X(OP_DIVIDE,       "",       2, a / b)                  \
    X(OP_POWER,        "",       2, power_of(a, b))         \
    X(OP_LENGTH,       "",       3, sqrt(a * a + b * b + c * c)) \
    X(OP_SQRT,         "sqrt",   1, sqrt(a))                \
    X(OP_EXP,          "exp",    1, exp(a))                 \
    X(OP_LOG,          "log",    1, log(a))                 \
    X(OP_SIN,          "sin",    1, sin(a))                 \
    X(OP_COS,          "cos",    1, cos(a))                 \
    X(OP_TAN,          "tan",    1, tan(a))                 \
    X(OP_ASIN,         "asin",   1, asin(a))                \
    X(OP_ACOS,         "acos",   1, acos(a))                \
    X(OP_ATAN,         "atan",   1, atan(a))                \
    X(OP_ATAN2,        "atan2",  2, atan2(a, b))            \
    X(OP_SINH,         "sinh",   1, sinh(a))                \
    X(OP_COSH,         "cosh",   1, cosh(a))                \
    X(OP_TANH,         "tanh",   1, tanh(a))                \
    X(OP_ERF,          "erf",    1, erf(a))                 \
    X(OP_ERFC,         "erfc",   1, erfc(a))                \
    X(OP_STEP,         "step",   1, a >= 0 ? 1.0 : 0.0)     \
    X(OP_DELTA,        "delta",  1, a == 0 ? 1.0 : 0.0)     \
    X(OP_MIN,          "min",    2, b < a ? b : a)          \
    X(OP_MAX,          "max",    2, a < b ? b : a)          \
    X(OP_ABS,          "abs",    1, fabs(a))                \
    X(OP_FLOOR,        "floor",  1, floor(a))               \
    X(OP_CEIL,         "ceil",   1, ceil(a))                \
    X(OP_SELECT,       "select", 3, a != 0 ? b : c)

/* Expands X(operation, its value) for those that also read the inputs of a term. */
#define MD_READINGS(X)                                                                    \
    X(OP_TABLE,      table_value(&program->tables[index], detail, a, b, c))               \
    X(OP_NEAREST,    component_of(nearest_image(inputs->box, vec3_of(a, b, c)), detail))  \
    X(OP_COORDINATE, coordinate_of(inputs, inputs->points[lane][index], detail))          \
    X(OP_PARAMETER,  inputs->rows[lane][detail][index])                                   \
    X(OP_DISTANCE,   inputs->distances[lane])
// clang-format on

/* The last four are never part of a term's instructions. */
#define OPERATION_ID(operation, ...) operation,
typedef enum md_operation {
    MD_ARITHMETIC(OPERATION_ID) MD_READINGS(OPERATION_ID) OP_RESULT,
    OP_GLOBAL,
    OP_CONSTANT,
    OP_POINT,
    OP_UNKNOWN
} md_operation;

/* A GPU reads an instruction in one load. Its head has the fields below, and its operands and its
 * result are registers. */
typedef struct __attribute__((aligned(16))) md_instruction {
    uint32_t head;
    uint32_t operands[3];
} md_instruction;

enum { MAX_REGISTERS = 4096 };

#define INSTRUCTION_HEAD(operation, detail, index, result)                      \
    ((uint32_t)(operation) | (uint32_t)(detail) << 6 | (uint32_t)(index) << 8 | \
     (uint32_t)(result) << 20)
#define OPERATION_OF(instruction) ((int)((instruction).head & 63))
#define DETAIL_OF(instruction) ((int)((instruction).head >> 6 & 3))
#define INDEX_OF(instruction) ((int)((instruction).head >> 8 & 4095))
#define RESULT_OF(instruction) ((instruction).head >> 20)

typedef struct md_program {
    /* After `length` instructions come those of OP_RESULT, whose operands are the energy, and then
     * its gradient by each point, or its slope by the distance. */
    const md_instruction *code;
    int32_t length, register_count;
    const md_table *tables;

    /* The first registers hold the uniforms: the values that are the same for every term. */
    double *uniforms;
    int32_t uniform_count;

    /* The rest is for the host. The prologue computes the uniforms from the global parameters. It
     * is a graph of its own, and `outputs` has each uniform's node. */
    int32_t result_count, table_count, prologue_length;
    const struct md_node *prologue;
    const int32_t *outputs;
    double *prologue_values;
    struct md_program *next;
} md_program;

/* Points are atoms, and after those, centroids. A program reads only what its kind has. */
typedef struct md_program_inputs {
    const vec3 *positions, *centroids;
    int32_t atom_count;
    const md_box *box;
    const int32_t *points[PROGRAM_LANES];
    const double *rows[PROGRAM_LANES][2]; /* the parameters of a term, or of a pair's two atoms */
    double distances[PROGRAM_LANES];
} md_program_inputs;

typedef struct md_register {
    double lanes[PROGRAM_LANES];
} md_register;

CBR_INLINE double component_of(vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

CBR_INLINE double coordinate_of(const md_program_inputs *inputs, int32_t point, int axis)
{
    const vec3 *position = point < inputs->atom_count
                               ? &inputs->positions[point]
                               : &inputs->centroids[point - inputs->atom_count];
    return ((const double *)position)[axis];
}

/* A program does not change them, so once serves for any number of runs. */
CBR_INLINE void load_uniforms(const md_program *program, md_register *registers)
{
    for (int32_t i = 0; i < program->uniform_count; i++)
        for (int lane = 0; lane < PROGRAM_LANES; lane++)
            registers[i].lanes[lane] = program->uniforms[i];
}

#define COMPUTE(value)                                                                             \
    do {                                                                                           \
        const md_register first = registers[now.operands[0]], second = registers[now.operands[1]], \
                          third = registers[now.operands[2]];                                      \
        for (int lane = 0; lane < PROGRAM_LANES; lane++) {                                         \
            __attribute__((unused)) double a = first.lanes[lane], b = second.lanes[lane],          \
                                           c = third.lanes[lane];                                  \
            result.lanes[lane] = (value);                                                          \
        }                                                                                          \
    } while (0)
#define READING_CASE(operation, value) \
    case operation:                    \
        COMPUTE(value);                \
        break;
#define ARITHMETIC_CASE(operation, name, operands, value) READING_CASE(operation, value)

/* The uniforms have been loaded, and every lane has inputs. The results are left for
 * program_result(). A lone warp waits out every branch and load, so the commonest instruction has a
 * loop of its own, and the next instruction is read meanwhile. */
CBR_INLINE void run_program(const md_program *program, const md_program_inputs *inputs,
                            md_register *registers)
{
    const md_instruction *code = program->code;
    md_register result;
    for (md_instruction now = *code, next;; now = next) {
        for (; OPERATION_OF(now) == OP_MULTIPLY_ADD; now = next) {
            next = *++code;
            COMPUTE(multiply_add(a, b, c));
            registers[RESULT_OF(now)] = result;
        }
        if (OPERATION_OF(now) == OP_RESULT)
            return;
        next = *++code;
        const int index = INDEX_OF(now), detail = DETAIL_OF(now);
        switch (OPERATION_OF(now)) {
        default:
            MD_ARITHMETIC(ARITHMETIC_CASE)
            MD_READINGS(READING_CASE)
        }
        registers[RESULT_OF(now)] = result;
    }
}

enum { ENERGY_RESULT, FIRST_GRADIENT };

CBR_INLINE double program_result(const md_program *program, md_register *registers, int lane,
                                 int result, int axis)
{
    return registers[program->code[program->length + result].operands[axis]].lanes[lane];
}

CBR_INLINE vec3 program_force(const md_program *program, md_register *registers, int lane,
                              int point)
{
    return vec3_of(-program_result(program, registers, lane, FIRST_GRADIENT + point, 0),
                   -program_result(program, registers, lane, FIRST_GRADIENT + point, 1),
                   -program_result(program, registers, lane, FIRST_GRADIENT + point, 2));
}

#endif
