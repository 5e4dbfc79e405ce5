/* One simulation, as the engine's files share it. Each file uses only those that are listed before
 * it here, and table.c, which holds the capability's table, uses them all. Only table.c and the
 * minimiser's callback meet a caller's own structs. Here, each is whole and is this release's. */
#ifndef PROVIDERS_MD_COMMON_ENGINE_ENGINE_H
#define PROVIDERS_MD_COMMON_ENGINE_ENGINE_H

#include "providers/md/common/backend.h"

typedef struct md_engine {
    const cubridge_host *host;
    md_model model;
    void *backend;

    bool has_state;
    int64_t step;
    md_box box;
    double box_rows[3][3]; /* as the application sees it, even if nothing is periodic */
    cubridge_md_volume_record volume_records[VOLUME_RECORDS];
    bool was_split; /* the last positions that were looked at got a warning, or had no report */

    cubridge_md_dynamics dynamics; /* its size is 0 until it is set */
    int allowance;                 /* as in md_run */
} md_engine;

static inline error_sink errors_of(const md_engine *self, cubridge_report *report)
{
    return (error_sink){self->host, report};
}

/* checks.c */
cubridge_status cbr_md_require_state(const md_engine *self, error_sink errors);

/* `what` names one vector, as in "position". NULL passes. */
cubridge_status cbr_md_check_vectors(const md_engine *self, const char *what, const double *vectors,
                                     error_sink errors);
cubridge_status cbr_md_check_box(const md_engine *self, const double *rows, md_box *box,
                                 error_sink errors);

/* Room for `arrays` vectors an atom, to be freed with free(). */
cubridge_status cbr_md_make_vectors(const md_engine *self, size_t arrays, vec3 **vectors,
                                    error_sink errors);

/* whole.c. The warning goes by the engine's box. */
cubridge_status cbr_md_make_whole(void *simulation, const double *box, double *positions,
                                  int32_t *moved, cubridge_report *report);
void cbr_md_warn_if_split(md_engine *self, const vec3 *positions, error_sink errors);

/* constrain.c. `shapes` give the masses. The first removes from `vectors` what would change a
 * constrained length. The second returns the first atom of a group that it could not restore, or
 * NO_ATOM. */
void cbr_md_project_on_constraints(const md_model *model, const md_shape *shapes,
                                   const vec3 *positions, vec3 *vectors);
int32_t cbr_md_restore_constraints(const md_model *model, const md_shape *shapes, vec3 *positions);

/* frames.c. A frame that is fetched has all three arrays. Free its `positions`, even after an
 * error. */
cubridge_status cbr_md_fetch_frame(const md_engine *self, md_frame *frame, error_sink errors);
cubridge_status cbr_md_load_frame(md_engine *self, const md_frame *frame, error_sink errors);

/* energy.c */
cubridge_status cbr_md_evaluate(void *simulation, const cubridge_md_evaluation *evaluation,
                                cubridge_report *report);
cubridge_status cbr_md_measure(void *simulation, cubridge_md_energies *energies, double *kinetic,
                               cubridge_report *report);

/* Has the backend serve the request in the engine's box, and completes `energies` unless it is
 * NULL. A fault is left to the caller. */
cubridge_status cbr_md_compute(md_engine *self, md_request request, cubridge_md_energies *energies,
                               md_fault *fault, error_sink errors);

/* CUBRIDGE_OK if there was no fault. */
cubridge_status cbr_md_explain_fault(const md_fault *fault, error_sink errors);

/* The energies that fall as the inverse of the volume, times that. No tail is stale. */
double cbr_md_energy_by_volume(const md_model *model);

/* changes.c */
cubridge_status cbr_md_set_parameters(md_engine *self, const double *values, error_sink errors);
cubridge_status cbr_md_constrain(md_engine *self, uint32_t what, error_sink errors);
cubridge_status cbr_md_update(md_engine *self, const cubridge_md_system *system,
                              cubridge_md_part part, int32_t index, error_sink errors);

/* state.c */
cubridge_status cbr_md_set_state(void *simulation, const cubridge_md_state *state,
                                 cubridge_report *report);
cubridge_status cbr_md_get_state(void *simulation, cubridge_md_state *state,
                                 cubridge_report *report);
cubridge_status cbr_md_draw_velocities(void *simulation, double temperature, uint64_t seed,
                                       cubridge_report *report);

/* barostat.c. The last takes the records back from a backend, which has also changed the box. */
cubridge_status cbr_md_check_barostat(const md_engine *self, const cubridge_md_dynamics *given,
                                      error_sink errors);
cubridge_status cbr_md_plan_trials(md_engine *self, md_barostat *barostat, error_sink errors);
void cbr_md_take_trials(md_engine *self, const md_barostat *barostat);

/* dynamics.c */
cubridge_status cbr_md_set_dynamics(void *simulation, const cubridge_md_dynamics *dynamics,
                                    cubridge_report *report);
cubridge_status cbr_md_step(void *simulation, int64_t steps, cubridge_report *report);

/* together.c. The members that have `own_table` are this provider's. */
void cbr_md_step_together(const md_engine *leader, const cubridge_md_table *own_table,
                          cubridge_md_member *members, size_t count);

/* minimiser.c. `callers` is the struct that `minimisation` was read from, which its callback sees.
 */
cubridge_status cbr_md_minimise(void *simulation, cubridge_md_minimisation *minimisation,
                                cubridge_md_minimisation *callers, cubridge_report *report);

/* engine.c */
cubridge_status cbr_md_create(void *session, const cubridge_md_system *system, void **simulation,
                              cubridge_report *report);
void cbr_md_destroy(void *simulation);
void cbr_md_describe(const md_engine *self, cubridge_md_facts *facts);

#endif
