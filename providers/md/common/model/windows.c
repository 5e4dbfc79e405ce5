/* The windows. Each is a narrower one smeared over a spacing of the grid, once or more. So it falls
 * to zero at its ends, and its weights sum to one wherever the atom is: the energy has no steps,
 * and a uniform potential gives no force. */
#include "providers/md/common/model/pme.h"

/* A window of any width up to PME_ORDER. The pieces are those of md_window, and zero beyond it. */
typedef struct exact_window {
    md_series pieces[PME_ORDER];
} exact_window;

static md_series integral_of(const md_series *piece)
{
    md_series integral = {{0}};
    for (int n = 1; n < PME_ORDER; n++)
        integral.terms[n] = piece->terms[n - 1] / n;
    return integral;
}

/* As the offset grows, each point hands what the narrower window gives it on to the next. */
static exact_window smeared(const exact_window *narrow)
{
    exact_window wide = {0};
    for (int j = 0; j + 1 < PME_ORDER; j++) {
        md_series integral = integral_of(&narrow->pieces[j]);
        for (int n = 1; n < PME_ORDER; n++) {
            wide.pieces[j].terms[n] -= integral.terms[n];
            wide.pieces[j + 1].terms[n] += integral.terms[n];
        }
        wide.pieces[j].terms[0] += series_at(&integral, 0.5);
        wide.pieces[j + 1].terms[0] -= series_at(&integral, -0.5);
    }
    return wide;
}

static md_window normalised(const exact_window *exact)
{
    double sum = 0;
    for (int j = 0; j < PME_ORDER; j++)
        sum += exact->pieces[j].terms[0];
    md_window window;
    for (int j = 0; j < PME_ORDER; j++)
        for (int n = 0; n < PME_ORDER; n++)
            window.pieces[j][n] = (float)(exact->pieces[j].terms[n] / sum);
    return window;
}

typedef struct prolate_piece {
    double bandwidth;
    int width, point;
} prolate_piece;

/* The offset is half of t. */
static double prolate_weight(const void *context, double t)
{
    const prolate_piece *piece = context;
    double s = (piece->width - 1 - 2 * piece->point + t) / piece->width;
    return prolate_at(piece->bandwidth, s * s);
}

md_window cbr_md_window(int width, double bandwidth)
{
    exact_window window = {0};
    for (int j = 0; j < width; j++) {
        md_chebyshev fit = cbr_md_fit(prolate_weight, &(prolate_piece){bandwidth, width, j});
        window.pieces[j] = cbr_md_truncate(&fit, width);
        for (int n = 0; n < width; n++)
            window.pieces[j].terms[n] *= 1 << n;
    }
    for (; width < PME_ORDER; width++)
        window = smeared(&window);
    return normalised(&window);
}

/* Entry d is the mean product of an atom's weights that are d points apart. */
static void correlate(const md_window *window, bool on_average, double products[PME_ORDER])
{
    int samples = on_average ? 64 : 1;
    for (int sample = 0; sample < samples; sample++) {
        double offset = on_average ? (sample + 0.5) / samples - 0.5 : -0.5;
        double weights[PME_ORDER] = {0};
        for (int j = 0; j < PME_ORDER; j++) {
            for (int n = PME_ORDER; n-- > 0;)
                weights[j] = weights[j] * offset + window->pieces[j][n];
            for (int i = 0; i <= j; i++)
                products[j - i] += weights[i] * weights[j] / samples;
        }
    }
}

static double modulus_at(const double products[PME_ORDER], int frequency, int points)
{
    double modulus = products[0];
    for (int apart = 1; apart < PME_ORDER; apart++)
        modulus += 2 * products[apart] * cos(2 * MD_PI * apart * frequency / points);
    return modulus;
}

const float *cbr_md_inverse_moduli(md_builder *builder, const md_window *window, int points,
                                   bool on_average)
{
    double products[PME_ORDER] = {0};
    correlate(window, on_average, products);
    float *inverses = cbr_md_keep(builder, (size_t)points, sizeof *inverses);
    for (int k = 0; inverses && k < points; k++) {
        double modulus = modulus_at(products, k, points);
        /* On a point of the grid, a spline of odd order has nothing at the highest frequency. */
        if (modulus < 1e-7)
            modulus =
                (modulus_at(products, k - 1, points) + modulus_at(products, k + 1, points)) / 2;
        inverses[k] = (float)(1 / modulus);
    }
    return inverses;
}
