/* The split of 1 / r. The mesh's share is the potential E(r) of a smooth cloud, and the pairs have
 * the rest. The cloud's profile is d(r E) / dr, and its spectrum is the profile's cosine transform.
 *
 * Ewald's profile is a Gaussian, which the cutoff truncates. A prolate one ends at the cutoff by
 * itself, and for the same error has half the bandwidth, so an eighth of the grid serves it (Liang,
 * Lu, Barnett, Greengard and Jiang, arXiv:2505.09727). Series are in t = 2 (r / cutoff)^2 - 1. */
#include "providers/md/common/model/pme.h"

/* The short series is used if it leaves out less than this, relative to its value at r = 0. */
#define GAUSSIAN_SLACK 3e-7

typedef struct gaussian {
    double alpha, cutoff;
} gaussian;

static double gaussian_potential(const void *context, double t)
{
    const gaussian *cloud = context;
    double r = cloud->cutoff * sqrt((t + 1) / 2);
    return erf(cloud->alpha * r) / r;
}

static double gaussian_f_over_r(const void *context, double t)
{
    const gaussian *cloud = context;
    double alpha = cloud->alpha, r2 = cloud->cutoff * cloud->cutoff * (t + 1) / 2;
    return (gaussian_potential(cloud, t) - 2 * alpha / sqrt(MD_PI) * exp(-alpha * alpha * r2)) / r2;
}

static void take_terms(const md_chebyshev *fit, int terms, float *rounded)
{
    md_series series = cbr_md_truncate(fit, terms);
    cbr_md_round_series(&series, terms, rounded);
}

static void take_length(md_pair_law *law, int32_t force_terms)
{
    bool is_brief = force_terms == MD_BRIEF_SERIES;
    law->force_terms = force_terms;
    law->series_scale = is_brief ? 1 : 2 / law->cutoff_squared;
    law->series_shift = is_brief ? 0 : 1;
}

void cbr_md_split_by_gaussian(md_nonbonded *nonbonded, double alpha, double cutoff)
{
    const gaussian cloud = {alpha, cutoff};
    md_pair_law *law = &nonbonded->law;
    md_chebyshev force = cbr_md_fit(gaussian_f_over_r, &cloud);
    md_chebyshev potential = cbr_md_fit(gaussian_potential, &cloud);
    double at_zero = 4 * pow(alpha, 3) / (3 * sqrt(MD_PI));
    bool is_short = fabs(force.weights[MD_SHORT_SERIES]) <= GAUSSIAN_SLACK * at_zero;
    take_length(law, is_short ? MD_SHORT_SERIES : MD_LONG_SERIES);
    take_terms(&force, law->force_terms, law->force_series);
    take_terms(&potential, MD_LONG_SERIES, law->energy_series);
    take_terms(&potential, law->force_terms, nonbonded->trial_series);
    nonbonded->spectrum = (md_spectrum){.decay = (float)(-MD_PI * MD_PI / (alpha * alpha))};
    nonbonded->alpha = alpha;
    nonbonded->short_range_integral = MD_PI / (alpha * alpha);
}

static double prolate_profile(const void *bandwidth, double t)
{
    return prolate_at(*(const double *)bandwidth, (t + 1) / 2);
}

/* Solves E + 2 (t + 1) dE/dt = profile. */
static md_series potential_of(const md_series *profile)
{
    md_series potential = {{0}};
    double above = 0;
    for (int n = MD_LONG_SERIES; n-- > 0;)
        above = potential.terms[n] = (profile->terms[n] - 2 * (n + 1) * above) / (2 * n + 1);
    return potential;
}

static md_series scaled(md_series series, double factor)
{
    for (int n = 0; n < MD_LONG_SERIES; n++)
        series.terms[n] *= factor;
    return series;
}

static md_series derivative_of(const md_series *series)
{
    md_series derivative = {{0}};
    for (int n = 1; n < MD_LONG_SERIES; n++)
        derivative.terms[n - 1] = n * series->terms[n];
    return derivative;
}

/* The same polynomial in r^2, which spares the pair loop an instruction. A longer one would lose
 * too many digits. */
