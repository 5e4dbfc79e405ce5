/* The expressions that OpenMM writes for the common force fields, and the usual restraints. Any of
 * them may be multiplied or divided by constants. docs/openmm.md lists them too. */
#include "tools/formats/openmm/custom.h"

#include <math.h>

enum { A, B, C, D, E, F };

/* CharmmPsfFile writes pi with six decimals. */
static bool is_about(double value, double exact)
{
    return fabs(value - exact) < 1e-5;
}

static const char *harmonic(double scale, const double *given, double *term)
{
    term[0] = given[A];
    term[1] = 2 * scale;
    return NULL;
}

static const char *harmonic_by_turn(double scale, const double *given, double *term)
{
    return is_about(given[B], 2 * M_PI) ? harmonic(scale, given, term) : "a period of 2 pi";
}

static const char *harmonic_by_half_turn(double scale, const double *given, double *term)
{
    return is_about(given[B], M_PI) ? harmonic(scale, given, term) : "a period of 2 pi";
}

static const char *cosine(double scale, const double *given, double *term)
{
    term[0] = given[A];
    term[1] = given[B];
    term[2] = scale;
    return given[A] >= 0 && given[A] == floor(given[A]) ? NULL : "a whole periodicity";
}

static const char *by_c12_and_c6(double scale, const double *given, double *term)
{
    term[0] = scale * given[A];
    term[1] = scale * given[B];
    return NULL;
}

static const char *by_root_of_c12(double scale, const double *given, double *term)
{
    return by_c12_and_c6(scale, (const double[]){given[A] * given[A], given[B]}, term);
}

static const char *by_sigma(double scale, const double *given, double *term)
{
    return by_c12_and_c6(scale, (const double[]){pow(given[A], 12), pow(given[A], 6)}, term);
}

static const char *restraint_by_axis(double scale, const double *given, double *term)
{
    for (int axis = 0; axis < 3; axis++) {
        term[axis] = given[A + axis];
        term[3 + axis] = 2 * scale * given[D + axis];
    }
    return NULL;
}

static const char *restraint(double scale, const double *given, double *term)
{
    return restraint_by_axis(scale, (const double[]){given[A], given[B], given[C], 1, 1, 1}, term);
}

static const char *restraint_in_xy(double scale, const double *given, double *term)
{
    return restraint_by_axis(scale, (const double[]){given[A], given[B], 0, 1, 1, 0}, term);
}

static const char *restraint_in_z(double scale, const double *given, double *term)
{
    return restraint_by_axis(scale, (const double[]){0, 0, given[C], 0, 0, 1}, term);
}

static const custom_shape shapes[] = {
    {"A/r^12 - B/r^6", by_c12_and_c6, CUBRIDGE_MD_PAIR},
    {"-B/r^6 + A/r^12", by_c12_and_c6, CUBRIDGE_MD_PAIR},
    {"(A/r^6)^2 - B/r^6", by_root_of_c12, CUBRIDGE_MD_PAIR},
    {"(A/r)^12 - (A/r)^6", by_sigma, CUBRIDGE_MD_PAIR},
    {"(r - A)^2", harmonic, CUBRIDGE_MD_BOND},

    {"(theta - A)^2", harmonic, CUBRIDGE_MD_ANGLE},
    {"(theta - A)^2", harmonic, CUBRIDGE_MD_IMPROPER},
    {"min(d, B - d)^2; d = abs(theta - A)", harmonic_by_turn, CUBRIDGE_MD_IMPROPER},
    {"(t - A)^2; t = step(-(theta - A + B))*2*B + theta + step(theta - A - B)*(-2*B)",
     harmonic_by_half_turn, CUBRIDGE_MD_IMPROPER},
    {"1 + cos(A*theta - B)", cosine, CUBRIDGE_MD_TORSION},

    {"(x - A)^2 + (y - B)^2 + (z - C)^2", restraint, CUBRIDGE_MD_RESTRAINT},
    {"D*(x - A)^2 + E*(y - B)^2 + F*(z - C)^2", restraint_by_axis, CUBRIDGE_MD_RESTRAINT},
    {"(x - A)^2 + (y - B)^2", restraint_in_xy, CUBRIDGE_MD_RESTRAINT},
    {"(z - C)^2", restraint_in_z, CUBRIDGE_MD_RESTRAINT},
    {"periodicdistance(x, y, z, A, B, C)^2", restraint, CUBRIDGE_MD_RESTRAINT, true},
};

const custom_shape *custom_find_shape(cbr_arena *arena, const expression_scope *scope,
                                      unsigned kinds, const char *text, expression_match *match)
{
    const expression *whole = expression_parse(arena, scope, text);
    for (size_t i = 0; whole && i < CBR_COUNT(shapes); i++)
        if (kinds & CUSTOM_KIND(shapes[i].kind) &&
            expression_has_shape(arena, scope, whole, shapes[i].text, match))
            return &shapes[i];
    return NULL;
}
