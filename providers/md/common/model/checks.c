/* The checks on a system's arrays that the stages share. */
#include "providers/md/common/model/builder.h"

#include <float.h>

#define MIN_CUTOFF 0.01
#define MAX_CUTOFF 1e4

/* The message begins with the builder's subject, if it has one. */
#define REJECT_PART(builder, format, ...)                                        \
    REJECT(builder, "%s%s" format, (builder)->subject ? (builder)->subject : "", \
           (builder)->subject ? ": " : "", __VA_ARGS__)

bool cbr_md_check_count(md_builder *builder, const char *what, const void *array, int32_t rows,
                        int32_t most)
{
    if (rows < 0 || rows > most)
        return REJECT_PART(builder, "the %s count is %d; it must be from 0 to %d", what, rows,
                           most);
    return array || rows == 0 || REJECT_PART(builder, "the %s array is NULL", what);
}

bool cbr_md_check_array(md_builder *builder, const char *what, const void *array, int32_t rows)
{
    return cbr_md_check_count(builder, what, array, rows, MD_MAX_ROWS);
}

bool cbr_md_check_indices(md_builder *builder, const char *what, const int32_t *indices,
                          int32_t rows, int width, const char *item, int32_t item_count)
{
    if (!cbr_md_check_array(builder, what, indices, rows))
        return false;
    for (size_t i = 0; i < (size_t)rows * (size_t)width; i++)
        if (indices[i] < 0 || indices[i] >= item_count)
            return REJECT_PART(builder, "%s %zu names %s %d, but the %ss are 0 to %d", what,
                               i / (size_t)width, item, indices[i], item, item_count - 1);
    return true;
}

bool cbr_md_check_atoms(md_builder *builder, const char *what, const int32_t *atoms, int32_t rows,
                        int width)
{
    return cbr_md_check_indices(builder, what, atoms, rows, width, "atom",
                                builder->system->atom_count);
}

bool cbr_md_check_pairs(md_builder *builder, const char *what, const int32_t *atoms, int32_t rows)
{
    if (!cbr_md_check_atoms(builder, what, atoms, rows, 2))
        return false;
    for (size_t i = 0; i < (size_t)rows; i++)
        if (atoms[2 * i] == atoms[2 * i + 1])
            return REJECT_PART(builder, "%s %zu joins atom %d to itself", what, i, atoms[2 * i]);
    return true;
}

static bool check_range(md_builder *builder, const char *what, const double *numbers, int32_t rows,
                        int width, double least, double most)
{
    if (!cbr_md_check_array(builder, what, numbers, rows))
        return false;
    for (size_t i = 0; i < (size_t)rows * (size_t)width; i++)
        if (!(numbers[i] >= least && numbers[i] <= most))
            return REJECT_PART(builder, "%s %zu has the value %g; it must be from %g to %g", what,
                               i / (size_t)width, numbers[i], least, most);
    return true;
}

bool cbr_md_check_numbers(md_builder *builder, const char *what, const double *numbers,
                          int32_t rows, int width, double least)
{
    return check_range(builder, what, numbers, rows, width, fmax(least, -MD_MAX_PARAMETER),
                       MD_MAX_PARAMETER);
}

bool cbr_md_check_finite(md_builder *builder, const char *what, const double *numbers, int32_t rows,
                         int width)
{
    return check_range(builder, what, numbers, rows, width, -DBL_MAX, DBL_MAX);
}

bool cbr_md_check_group(md_builder *builder, int32_t group)
{
    return (group >= 0 && group < FORCE_GROUPS) ||
           REJECT_PART(builder, "a force group is %d; it must be from 0 to %d", group,
                       FORCE_GROUPS - 1);
}

bool cbr_md_check_cutoff(md_builder *builder, double cutoff, double switch_distance)
{
    if (!(cutoff >= MIN_CUTOFF && cutoff <= MAX_CUTOFF))
        return REJECT_PART(builder, "the cutoff is %g nm; it must be from %g to %g", cutoff,
                           MIN_CUTOFF, MAX_CUTOFF);
    return (switch_distance >= 0 && switch_distance < cutoff) ||
           REJECT_PART(builder, "the switch starts at %g nm, which is not within the cutoff of %g",
                       switch_distance, cutoff);
}
