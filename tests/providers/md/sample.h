/* Small systems, put together atom by atom. */
#ifndef TESTS_MD_SAMPLE_H
#define TESTS_MD_SAMPLE_H

#include "providers/md/common/vector.h"
#include "tests/support/check.h"

#include <cubridge/cubridge.h>

#define COUNTED(kind, ...) COUNTED_##kind,
enum { CUBRIDGE_MD_TERM_TABLE(COUNTED) KINDS };
enum { MAX_ATOMS = 1400, MAX_TERMS = 100, MAX_SITES = 64 };
enum { MAX_CUSTOMS = 4, MAX_GLOBALS = 2, MAX_OFFSETS = 8 };
enum { TYPES = 3, MAP_POINTS = 24 };

#define ATOMS(...) ((const int32_t[]){__VA_ARGS__})
#define NUMBERS(...) ((const double[]){__VA_ARGS__})

/* `system` points into the rest, so a sample is not copied. It has a term list for each kind. */
typedef struct sample {
    cubridge_md_system system;
    cubridge_md_nonbonded nonbonded;
    uint64_t random;

    vec3 positions[MAX_ATOMS];
    double masses[MAX_ATOMS], charges[MAX_ATOMS], sigmas[MAX_ATOMS], epsilons[MAX_ATOMS];
    int32_t types[MAX_ATOMS];
    double c6[TYPES][TYPES], c12[TYPES][TYPES];
    int32_t exclusions[4 * MAX_ATOMS][2], constraints[MAX_ATOMS][2];
    double lengths[MAX_ATOMS];

    cubridge_md_term_list lists[KINDS];
    int32_t term_atoms[KINDS][8 * MAX_TERMS];
    double parameters[KINDS][6 * MAX_TERMS];
    cubridge_md_map map;
    double map_energies[MAP_POINTS][MAP_POINTS];
    cubridge_md_site sites[MAX_SITES];
    int32_t parents[MAX_SITES][3];
    double weights[MAX_SITES][12];

    cubridge_md_custom customs[MAX_CUSTOMS];
    const cubridge_md_custom *custom_pointers[MAX_CUSTOMS];
    cubridge_md_parameter globals[MAX_GLOBALS];
    cubridge_md_offset offsets[MAX_OFFSETS];
} sample;

/* Has no atoms yet, a cubic box, and a cutoff of 0.6 nm. Free it with free(). */
sample *sample_begin(cubridge_md_method method, double edge, uint64_t seed);

double uniform(sample *self, double least, double most);
vec3 random_vector(sample *self, double size);

/* What the sample's map is a table of. */
double map_energy(double phi, double psi);

/* Each returns the new atom's index. */
int32_t add_atom(sample *self, vec3 position, double mass, double charge, double sigma,
                 double epsilon);
int32_t add_site(sample *self, cubridge_md_site_kind kind, int parent_count, const int32_t *parents,
                 const double *weights, size_t weight_bytes);

void add_term(sample *self, cubridge_md_term_kind kind, const int32_t *atoms,
              const double *parameters);
void exclude(sample *self, int32_t a, int32_t b);

/* At the length that the atoms have. */
void constrain(sample *self, int32_t a, int32_t b);

/* Rigid TIP3P, turned at random, in a cube of count^3 molecules at about its density. */
sample *sample_of_water(int count, uint64_t seed);

/* Water with a flexible chain, every kind of term and of constraint, virtual sites, and an atom
 * that is held still. Its box is sheared. */
sample *sample_of_everything(void);

#endif
