/* To tell whether a molecule is split across the box, the engine needs to know where each bond and
 * restraint would rest. For an expression that is found from its slopes, and is stated as the
 * harmonic term that is like it. No force is computed from these. */
#include "providers/md/common/model/custom/drafts.h"

#include <string.h>

/* Puts each lane's last point at `places`, and a bond's first at the origin. */
static void find_slopes(const md_model *model, const md_custom_list *list, int32_t term, int axis,
                        const double *places, double *slopes)
{
    vec3 positions[PROGRAM_LANES + 1] = {{0}};
    int32_t points[PROGRAM_LANES][2];
    md_program_inputs inputs = {.positions = positions, .atom_count = COUNT_OF(positions)};
    for (int lane = 0; lane < PROGRAM_LANES; lane++) {
        positions[lane] = vec3_scale(vec3_of(axis == 0, axis == 1, axis == 2), places[lane]);
        points[lane][0] = PROGRAM_LANES;
        points[lane][1] = lane;
        inputs.points[lane] = points[lane] + 2 - list->width;
        inputs.rows[lane][0] = list->parameters + (size_t)term * (size_t)list->parameter_count;
    }
    md_register *registers = model->registers;
    load_uniforms(&list->program, registers);
    cbr_md_run_program(&list->program, &inputs, registers);
    for (int lane = 0; lane < PROGRAM_LANES; lane++)
        slopes[lane] = program_result(&list->program, registers, lane, list->width, axis);
}

/* A bond rests where it begins to pull. One that never does is as long as it likes, unless the
 * exclusions say that its atoms are neighbours. */
static void find_rest_length(const md_model *model, const md_custom_list *list, int32_t term,
                             double *length_and_stiffness)
{
    const int32_t *atoms = list->points + 2 * (size_t)term;
    bool is_excluded =
        model->nonbonded && row_holds(&model->nonbonded->exclusions, atoms[0], atoms[1]);
    double low = 0.02, ratio = 1e4, places[PROGRAM_LANES], slopes[PROGRAM_LANES];
    length_and_stiffness[0] = is_excluded ? 0 : MD_MAX_COORDINATE;
    length_and_stiffness[1] = 0;
    for (int round = 0; round < 4; round++) {
        ratio = pow(ratio, 1.0 / PROGRAM_LANES);
        for (int lane = 0; lane < PROGRAM_LANES; lane++)
            places[lane] = ratio * (lane ? places[lane - 1] : low);
        find_slopes(model, list, term, 0, places, slopes);
        int first = 0, last = PROGRAM_LANES - 1;
        while (first < last && !(slopes[first] > 0))
            first++;
        if (round == 0 && !(slopes[first] > 0))
            return;
        low = places[first] / ratio;
        length_and_stiffness[0] = places[first];
        length_and_stiffness[1] = (slopes[last] - slopes[0]) / (places[last] - places[0]);
    }
}

/* From far away a restraint looks harmonic, even one with a flat bottom. It holds an axis only if
 * its pull there grows as the distance does, unlike a wave's, and is towards one point. */
static void find_rest_point(const md_model *model, const md_custom_list *list, int32_t term,
                            double *point_and_stiffness)
{
    const double far = 1e4, near = 1;
    for (int axis = 0; axis < 3; axis++) {
        double slopes[PROGRAM_LANES];
        find_slopes(model, list, term, axis, (double[PROGRAM_LANES]){-far, far, -2 * far, 2 * far},
                    slopes);
        bool is_harmonic =
            fabs(slopes[2] / slopes[0] - 2) < 0.1 && fabs(slopes[3] / slopes[1] - 2) < 0.1;
        double point = far * (slopes[0] + slopes[1]) / (slopes[0] - slopes[1]);
        find_slopes(model, list, term, axis, (double[PROGRAM_LANES]){point - near, point + near},
                    slopes);
        bool holds = is_harmonic && slopes[0] < 0 && slopes[1] > 0;
        point_and_stiffness[axis] = holds ? point : 0;
        point_and_stiffness[3 + axis] = holds ? (slopes[1] - slopes[0]) / (2 * near) : 0;
    }
}

void cbr_md_refresh_rest_points(md_model *model)
{
    for (int32_t i = 0; i < model->rest_list_count; i++) {
        md_rest_list *rest = &model->rest_lists[i];
        double *parameters = rest->terms.parameters;
        for (int32_t term = 0; rest->is_stale && parameters && term < rest->terms.count; term++) {
            if (rest->terms.kind == CUBRIDGE_MD_BOND)
                find_rest_length(model, rest->source, term, parameters + 2 * (size_t)term);
            else
                find_rest_point(model, rest->source, term, parameters + 6 * (size_t)term);
        }
        rest->is_stale = false;
    }
}

bool cbr_md_add_rest_list(md_builder *builder, const md_draft *draft, const md_custom_list *list)
{
    static const struct {
        cubridge_md_term_kind kind;
        size_t parameters; /* that the engine reads */
    } likes[] = {[CUBRIDGE_MD_CUSTOM_BOND] = {CUBRIDGE_MD_BOND, 2},
                 [CUBRIDGE_MD_CUSTOM_ANGLE] = {CUBRIDGE_MD_ANGLE},
                 [CUBRIDGE_MD_CUSTOM_TORSION] = {CUBRIDGE_MD_TORSION},
                 [CUBRIDGE_MD_CUSTOM_EXTERNAL] = {CUBRIDGE_MD_RESTRAINT, 6}};
    size_t kind = draft->given->kind;
    if (kind >= COUNT_OF(likes))
        return true;
    md_rest_list *rest = &builder->model->rest_lists[builder->model->rest_list_count++];
    *rest = (md_rest_list){.terms = {.kind = (int32_t)likes[kind].kind,
                                     .count = list->count,
                                     .periodic = measures_to_images(draft->given),
                                     .atoms = list->points},
                           .source = list,
                           .is_stale = true};
    if (likes[kind].parameters && !rest->terms.periodic)
        rest->terms.parameters =
            cbr_md_keep(builder, (size_t)list->count, likes[kind].parameters * sizeof(double));
    return builder->status == CUBRIDGE_OK;
}
