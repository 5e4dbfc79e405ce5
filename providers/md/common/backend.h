/* What a provider implements of MD. The engine does the rest: it checks the arguments, words the
 * faults, runs the minimiser, and adds the energies that need no kernel.
 *
 * An atom's anchor is its position at the last search for neighbours. A backend searches just
 * before it computes forces, if an atom has moved too far from its anchor. Its pair list, and with
 * that the order of its sums, depends only on the anchors and the box. */
#ifndef PROVIDERS_MD_COMMON_BACKEND_H
#define PROVIDERS_MD_COMMON_BACKEND_H

#include "providers/md/common/barostat.h"
#include "providers/md/common/model.h"
#include "providers/md/common/pair_list.h"
#include "providers/runtime/common/object.h"

/* Host arrays of atom_count entries, all finite and in range. */
typedef struct md_frame {
    int64_t step;
    md_box box;
    vec3 *positions;
    vec3 *velocities;
    vec3 *anchors;
} md_frame;

typedef struct md_sums {
    double lennard_jones;
    double coulomb; /* without the exclusions' correction, which is a term list */
    double mesh;
    double *terms; /* [summed_energy_count()] */
} md_sums;

typedef struct md_request {
    cubridge_memory memory;
    void *stream;
    const vec3 *positions; /* or NULL. On the host they have been checked; on a device, not */
    const md_box *box;     /* or NULL. A box moves the anchors to the positions */
    vec3 *forces;          /* or NULL. All NaN after a fault */
    md_sums *sums;         /* or NULL */

    uint32_t skipped_groups;
    bool starts_anew; /* at rest at step 0; there are positions and a box */

    /* The minimiser sets this. A force that is out of range is then cut down to size, or dropped if
     * it has no direction, and is no fault. The energies may be infinite or NaN. */
    bool saturate;
} md_request;

/* Steps to take. A barostat's trial is the last part of its step, so no state has one pending. */
typedef struct md_run {
    md_motion motion;
    int64_t steps;
    bool use_graph;

    /* While other simulations are stepped too, these are the threads that this one may use, and
     * otherwise it is 0. It changes no result. */
    int allowance;

    /* This is NULL if no trial falls among the steps. Otherwise its records and `box` are updated.
     */
    md_barostat *barostat;
    md_box *box;
} md_run;

/* A function that meets a fault describes it and returns CUBRIDGE_OK. */
typedef struct md_backend {
    /* This is NULL if there is no device. It accepts an array that is NULL. */
    cubridge_status (*check_device_array)(void *state, const char *name, const void *array,
                                          error_sink errors);

    /* The model outlives the state. Sets `*state` to what must be destroyed, even if it fails. */
    cubridge_status (*create)(void *session, const md_model *model, void **state,
                              error_sink errors);
    void (*destroy)(void *state);

    /* The model has been replaced by one with the same atoms, list and grid. The state is lost. */
    cubridge_status (*read_model)(void *state, error_sink errors);

    /* These of the model's parameters have changed. The state stays, unless this fails. */
    cubridge_status (*refresh)(void *state, const md_change *changes, int32_t count,
                               error_sink errors);

    /* Replaces the state, forgets any fault, and places the virtual sites. NULL velocities are
     * zero, and NULL anchors are the positions. */
    cubridge_status (*load)(void *state, const md_frame *frame, error_sink errors);

    /* Fills the arrays that are not NULL. The engine keeps the step and the box itself. */
    cubridge_status (*store)(void *state, const md_frame *frame, error_sink errors);

    cubridge_status (*evaluate)(void *state, const md_request *request, md_fault *fault,
                                error_sink errors);

    /* After a fault other than a box's, only load() is meaningful. */
    cubridge_status (*advance)(void *state, const md_run *run, md_fault *fault, error_sink errors);

    /* Fills memory_bytes, searches, list_growths and graph_builds. */
    void (*describe)(const void *state, cubridge_md_facts *facts);
} md_backend;

/* The entries that a row of the neighbour list has room for, once one has needed `longest`. */
static inline int32_t grown_row_capacity(double longest)
{
    return ((int32_t)(1.15 * longest) / 32 + 1) * 32;
}

/* Unless the application chose, a row has room for half a sphere of liquid round a cluster. By the
 * faces of a slanted box, a row has more than half. */
static inline int32_t first_row_capacity(const md_model *model)
{
    double radius = model->nonbonded->cutoff + LIST_BUFFER + 0.3;
    bool is_slanted = model->box.b.x != 0 || model->box.c.x != 0 || model->box.c.y != 0;
    double entries = model->neighbour_capacity ? model->neighbour_capacity
                                               : (is_slanted ? 360 : 250) * pow(radius, 3);
    return grown_row_capacity(fmin(entries, model->atom_count));
}

/* Returns the next size of a table of columns that was too full. Sets an error if the list could
 * not then number its slots. */
static inline int32_t grown_column_count(provider_object *owner, int32_t atoms, int32_t columns)
{
    int32_t most = (1 << SLOT_BITS) / CLUSTER_ATOMS - atoms / CLUSTER_ATOMS;
    if (columns == most)
        owner->status = cbr_raise(
            owner->errors, CUBRIDGE_UNSUPPORTED, "use fewer atoms, or remove the stray ones",
            "the atoms are scattered over more than %d columns of the neighbour search",
            most / 4 * 3);
    return smaller(columns + columns / 2, most);
}

/* Each provider defines this. The engine's table, in engine/, serves them all. */
extern const md_backend cbr_md_backend;

extern const cubridge_md_table cbr_md_table;

#endif
