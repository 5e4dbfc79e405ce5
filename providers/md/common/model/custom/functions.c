/* A custom force's tabulated functions. A spline of several arguments is the product of one along
 * each axis, so its coefficients are found an axis at a time. */
#include "providers/md/common/model/custom/drafts.h"

enum { MAX_ENTRIES = 100000000 };

/* Turns a line's values, from its second entry on, into coefficients. Those obey
 * c[i - 1] + 4 c[i] + c[i + 1] = 6 y[i], and each sweep at least halves the error. A natural spline
 * has no curvature at its ends, where the coefficient is therefore the value. */
static void fit_line(double *line, size_t stride, size_t points, bool periodic, double *work)
{
    size_t last = points - 1;
    for (size_t i = 0; i < points; i++)
        work[i] = line[(i + 1) * stride];
    for (int sweep = 0; sweep < 54; sweep++) {
        for (size_t i = periodic ? 0 : 1; i < last; i++)
            work[i] = (6 * line[(i + 1) * stride] - work[i ? i - 1 : last - 1] - work[i + 1]) / 4;
        work[last] = periodic ? work[0] : work[last];
    }
    for (size_t i = 0; i < points; i++)
        line[(i + 1) * stride] = work[i];
    line[0] = periodic ? work[last - 1] : 2 * work[0] - work[1];
    line[(points + 1) * stride] = periodic ? work[1] : 2 * work[last] - work[last - 1];
}

static bool fit_axis(md_builder *builder, const md_table *table, size_t stride, size_t size,
                     double *values)
{
    double *work = cbr_md_scratch(builder, size, sizeof *work);
    for (size_t line = 0; work && line < table_entries(table) / size; line++)
        fit_line(values + line / stride * stride * size + line % stride, stride, size - 2,
                 table->interpolation == CUBRIDGE_MD_PERIODIC_SPLINE, work);
    return work != NULL;
}

static bool fill_table(md_builder *builder, const cubridge_md_function *given, int32_t count,
                       md_table *table)
{
    size_t margin = given->interpolation != CUBRIDGE_MD_DISCRETE;
    double *values = cbr_md_keep(builder, table_entries(table), sizeof *values);
    table->values = values;
    for (size_t i = 0; values && i < (size_t)count; i++) {
        size_t place = 0, rest = i, stride = 1;
        for (int axis = 0; axis < given->arguments; stride *= (size_t)table->sizes[axis++]) {
            place += (rest % (size_t)given->sizes[axis] + margin) * stride;
            rest /= (size_t)given->sizes[axis];
        }
        values[place] = given->values[i];
    }
    size_t stride = 1;
    for (int axis = 0; margin && values && axis < given->arguments;
         stride *= (size_t)table->sizes[axis++])
        if (!fit_axis(builder, table, stride, (size_t)table->sizes[axis], values))
            return false;
    return values != NULL;
}

static bool ends_as_it_begins(const cubridge_md_function *given, int32_t count)
{
    for (int32_t axis = 0, stride = 1; axis < given->arguments; stride *= given->sizes[axis++]) {
        int32_t last = (given->sizes[axis] - 1) * stride;
        for (int32_t i = 0; i < count; i++)
            if (i / stride % given->sizes[axis] == 0 &&
                fabs(given->values[i] - given->values[i + last]) >
                    1e-6 * fmax(1, fabs(given->values[i])))
                return false;
    }
    return true;
}

static bool build_table(md_builder *builder, const md_draft *draft,
                        const cubridge_md_function *given, md_table *table)
{
    static const int32_t fewest_points[] = {
        [CUBRIDGE_MD_DISCRETE] = 1, [CUBRIDGE_MD_SPLINE] = 2, [CUBRIDGE_MD_PERIODIC_SPLINE] = 3};
    if (!given->name || (unsigned)given->interpolation >= COUNT_OF(fewest_points) ||
        given->arguments < 1 || given->arguments > 3)
        return REJECT_DRAFT(
            builder, draft,
            "function %td needs a name, a known interpolation, and 1 to 3 arguments",
            given - draft->given->functions);
    bool is_spline = given->interpolation != CUBRIDGE_MD_DISCRETE;
    *table = (md_table){.interpolation = (int32_t)given->interpolation,
                        .arguments = given->arguments,
                        .sizes = {1, 1, 1}};
    int64_t count = 1;
    for (int axis = 0; axis < given->arguments; axis++) {
        int32_t size = given->sizes[axis];
        double width = given->most[axis] - given->least[axis];
        if (size < fewest_points[given->interpolation] || (count *= size) > MAX_ENTRIES)
            return REJECT_DRAFT(
                builder, draft,
                "%.40s needs at least %d values along each axis, and at most %d in all",
                given->name, fewest_points[given->interpolation], MAX_ENTRIES);
        if (is_spline && !(width > 0 && isfinite(width)))
            return REJECT_DRAFT(builder, draft, "%.40s runs from %g to %g", given->name,
                                given->least[axis], given->most[axis]);
        table->sizes[axis] = size + 2 * is_spline;
        table->least[axis] = given->least[axis];
        table->most[axis] = given->most[axis];
    }
    if (!cbr_md_check_finite(builder, "table value", given->values, (int32_t)count, 1))
        return false;
    if (given->interpolation == CUBRIDGE_MD_PERIODIC_SPLINE &&
        !ends_as_it_begins(given, (int32_t)count))
        return REJECT_DRAFT(builder, draft,
                            "%.40s is periodic, but its last value is not its first", given->name);
    return fill_table(builder, given, (int32_t)count, table);
}

bool cbr_md_build_tables(md_builder *builder, md_draft *draft)
{
    const cubridge_md_custom *given = draft->given;
    if (!cbr_md_check_count(builder, "function", given->functions, given->function_count,
                            MAX_FUNCTIONS))
        return false;
    md_table *tables = cbr_md_keep(builder, (size_t)given->function_count, sizeof *tables);
    for (int32_t i = 0; tables && i < given->function_count; i++)
        if (!build_table(builder, draft, &given->functions[i], &tables[i]))
            return false;
    draft->tables = tables;
    return tables != NULL;
}
