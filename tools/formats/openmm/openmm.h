/* OpenMM's System and State files. docs/openmm.md says what is read and what is refused.
 *
 * A function that returns a string returns what is wrong, or NULL, and prints nothing. The message
 * begins with the file's name, and with the line if there is one to blame. */
#ifndef CUMD_OPENMM_H
#define CUMD_OPENMM_H

#include "loader/base/arena.h"

#include <cubridge/md.h>

#include <stdio.h>

enum { OPENMM_HASH_SIZE = 65 }; /* SHA-256 in hexadecimal, with its NUL */

/* A global parameter, such as the strength of a restraint. */
typedef struct openmm_parameter {
    const char *name;
    double value;
} openmm_parameter;

const openmm_parameter *openmm_find_parameter(const cbr_list *list, const char *name);
void openmm_add_parameter(cbr_arena *arena, cbr_list *list, const char *name, double value);

/* An attribute of a State's <Provenance>, which OpenMM ignores. */
typedef struct openmm_attribute {
    const char *key; /* letters, digits and underscores */
    const char *value;
} openmm_attribute;

typedef struct openmm_state {
    int32_t atom_count;
    int64_t step; /* 0 if the file does not say */
    double time;
    double box[3][3];
    double *positions;   /* [atoms][3] */
    double *velocities;  /* [atoms][3], or NULL */
    cbr_list parameters; /* of openmm_parameter */
    cbr_list provenance; /* of openmm_attribute; it is written, and never read */
} openmm_state;

/* This table gives the size of one term of each cubridge_md_term_kind. */
typedef struct openmm_term_size {
    size_t atoms, parameters;
} openmm_term_size;
extern const openmm_term_size openmm_term_sizes[];

/* A Force of the file, and the energies that OpenMM books to it. */
typedef struct openmm_force {
    const char *type; /* such as "CustomBondForce" */
    const char *name; /* its own, or else its type; " 2", " 3" and so on make it unique */
    int32_t first_term_list, term_list_count;
    int32_t first_map, map_count;
    int32_t custom;       /* its index among the custom forces, or -1 */
    bool is_nonbonded;    /* it has the energies that are neither terms nor custom */
    bool has_derivatives; /* it asks for those of its energy by global parameters */
    cbr_list parameters;  /* of openmm_parameter: the global ones that its energy may use */
} openmm_force;

typedef struct openmm_system {
    cubridge_md_system md;
    bool periodic;   /* some force uses the box */
    cbr_list forces; /* of openmm_force, in the file's order */

    /* Every global parameter, with the value in force: what a State of this System must hold. */
    cbr_list parameters;  /* of openmm_parameter */
    cbr_list defaults;    /* the same, with the System's own values */
    const double *values; /* those in force, for md.parameters, which has the same order */
    cbr_list controls;    /* of openmm_control: those that its barostat and thermostat declare */
    cbr_list energy_controls; /* the names of the controls that a force's energy depends on too */

    /* The PME grid of OpenMM's Reference platform, where the file pins none; or else zeros. Like
     * OpenMM's other platforms, a provider that is left to choose rounds it up to a fast size. */
    int32_t reference_grid[3];
    double reference_alpha;

    /* What its CMMotionRemover, barostat and AndersenThermostat say. The rest is zero. */
    cubridge_md_dynamics dynamics;
    bool has_thermostat;
} openmm_system;

/* A System, with the box and the parameters of its State. Zero is empty. */
typedef struct openmm_inputs {
    openmm_system system;
    openmm_state state;
    char system_hash[OPENMM_HASH_SIZE], state_hash[OPENMM_HASH_SIZE]; /* after decompression */
    cbr_arena arena;                                                  /* holds all of the above */
} openmm_inputs;

/* Each file is plain, gzip or xz, and is read once, so it may be a pipe. Free `inputs` even if
 * this fails, and only when done with the message. A parameter takes its value from `overrides`,
 * which may be NULL, or else from the State, or else from the System. */
const char *openmm_read(const char *system_path, const char *state_path, const cbr_list *overrides,
                        openmm_inputs *inputs);
void openmm_free(openmm_inputs *inputs);

/* Gives what reading the same files with other overrides would. `varied` has its own parameters and
 * positions, and borrows the rest. Free it even if this fails, which it does for want of memory. */
bool openmm_vary(const openmm_inputs *read, const cbr_list *overrides, openmm_inputs *varied);

/* Tells whether a Force of this type is understood, at least with some of its settings. */
bool openmm_reads_force(const char *type);

/* `energies` must have its `terms` and `customs`. */
double openmm_force_energy(const openmm_force *force, const cubridge_md_energies *energies);

/* A parameter of a barostat or a thermostat, which is a double of cubridge_md_dynamics. */
typedef struct openmm_control {
    const char *name;
    size_t offset;
    const char *quantity; /* such as "pressure" or "temperature" */
    bool may_be_negative, is_of_thermostat;
} openmm_control;

/* Returns NULL for any other parameter. */
const openmm_control *openmm_find_control(const char *name);

/* The barostat_modes for a MonteCarloMembraneBarostat's XYMode and ZMode. */
uint32_t openmm_membrane_modes(int64_t xy_mode, int64_t z_mode);

/* Writes a State that OpenMM 7 and 8 load, whose numbers read back exactly. OpenMM refuses a
 * parameter that its System lacks. Returns false, with errno set, if the stream fails. */
bool openmm_write_state(FILE *stream, const openmm_state *state);

#endif
