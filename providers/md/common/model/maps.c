/* CMAP: bicubic patches, whose slopes at the corners are those of periodic cubic splines. */
#include "providers/md/common/model/builder.h"

enum { MAX_POINTS = 360, PATCH_COEFFICIENTS = 16 };

/* In grid spacings, the slopes obey s[i - 1] + 4 s[i] + s[i + 1] = 3 (y[i + 1] - y[i - 1]). Each
 * sweep at least halves the error. */
static void spline_slopes(const double *values, double *slopes, size_t points, size_t stride)
{
    for (int sweep = 0; sweep < 60; sweep++) {
        for (size_t i = 0; i < points; i++) {
            size_t before = (i + points - 1) % points * stride;
            size_t after = (i + 1) % points * stride;
            slopes[i * stride] =
                (3 * (values[after] - values[before]) - slopes[before] - slopes[after]) / 4;
        }
    }
}

/* tables[a + 2 b] is the derivative of order a by phi and b by psi. */
static void fit_patch(const double *const tables[4], size_t points, size_t patch, double *fitted)
{
    /* A cubic's coefficients, from its value at 0 and 1, and then its slope at 0 and 1. */
    static const double hermite[4][4] = {
        {1, 0, 0, 0}, {0, 0, 1, 0}, {-3, 3, -2, -1}, {2, -2, 1, 1}};
    for (size_t along_phi = 0; along_phi < 4; along_phi++) {
        for (size_t along_psi = 0; along_psi < 4; along_psi++) {
            size_t i = (patch % points + along_phi % 2) % points;
            size_t j = (patch / points + along_psi % 2) % points;
            double known = tables[along_phi / 2 + 2 * (along_psi / 2)][j * points + i];
            for (size_t k = 0; k < PATCH_COEFFICIENTS; k++)
                fitted[k] += hermite[k / 4][along_phi] * hermite[k % 4][along_psi] * known;
        }
    }
}

static bool fit_map(md_builder *builder, const cubridge_md_map *map, double *coefficients)
{
    size_t points = (size_t)map->points;
    size_t patches = points * points;
    double *by_phi = cbr_md_scratch(builder, 3 * patches, sizeof *by_phi);
    if (!by_phi)
        return false;
    double *by_psi = by_phi + patches;
    double *by_both = by_psi + patches;
    for (size_t j = 0; j < points; j++)
        spline_slopes(map->energies + j * points, by_phi + j * points, points, 1);
    for (size_t i = 0; i < points; i++) {
        spline_slopes(map->energies + i, by_psi + i, points, points);
        spline_slopes(by_phi + i, by_both + i, points, points);
    }
    const double *const tables[4] = {map->energies, by_phi, by_psi, by_both};
    for (size_t patch = 0; patch < patches; patch++)
        fit_patch(tables, points, patch, coefficients + PATCH_COEFFICIENTS * patch);
    return true;
}

bool cbr_md_build_maps(md_builder *builder)
{
    const cubridge_md_system *system = builder->system;
    md_model *model = builder->model;
    md_map *maps = cbr_md_keep(builder, (size_t)system->map_count, sizeof *maps);
    if (!maps)
        return false;
    for (int32_t i = 0; i < system->map_count; i++) {
        int32_t points = system->maps[i].points;
        if (points < 2 || points > MAX_POINTS)
            return REJECT(builder, "map %d has %d points; it must have from 2 to %d", i, points,
                          MAX_POINTS);
        if (!cbr_md_check_numbers(builder, "map row", system->maps[i].energies, points, points,
                                  -INFINITY))
            return false;
        maps[i] = (md_map){points, model->map_coefficient_count};
        model->map_coefficient_count += PATCH_COEFFICIENTS * points * points;
        if (model->map_coefficient_count > MD_MAX_ROWS)
            return REJECT(builder, "the maps have more than %d coefficients", MD_MAX_ROWS);
    }

    double *coefficients =
        cbr_md_keep(builder, (size_t)model->map_coefficient_count, sizeof(double));
    for (int32_t i = 0; coefficients && i < system->map_count; i++)
        if (!fit_map(builder, &system->maps[i], coefficients + maps[i].first_coefficient))
            return false;
    model->map_count = system->map_count;
    model->maps = maps;
    model->map_coefficients = coefficients;
    return coefficients != NULL;
}
