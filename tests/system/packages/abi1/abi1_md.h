/* The capability "md" as release 0.2.0 declared it. Like abi1.h, this is never edited. */
#ifndef ABI1_MD_H
#define ABI1_MD_H

#include "abi1.h"

enum { ABI1_MD_BOND = 0, ABI1_MD_NO_CUTOFF = 0, ABI1_MD_VERLET = 0 };

typedef struct abi1_md_term_list {
    int kind;
    int32_t count;
    const int32_t *atoms;
    const double *parameters;
    bool periodic;
} abi1_md_term_list;

typedef struct abi1_md_map {
    int32_t points;
    const double *energies;
} abi1_md_map;

typedef struct abi1_md_nonbonded {
    size_t size;
    int method;
    int mixing;
    double cutoff;
    double switch_distance;
    double solvent_dielectric;
    double ewald_tolerance;
    double ewald_alpha;
    int32_t pme_grid[3];
    int32_t exclusion_count;
    const int32_t *exclusions;
    const double *charges;
    const double *sigmas;
    const double *epsilons;
    const int32_t *types;
    const double *c6;
    const double *c12;
    int32_t type_count;
    bool dispersion_correction;
    bool periodic_exclusions;
    uint64_t flags;
} abi1_md_nonbonded;

typedef struct abi1_md_site {
    int kind;
    int32_t atom;
    int32_t parent_count;
    const int32_t *parents;
    const double *weights;
} abi1_md_site;

typedef struct abi1_md_system {
    size_t size;
    int32_t atom_count;
    int32_t term_list_count;
    int32_t map_count;
    int32_t site_count;
    int32_t constraint_count;
    int32_t neighbour_capacity;
    double box[3][3];
    const double *masses;
    const abi1_md_nonbonded *nonbonded;
    const abi1_md_term_list *term_lists;
    const abi1_md_map *maps;
    const abi1_md_site *sites;
    const int32_t *constraints;
    const double *constraint_lengths;
} abi1_md_system;

typedef struct abi1_md_dynamics {
    size_t size;
    int integrator;
    uint32_t flags;
    double time_step;
    double temperature;
    double friction;
    double pressure;
    double constraint_tolerance;
    uint64_t seed;
    int32_t barostat_interval;
    int32_t centre_of_mass_interval;
} abi1_md_dynamics;

typedef struct abi1_md_state {
    size_t size;
    int64_t step;
    double box[3][3];
    double *positions;
    double *velocities;
    double *anchors;
    double volume_step;
    int32_t volume_trials;
    int32_t volume_accepted;
} abi1_md_state;

typedef struct abi1_md_energies {
    size_t size;
    double potential;
    double lennard_jones;
    double dispersion;
    double coulomb;
    double reciprocal;
    double *terms;
} abi1_md_energies;

typedef struct abi1_md_evaluation {
    size_t size;
    int memory;
    void *stream;
    const double *positions;
    const double *box;
    double *forces;
    abi1_md_energies *energies;
} abi1_md_evaluation;

typedef struct abi1_md_minimisation {
    size_t size;
    double tolerance;
    int32_t max_iterations;
    int32_t iterations;
    double initial_energy;
    double final_energy;
    double final_force;
    bool (*proceed)(void *user, const struct abi1_md_minimisation *so_far);
    void *user;
} abi1_md_minimisation;

typedef struct abi1_md_facts {
    size_t size;
    double ewald_alpha;
    int32_t pme_grid[3];
    int32_t molecules;
    int64_t degrees_of_freedom;
    int64_t step;
    uint64_t memory_bytes;
    int64_t searches;
    int64_t list_growths;
    int64_t graph_builds;
} abi1_md_facts;

typedef struct abi1_md_table {
    size_t size;
    int (*create)(void *session, const abi1_md_system *system, void **simulation,
                  abi1_report *report);
    void (*destroy)(void *simulation);
    int (*set_state)(void *simulation, const abi1_md_state *state, abi1_report *report);
    int (*get_state)(void *simulation, abi1_md_state *state, abi1_report *report);
    int (*set_dynamics)(void *simulation, const abi1_md_dynamics *dynamics, abi1_report *report);
    int (*evaluate)(void *simulation, const abi1_md_evaluation *evaluation, abi1_report *report);
    int (*step)(void *simulation, int64_t steps, abi1_report *report);
    int (*measure)(void *simulation, abi1_md_energies *energies, double *kinetic,
                   abi1_report *report);
    int (*minimise)(void *simulation, abi1_md_minimisation *minimisation, abi1_report *report);
    int (*draw_velocities)(void *simulation, double temperature, uint64_t seed,
                           abi1_report *report);
    int (*describe)(void *simulation, abi1_md_facts *facts, abi1_report *report);
} abi1_md_table;

#endif
