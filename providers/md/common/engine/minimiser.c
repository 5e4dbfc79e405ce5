/* L-BFGS on the surface that the constraints allow. Overlapping atoms are first pushed apart,
 * since their energies are too large to compare. */
#include "providers/md/common/engine/engine.h"
#include "providers/md/common/random.h"
#include "providers/runtime/common/take.h"

#include <stdlib.h>
#include <string.h>

enum { MEMORY = 6, VECTORS = 5 + 2 * MEMORY, HALVINGS = 12, MOST_UNTANGLING = 500 };

#define LONGEST_MOVE 0.05    /* nm, of any atom in one iteration */
#define UNTANGLING_MOVE 0.01 /* nm */
#define TANGLED_FORCE 1e6    /* kJ/mol/nm */

typedef struct point {
    vec3 *positions;
    vec3 *forces; /* without what the constraints cancel */
    double energy;
} point;

typedef struct minimiser {
    md_engine *engine;
    cubridge_md_minimisation *callers;
    error_sink errors;
    size_t atoms;
    md_shape *shapes; /* with unit masses, so that projections are orthogonal */
    point best, trial;
    vec3 *direction;

    /* The latest moves and the changes of the gradient over them, newest first. */
    int remembered;
    vec3 *moves[MEMORY], *changes[MEMORY];
    double curvatures[MEMORY];
} minimiser;

static double dot(const minimiser *self, const vec3 *a, const vec3 *b)
{
    double sum = 0;
    for (size_t i = 0; i < self->atoms; i++)
        sum += vec3_dot(a[i], b[i]);
    return sum;
}

static void add_scaled(const minimiser *self, vec3 *sum, const vec3 *a, const vec3 *b, double scale)
{
    for (size_t i = 0; i < self->atoms; i++)
        sum[i] = vec3_add_scaled(a[i], b[i], scale);
}

static double longest(const minimiser *self, const vec3 *vectors)
{
    double square = 0;
    for (size_t i = 0; i < self->atoms; i++)
        square = fmax(square, vec3_dot(vectors[i], vectors[i]));
    return sqrt(square);
}

