/* Terms that are expressions, on the CPU. Each of the evaluator's lanes has one term. */
#include "providers/md/common/expression/emit.h"
#include "providers/md/cpu/simulation.h"

void cbr_md_place_centroids(cpu_simulation *self)
{
    const md_centroids *all = &self->model->centroids;
    for (int32_t centroid = 0; centroid < all->members.count; centroid++) {
        vec3 sum = vec3_of(0, 0, 0);
        for (int32_t i = all->members.starts[centroid]; i < all->members.starts[centroid + 1]; i++)
            sum = vec3_add_scaled(sum, self->positions[all->members.items[i]], all->weights[i]);
        self->centroids[centroid] = sum;
    }
}

void cbr_md_spread_centroid_forces(cpu_simulation *self)
{
    const md_centroids *all = &self->model->centroids;
    sum_cache *sums = &self->caches[0];
    sums->target = self->term_sums;
    for (int32_t centroid = 0; centroid < all->members.count; centroid++) {
        vec3 force = take_sum(self->term_sums, (uint32_t)(self->model->atom_count + centroid));
        for (int32_t i = all->members.starts[centroid]; i < all->members.starts[centroid + 1];
             i++) {
            const int32_t *atom = &all->members.items[i];
            add_force(sums, (uint32_t)*atom,
                      checked_force(self, to_rvec(vec3_scale(force, all->weights[i])), atom));
        }
    }
    empty_cache(sums);
}

static double add_results(cpu_simulation *self, const md_custom_list *list, const int32_t *points,
                          md_register *registers, int lane, int worker)
{
    const md_model *model = self->model;
    for (int i = 0; i < list->width; i++) {
        int32_t atom = atom_to_blame(&model->centroids, model->atom_count, points[i]);
        rvec force = to_rvec(program_force(&list->program, registers, lane, i));
        add_force(&self->caches[worker], (uint32_t)points[i], checked_force(self, force, &atom));
    }
    return checked_energy(self, program_result(&list->program, registers, lane, ENERGY_RESULT, 0),
                          atom_to_blame(&model->centroids, model->atom_count, points[0]));
}

double cbr_md_add_custom_terms(cpu_simulation *self, const md_custom_list *list, size_t first,
                               size_t end, int worker)
{
    md_program_inputs inputs = {.positions = self->positions,
                                .centroids = self->centroids,
                                .atom_count = self->model->atom_count,
                                .box = &self->box};
    md_register *registers = registers_of(self, worker);
    load_uniforms(&list->program, registers);
    double energy = 0;
    for (; first < end; first += PROGRAM_LANES) {
        int lanes = smaller(PROGRAM_LANES, (int)(end - first));
        for (int lane = 0; lane < PROGRAM_LANES; lane++) {
            size_t term = first + (size_t)smaller(lane, lanes - 1);
            inputs.points[lane] = list->points + term * (size_t)list->width;
            inputs.rows[lane][0] = list->parameters + term * (size_t)list->parameter_count;
        }
        cbr_md_run_program(&list->program, &inputs, registers);
        for (int lane = 0; lane < lanes; lane++)
            energy += add_results(self, list, inputs.points[lane], registers, lane, worker);
    }
    return energy;
}
