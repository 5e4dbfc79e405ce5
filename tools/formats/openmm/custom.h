/* The energy of a Custom force, recognised as a term that the providers have. */
#ifndef CUMD_CUSTOM_H
#define CUMD_CUSTOM_H

#include "tools/formats/openmm/expression.h"
#include "tools/formats/openmm/reader.h"

enum { CUSTOM_MAX_PARAMETERS = 32, CUSTOM_TERM_WIDTH = 6 };

#define CUSTOM_KIND(kind) (1u << (kind))

/* A type of Custom force. */
typedef struct custom_type {
    const char *coordinates; /* with spaces between */
    unsigned kinds;          /* of term that it may be */
    const char *own_list;    /* the element that lists the parameters of each term or particle */
    bool of_pairs;           /* an expression knows those by their name and 1 or 2 */
} custom_type;

typedef struct custom_shape {
    const char *text;

    /* Turns the factor in front and the coefficients A to F into the parameters of a term. Those of
     * a pair are c12 and c6. Returns what the coefficients must be, if they are not, or else
     * NULL. */
    const char *(*convert)(double scale, const double *given, double *term);

    cubridge_md_term_kind kind;
    bool periodic;
} custom_shape;

typedef struct custom_energy {
    const custom_shape *shape;
    expression_match match;
    size_t own_count; /* the parameters that each term or particle has */
    double *values;   /* room for those, twice for a pair of particles; then the global ones */
} custom_energy;

/* Returns NULL if the expression has none of the shapes. */
const custom_shape *custom_find_shape(cbr_arena *arena, const expression_scope *scope,
                                      unsigned kinds, const char *text, expression_match *match);

bool custom_recognise(reader *self, const xml_element *force, const custom_type *type,
                      custom_energy *energy);

void custom_read_own(xml_file *file, const custom_energy *energy, const xml_element *item,
                     double *values);

/* Computes the parameters of a term from `energy->values`. A fault blames `item`. */
void custom_convert(reader *self, const custom_energy *energy, const xml_element *item,
                    double term[CUSTOM_TERM_WIDTH]);

/* Fails if no sigma and epsilon give c12 / r^12 - c6 / r^6. */
bool custom_sigma_epsilon(double c12, double c6, double *sigma, double *epsilon);

#endif