static md_series in_squares(const md_series *series, double cutoff)
{
    md_series sum = {{0}};
    for (int n = MD_LONG_SERIES; n-- > 0;)
        for (int k = MD_LONG_SERIES; k-- > 0;)
            sum.terms[k] =
                (k ? 2 / (cutoff * cutoff) * sum.terms[k - 1] : series->terms[n]) - sum.terms[k];
    return sum;
}

/* The profile at the midpoints of equal steps up to the cutoff, with a sum of one. */
enum { CLOUD_SAMPLES = 256 };

typedef struct sampled_cloud {
    double shares[CLOUD_SAMPLES];
    double band; /* the wave number at which the spectrum first vanishes, times the cutoff */
} sampled_cloud;

static double sample_radius(int sample)
{
    return (sample + 0.5) / CLOUD_SAMPLES;
}

static sampled_cloud sampled(const md_series *profile, double bandwidth)
{
    sampled_cloud cloud = {.band = hypot(bandwidth, MD_PI)};
    double sum = 0;
    for (int i = 0; i < CLOUD_SAMPLES; i++)
        sum += cloud.shares[i] = series_at(profile, 2 * pow(sample_radius(i), 2) - 1);
    for (int i = 0; i < CLOUD_SAMPLES; i++)
        cloud.shares[i] /= sum;
    return cloud;
}

static double cloud_spectrum(const void *context, double t)
{
    const sampled_cloud *cloud = context;
    double wave_number = cloud->band * sqrt((t + 1) / 2), sum = 0;
    for (int i = 0; i < CLOUD_SAMPLES; i++)
        sum += cloud->shares[i] * cos(wave_number * sample_radius(i));
    return sum;
}

/* The mesh gives a charge only as much of its own potential as lies within the band. Alpha is that
 * of the Gaussian which would give as much. */
static void describe_to_mesh(md_nonbonded *nonbonded, const sampled_cloud *cloud, double cutoff)
{
    md_chebyshev spectrum = cbr_md_fit(cloud_spectrum, cloud);
    take_terms(&spectrum, SPECTRUM_TERMS, nonbonded->spectrum.series);
    nonbonded->spectrum.series_scale = (float)(2 * pow(2 * MD_PI * cutoff / cloud->band, 2));
    double in_band = 0, mean_square = 0;
    for (int i = 0; i < CLOUD_SAMPLES; i++) {
        double radius = sample_radius(i);
        in_band += cloud->shares[i] * sin(cloud->band * radius) / radius;
        mean_square += cloud->shares[i] * radius * radius;
    }
    nonbonded->alpha = in_band / (sqrt(MD_PI) * cutoff);
    nonbonded->short_range_integral = 2 * MD_PI * mean_square * cutoff * cutoff;
}

/* The profile is the truncated series itself, so the pairs, the mesh and the exclusions agree
 * exactly, and the energy is continuous at the cutoff. The potential has one more term than the
 * force, and a barostat's trial has room for the short series of either. */
void cbr_md_split_by_prolate(md_nonbonded *nonbonded, double bandwidth, double cutoff, double slack)
{
    md_pair_law *law = &nonbonded->law;
    md_chebyshev fit = cbr_md_fit(prolate_profile, &bandwidth);
    double allowed = slack * prolate_at(bandwidth, 0);
    int terms = fabs(fit.weights[MD_BRIEF_SERIES + 1]) <= allowed ? MD_BRIEF_SERIES + 1
                : fabs(fit.weights[MD_SHORT_SERIES]) <= allowed   ? MD_SHORT_SERIES
                                                                  : MD_LONG_SERIES;
    md_series profile = cbr_md_truncate(&fit, terms), potential = potential_of(&profile);
    potential = scaled(potential, 1 / (cutoff * series_at(&potential, 1)));
    md_series force = scaled(derivative_of(&potential), -4 / (cutoff * cutoff));
    if (terms < MD_SHORT_SERIES) {
        force = in_squares(&force, cutoff);
        potential = in_squares(&potential, cutoff);
    }
    take_length(law, terms < MD_SHORT_SERIES ? MD_BRIEF_SERIES : terms);
    law->is_prolate = true;
    cbr_md_round_series(&force, terms, law->force_series);
    cbr_md_round_series(&potential, terms, law->energy_series);
    cbr_md_round_series(&potential, terms, nonbonded->trial_series);
    sampled_cloud cloud = sampled(&profile, bandwidth);
    describe_to_mesh(nonbonded, &cloud, cutoff);
}
