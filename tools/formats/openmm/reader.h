/* What the parts of the System's reader share. Each reports through the file's fault. */
#ifndef CUMD_READER_H
#define CUMD_READER_H

#include "tools/formats/openmm/openmm.h"
#include "tools/formats/openmm/xml.h"

/* A force between all pairs. The System's two kinds are joined once both have been read. */
typedef struct pair_force {
    const xml_element *element; /* NULL if the System has none */
    openmm_force *force;
    cubridge_md_nonbonded *md;
    const uint64_t *sorted_exclusions;
} pair_force;

typedef struct reader {
    xml_file *file;
    const cbr_list *stated, *overrides; /* the parameters of the State, and of the caller */
    openmm_system *system;
    openmm_force *force;               /* that is being read */
    cubridge_md_term_list *term_lists; /* with room for one from each force */
    double default_box[3][3];
    pair_force standard, custom;
    const xml_element *barostat;
} reader;

/* The arrays of a new term list, to be filled in. */
typedef struct term_arrays {
    cubridge_md_term_list *list;
    int32_t *atoms;
    double *parameters;
    openmm_term_size size;
} term_arrays;

/* state.c */
void read_box(xml_file *file, double box[3][3]);
void read_state(xml_file *file, openmm_state *state);

/* system.c */
void read_system(xml_file *file, const openmm_state *state, const cbr_list *overrides,
                 openmm_system *system);

/* reader.c */
int32_t read_atom(reader *self, const xml_element *element, const char *key);
void check_particle_count(reader *self, const xml_element *particles);

/* Gives the current force its term list, with room for `capacity` terms and none yet. */
void start_terms(reader *self, cubridge_md_term_kind kind, int32_t capacity, bool periodic,
                 term_arrays *terms);
void add_term(term_arrays *terms, const int32_t *atoms, const double *parameters);

/* Refuses the current force, or the feature of it that `format` names. */
void refuse(reader *self, const xml_element *where, const char *format, ...) CBR_PRINTF(3, 4);

/* parameters.c. A global parameter takes the caller's or the State's value, if there is one. */
double declare_parameter(reader *self, const xml_element *where, const char *name, double value);
cbr_list read_global_parameters(reader *self, const xml_element *force); /* of openmm_parameter */

/* sites.c */
void read_sites(reader *self, const xml_element *particles);

/* bonded.c */
void read_harmonic_bonds(reader *self, const xml_element *force);
void read_harmonic_angles(reader *self, const xml_element *force);
void read_periodic_torsions(reader *self, const xml_element *force);
void read_rb_torsions(reader *self, const xml_element *force);
void read_cmap(reader *self, const xml_element *force);

/* nonbonded.c */
void read_nonbonded(reader *self, const xml_element *force);

/* custom_terms.c */
void read_custom_bonds(reader *self, const xml_element *force);
void read_custom_angles(reader *self, const xml_element *force);
void read_custom_torsions(reader *self, const xml_element *force);
void read_custom_external(reader *self, const xml_element *force);

/* custom_pairs.c */
void read_custom_nonbonded(reader *self, const xml_element *force);

/* pairs.c. Starting reads the method, the cutoff and the switch, and the list of exclusions. */
bool start_pair_force(reader *self, const xml_element *force, const xml_element *exclusions,
                      pair_force *pairs);
void join_pair_forces(reader *self);

static inline bool method_is_periodic(cubridge_md_method method)
{
    return method == CUBRIDGE_MD_CUTOFF_PERIODIC || method == CUBRIDGE_MD_PME;
}

#endif
