/* A compressed model's tables are kept as they are, in the layout of our own: each row's variable
 * is scaled to fine steps, and the tangent at either end becomes one row more. */
#define CBR_PRECISION 64

#include "providers/infer/common/environment.h"
#include "providers/infer/common/network.h"

static void copy_rows(const cubridge_dp_table *given, int32_t first, int32_t count, double *rows)
{
    size_t outputs = (size_t)given->outputs;
    const double *terms = given->terms + (size_t)first * outputs * TABLE_TERMS;
    for (int32_t row = 0; row < count; row++, rows += interval_numbers(given->outputs)) {
        for (size_t m = 0; m < outputs; m++) {
            double scale = 1;
            for (size_t term = 0; term < TABLE_TERMS; term++) {
                rows[first_term_of(m) + term * TERM_STRIDE] = *terms++ * scale;
                scale *= given->fine_step;
            }
        }
    }
}

static void write_tangent(const double *row, double across, int32_t outputs, double *tangent)
{
    for (size_t m = 0; m < (size_t)outputs; m++) {
        dual touched = quintic(row + first_term_of(m), TERM_STRIDE, across);
        tangent[first_term_of(m)] = touched.value;
        tangent[first_term_of(m) + TERM_STRIDE] = touched.slope;
    }
}

/* DeePMD-kit leaves out a last row that would be only part of a step, and reads past its table
 * there. Here the tangent starts where the rows end. */
static infer_net measure(const cubridge_dp_table *given)
{
    double fine_length = (given->upper - given->lower) / given->fine_step;
    double coarse_length =
        fmin((given->end - given->upper) / given->coarse_step, given->rows - given->first_coarse);
    int32_t fine = (int32_t)fmin(ceil(fine_length), given->rows);
    double span = given->coarse_step / given->fine_step;
    return (infer_net){.intervals = fine + (int32_t)ceil(coarse_length) + 2,
                       .lowest = given->lower,
                       .per_step = 1 / given->fine_step,
                       .first_coarse = fine + 1,
                       .coarse_from = fine_length,
                       .coarse_span = span,
                       .tangent_from = fine_length + coarse_length * span};
}

cubridge_status cbr_add_compressed(infer_network *network, const cubridge_dp_table *given,
                                   infer_net *net, error_sink errors)
{
    *net = measure(given);
    size_t row = interval_numbers(given->outputs);
    cubridge_status status =
        cbr_add_numbers(network, (size_t)net->intervals * row, &net->table, errors);
    if (status != CUBRIDGE_OK)
        return status;
    double *rows = (double *)network->numbers + net->table;
    int32_t fine = net->first_coarse - 1, coarse = net->intervals - 2 - fine;
    copy_rows(given, 0, fine, rows + row);
    copy_rows(given, given->first_coarse, coarse, rows + (size_t)net->first_coarse * row);

    double *last = rows + (size_t)(fine + coarse) * row;
    double last_from = coarse ? net->coarse_from + (coarse - 1) * net->coarse_span : fine - 1;
    write_tangent(rows + row, 0, given->outputs, rows);
    write_tangent(last, net->tangent_from - last_from, given->outputs, last + row);
    network->table_intervals += fine + coarse;
    return CUBRIDGE_OK;
}