static cubridge_status visit(minimiser *self, point *place)
{
    const md_model *model = &self->engine->model;
    md_fault fault = {.kind = MD_BAD_CONSTRAINT,
                      .atom = cbr_md_restore_constraints(model, self->shapes, place->positions),
                      .step = self->engine->step};
    cubridge_md_energies energies = {.size = sizeof energies};
    md_request request = {.positions = place->positions, .forces = place->forces, .saturate = true};
    cubridge_status status = CUBRIDGE_OK;
    if (fault.atom < 0)
        status = cbr_md_compute(self->engine, request, &energies, &fault, self->errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_explain_fault(&fault, self->errors);
    if (status != CUBRIDGE_OK)
        return status;
    place->energy = energies.potential;
    for (size_t atom = 0; atom < self->atoms; atom++)
        if (model->masses[atom] == 0)
            place->forces[atom] = vec3_of(0, 0, 0);
    cbr_md_project_on_constraints(model, self->shapes, place->positions, place->forces);
    return CUBRIDGE_OK;
}

static bool is_tangled(const minimiser *self)
{
    return !isfinite(self->best.energy) || longest(self, self->best.forces) > TANGLED_FORCE;
}

/* Atoms that coincide feel no force to part them, so all are jiggled while the energy is not
 * finite. */
static cubridge_status untangle(minimiser *self, int32_t iteration)
{
    point *best = &self->best;
    float jiggle = isfinite(best->energy) ? 0 : (float)UNTANGLING_MOVE / 10;
    for (int32_t atom = 0; atom < (int32_t)self->atoms; atom++) {
        if (self->engine->model.masses[atom] == 0)
            continue;
        vec3 force = best->forces[atom];
        double scale = UNTANGLING_MOVE / fmax(sqrt(vec3_dot(force, force)), TANGLED_FORCE / 10);
        vec3 nudge = normal_vector(random_bits(0, MD_FOR_MINIMISER, iteration, atom), jiggle);
        best->positions[atom] =
            vec3_add(vec3_add_scaled(best->positions[atom], force, scale), nudge);
    }
    return visit(self, best);
}

/* The two loops of Nocedal (1980). */
static void choose_direction(minimiser *self)
{
    vec3 *direction = self->direction;
    double shares[MEMORY] = {0};
    memcpy(direction, self->best.forces, self->atoms * sizeof *direction);
    for (int i = 0; i < self->remembered; i++) {
        shares[i] = dot(self, self->moves[i], direction) / self->curvatures[i];
        add_scaled(self, direction, direction, self->changes[i], -shares[i]);
    }
    double scale = self->remembered
                       ? self->curvatures[0] / dot(self, self->changes[0], self->changes[0])
                       : UNTANGLING_MOVE / longest(self, direction);
    for (size_t i = 0; i < self->atoms; i++)
        direction[i] = vec3_scale(direction[i], scale);
    for (int i = self->remembered; i-- > 0;)
        add_scaled(self, direction, direction, self->moves[i],
                   shares[i] - dot(self, self->changes[i], direction) / self->curvatures[i]);
    cbr_md_project_on_constraints(&self->engine->model, self->shapes, self->best.positions,
                                  direction);
}

static void accept_trial(minimiser *self)
{
    vec3 *move = self->moves[MEMORY - 1];
    vec3 *change = self->changes[MEMORY - 1];
    add_scaled(self, move, self->trial.positions, self->best.positions, -1);
    add_scaled(self, change, self->best.forces, self->trial.forces, -1);
    point accepted = self->trial;
    self->trial = self->best;
    self->best = accepted;

    self->remembered = smaller(self->remembered, MEMORY - 1);
    double curvature = dot(self, move, change);
    if (!(curvature > 0))
        return;
    for (int i = MEMORY - 1; i > 0; i--) {
        self->moves[i] = self->moves[i - 1];
        self->changes[i] = self->changes[i - 1];
        self->curvatures[i] = self->curvatures[i - 1];
    }
    self->moves[0] = move;
    self->changes[0] = change;
    self->curvatures[0] = curvature;
    self->remembered++;
}

static cubridge_status search_line(minimiser *self, bool *moved)
{
    choose_direction(self);
    double descent = dot(self, self->best.forces, self->direction);
    double whole = fmin(1, LONGEST_MOVE / longest(self, self->direction));
    *moved = false;
    for (int i = 0; descent > 0 && !*moved && i < HALVINGS; i++) {
        double length = ldexp(whole, -i);
        add_scaled(self, self->trial.positions, self->best.positions, self->direction, length);
        if (cbr_md_restore_constraints(&self->engine->model, self->shapes, self->trial.positions) >=
            0)
            continue;
        cubridge_status status = visit(self, &self->trial);
        if (status != CUBRIDGE_OK)
            return status;
        *moved = isfinite(self->trial.energy) &&
                 self->trial.energy < self->best.energy - 1e-4 * length * descent;
    }
    if (*moved)
        accept_trial(self);
    return CUBRIDGE_OK;
}

static cubridge_status iterate(minimiser *self, int32_t iteration, bool *moved)
{
    *moved = true;
    if (iteration < MOST_UNTANGLING && !self->remembered && is_tangled(self))
        return untangle(self, iteration);
    cubridge_status status = search_line(self, moved);
    if (status != CUBRIDGE_OK || *moved || !self->remembered)
        return status;
    self->remembered = 0;
    return search_line(self, moved);
}

static void record(const minimiser *self, cubridge_md_minimisation *job)
{
    job->final_energy = self->best.energy;
    job->final_force =
        sqrt(dot(self, self->best.forces, self->best.forces) / (3.0 * (double)self->atoms));
}

/* The callback sees the caller's own struct, and whatever it changes there holds. */
static bool ask_to_proceed(const minimiser *self, cubridge_md_minimisation *job)
{
    job->positions = (const double *)self->best.positions;
    job->forces = (const double *)self->best.forces;
    CBR_WRITE_SIZED(self->callers, job);
    bool proceeds = job->proceed(job->user, self->callers);
    proceeds &= CBR_READ_SIZED(job, self->callers);
    job->positions = job->forces = NULL;
    return proceeds;
}

static cubridge_status descend(minimiser *self, cubridge_md_minimisation *job)
{
    double tolerance = job->tolerance == 0 ? 10 : job->tolerance;
    int32_t most = job->max_iterations ? job->max_iterations : 10000;
    md_frame frame = {.positions = self->best.positions};
    cubridge_status status = cbr_md_backend.store(self->engine->backend, &frame, self->errors);
    if (status == CUBRIDGE_OK)
        status = visit(self, &self->best);
    job->iterations = 0;
    job->initial_energy = self->best.energy;
    record(self, job);

    for (bool goes_on = true; status == CUBRIDGE_OK && goes_on && job->iterations < most &&
                              (job->final_force > tolerance || !isfinite(job->final_energy));) {
        status = iterate(self, job->iterations, &goes_on);
        job->iterations += goes_on;
        record(self, job);
        if (status == CUBRIDGE_OK && goes_on && job->proceed)
            goes_on = ask_to_proceed(self, job);
    }
    /* The backend holds the last trial, which may have lost. */
    return status == CUBRIDGE_OK ? visit(self, &self->best) : status;
}

static void lay_out(minimiser *self, vec3 *vectors)
{
    const md_model *model = &self->engine->model;
    self->best = (point){vectors, vectors + self->atoms};
    self->trial = (point){vectors + 2 * self->atoms, vectors + 3 * self->atoms};
    self->direction = vectors + 4 * self->atoms;
    for (size_t i = 0; i < MEMORY; i++) {
        self->moves[i] = vectors + (5 + 2 * i) * self->atoms;
        self->changes[i] = self->moves[i] + self->atoms;
    }
    for (int32_t i = 0; i < model->shape_count; i++) {
        self->shapes[i] = model->shapes[i];
        for (int k = 0; k < MD_MAX_GROUP_ATOMS; k++)
            self->shapes[i].inverse_masses[k] = 1;
    }
}

cubridge_status cbr_md_minimise(void *simulation, cubridge_md_minimisation *minimisation,
                                cubridge_md_minimisation *callers, cubridge_report *report)
{
    md_engine *engine = simulation;
    minimiser self = {.engine = engine,
                      .callers = callers,
                      .errors = errors_of(engine, report),
                      .atoms = (size_t)engine->model.atom_count};
    if (!(minimisation->tolerance >= 0) || minimisation->max_iterations < 0)
        return REFUSE(self.errors, "neither may be negative",
                      "the tolerance is %g, and max_iterations is %d", minimisation->tolerance,
                      minimisation->max_iterations);
    vec3 *vectors = NULL;
    cubridge_status status = cbr_md_require_state(engine, self.errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_make_vectors(engine, VECTORS, &vectors, self.errors);
    if (status != CUBRIDGE_OK)
        return status;

    size_t bytes = ((size_t)engine->model.shape_count + 1) * sizeof *self.shapes;
    self.shapes = malloc(bytes);
    if (self.shapes) {
        lay_out(&self, vectors);
        status = descend(&self, minimisation);
    } else {
        status = cbr_fail_to_allocate(self.errors, bytes, CUBRIDGE_HOST);
    }
    free(self.shapes);
    free(vectors);
    return status;
}
