#include "providers/md/common/model/series.h"
#include "providers/md/common/geometry.h"

md_chebyshev cbr_md_fit(double (*function)(const void *context, double t), const void *context)
{
    enum { NODES = 2 * MD_LONG_SERIES };
    md_chebyshev fit = {{0}};
    for (int node = 0; node < NODES; node++) {
        double angle = MD_PI * (node + 0.5) / NODES;
        double value = function(context, cos(angle));
        for (int n = 0; n <= MD_LONG_SERIES; n++)
            fit.weights[n] += (n ? 2 : 1) * value * cos(n * angle) / NODES;
    }
    return fit;
}

/* Each polynomial is expanded by T(n + 1) = 2 t T(n) - T(n - 1). A weight that is only rounding
 * error would be magnified by its polynomial's large coefficients. */
md_series cbr_md_truncate(const md_chebyshev *fit, int terms)
{
    double powers[MD_LONG_SERIES][MD_LONG_SERIES] = {{1}, {0, 1}};
    md_series series = {{0}};
    for (int n = 0; n < terms; n++) {
        bool counts = fabs(fit->weights[n]) > 3e-10 * fabs(fit->weights[0]);
        for (int k = 0; n > 1 && k <= n; k++)
            powers[n][k] = (k ? 2 * powers[n - 1][k - 1] : 0) - powers[n - 2][k];
        for (int k = 0; counts && k <= n; k++)
            series.terms[k] += fit->weights[n] * powers[n][k];
    }
    return series;
}

void cbr_md_round_series(const md_series *series, int terms, float *rounded)
{
    for (int n = 0; n < terms; n++)
        rounded[n] = (float)series->terms[n];
}
