/* A tabulated function, as an expression calls it. */
#ifndef PROVIDERS_MD_COMMON_TABULATED_H
#define PROVIDERS_MD_COMMON_TABULATED_H

#include "providers/md/common/vector.h"

#include <cubridge/md.h>

/* A spline holds the coefficients of cubic B-splines, with one more at each end of each axis. */
typedef struct md_table {
    int32_t interpolation, arguments;
    int32_t sizes[3]; /* of `values`; 1 along an axis that has no argument */
    double least[3], most[3];
    const double *values;
} md_table;

CBR_INLINE size_t table_entries(const md_table *table)
{
    return (size_t)table->sizes[0] * (size_t)table->sizes[1] * (size_t)table->sizes[2];
}

/* The entries that count along one axis. */
typedef struct md_table_reach {
    int32_t first, count;
    double weights[4];
} md_table_reach;

CBR_INLINE md_table_reach spline_reach(const md_table *table, int axis, double x, bool slope)
{
    md_table_reach reach = {0, 4, {0, 0, 0, 0}};
    double least = table->least[axis], width = table->most[axis] - least;
    double fraction = (x - least) / width, intervals = table->sizes[axis] - 3;
    if (table->interpolation == CUBRIDGE_MD_PERIODIC_SPLINE)
        fraction -= floor(fraction);
    else if (x < least || x > table->most[axis])
        return reach;
    reach.first = (int32_t)fmin(fmax(fraction * intervals, 0.0), intervals - 1);
    double t = fraction * intervals - reach.first, s = 1 - t;
    double scale = slope ? intervals / width / 2 : 1.0 / 6;
    reach.weights[0] = scale * (slope ? -s * s : s * s * s);
    reach.weights[1] = scale * (slope ? t * (3 * t - 4) : t * t * (3 * t - 6) + 4);
    reach.weights[2] = scale * (slope ? s * (4 - 3 * s) : s * s * (3 * s - 6) + 4);
    reach.weights[3] = scale * (slope ? t * t : t * t * t);
    return reach;
}

CBR_INLINE int32_t nearest_index(double x, int32_t size)
{
    return (int32_t)fmin(fmax(round(x), 0.0), size - 1.0);
}

/* `order` is 0 for the value, or else the number of the argument that the slope is by. */
CBR_INLINE double table_value(const md_table *table, int order, double x, double y, double z)
{
    const int32_t *sizes = table->sizes;
    if (table->interpolation == CUBRIDGE_MD_DISCRETE)
        return table->values[(nearest_index(z, sizes[2]) * sizes[1] + nearest_index(y, sizes[1])) *
                                 sizes[0] +
                             nearest_index(x, sizes[0])];
    const md_table_reach flat = {0, 1, {1, 0, 0, 0}};
    md_table_reach along_x = spline_reach(table, 0, x, order == 1);
    md_table_reach along_y = table->arguments > 1 ? spline_reach(table, 1, y, order == 2) : flat;
    md_table_reach along_z = table->arguments > 2 ? spline_reach(table, 2, z, order == 3) : flat;
    double sum = 0;
    for (int k = 0; k < along_z.count; k++) {
        for (int j = 0; j < along_y.count; j++) {
            int32_t line = ((along_z.first + k) * sizes[1] + along_y.first + j) * sizes[0];
            for (int i = 0; i < 4; i++)
                sum += along_z.weights[k] * along_y.weights[j] * along_x.weights[i] *
                       table->values[line + along_x.first + i];
        }
    }
    return sum;
}

#endif
