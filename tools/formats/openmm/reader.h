/* What the parts of the System's reader share. Each reports through the file's fault. */
#ifndef CUMD_READER_H
#define CUMD_READER_H

#include "tools/formats/openmm/openmm.h"
#include "tools/formats/openmm/xml.h"

typedef struct reader {
    xml_file *file;
    const cbr_list *stated, *overrides; /* the parameters of the State, and of the caller */
    openmm_system *system;
    openmm_force *force; /* that is being read */
    int32_t group;       /* likewise */

    /* These have room for one from each force. */
    cubridge_md_term_list *term_lists;
    int32_t *term_groups;
    const cubridge_md_custom **customs;

    double default_box[3][3];
    const xml_element *nonbonded, *barostat; /* once they have been read */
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

/* system.c. The state and the overrides may be NULL. */
void read_system(xml_file *file, const openmm_state *state, const cbr_list *overrides,
                 openmm_system *system);
void read_force(reader *self, const xml_element *element); /* as the current force */

/* reader.c */
int32_t read_atom(reader *self, const xml_element *element, const char *key);
int32_t read_group(reader *self, const xml_element *force, const char *key, int32_t if_none);
void check_particle_count(reader *self, const xml_element *particles);

/* Gives the current force its term list, with room for `capacity` terms and none yet. */
void start_terms(reader *self, cubridge_md_term_kind kind, int32_t capacity, bool periodic,
                 term_arrays *terms);
void add_term(term_arrays *terms, const int32_t *atoms, const double *parameters);

/* The current force's type, and its own name if it has one. */
const char *force_title(const reader *self, cbr_arena *arena);

/* Refuses the current force, or the feature of it that `format` names. */
void refuse(reader *self, const xml_element *where, const char *format, ...) CBR_PRINTF(3, 4);

/* parameters.c. A global parameter takes the caller's or the State's value, if there is one. */
double declare_parameter(reader *self, const xml_element *where, const char *name, double value);
void read_global_parameters(reader *self, const xml_element *force);
int32_t parameter_index(const reader *self, const char *name); /* of one that has been declared */
void hand_over_parameters(reader *self);                       /* once all forces have been read */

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

/* custom.c */
void read_custom(reader *self, const xml_element *force);

/* functions.c */
void read_functions(reader *self, const xml_element *list, cubridge_md_custom *custom);

/* ensemble.c */
void read_motion_remover(reader *self, const xml_element *force);
void read_andersen_thermostat(reader *self, const xml_element *force);
void read_isotropic_barostat(reader *self, const xml_element *force);
void read_anisotropic_barostat(reader *self, const xml_element *force);
void read_membrane_barostat(reader *self, const xml_element *force);

/* pairs.c */
const int32_t *read_exclusions(reader *self, const xml_element *list);
void read_range(reader *self, const xml_element *force, double *cutoff, double *switch_distance);

static inline bool method_is_periodic(cubridge_md_method method)
{
    return method == CUBRIDGE_MD_CUTOFF_PERIODIC || method == CUBRIDGE_MD_PME;
}

#endif
