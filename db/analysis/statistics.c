#include "db/analysis/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_TERMS = 10000, MOST_STEPS = 200 };

/* log B(freedom / 2, 1 / 2) */
static double log_beta(double freedom)
{
    const double a = freedom / 2;
    /* Two large logarithms would cancel, so their difference comes from Stirling's series. */
    const double rise =
        a < 100 ? lgamma(a + 0.5) - lgamma(a) : log(a) / 2 - 1 / (8 * a) + 1 / (192 * a * a * a);
    return log(M_PI) / 2 - rise;
}

/* The continued fraction of the incomplete beta function, evaluated forwards by Lentz's method. */
static double beta_fraction(double a, double b, double x)
{
    double value = 1;
    double upper = 1;
    double lower = 0;
    for (int term = 1; term < MOST_TERMS; term++) {
        const double m = floor(term / 2.0);
        const double part =
            x * (term % 2 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + term - 1) * (a + term));
        lower = 1 / (1 + part * lower);
        upper = 1 + part / upper;
        value *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-15)
            break;
    }
    return 1 / value;
}

/* t times the density at t. */
static double weighted_density(double t, double freedom)
{
    return t / sqrt(freedom) * exp(-(freedom + 1) / 2 * log1p(t * t / freedom) - log_beta(freedom));
}

double student_tail(double t, double freedom)
{
    if (isinf(t * t))
        return 0;
    const double weight = weighted_density(t, freedom);
    const double sum = freedom + t * t;
    /* Each form converges quickly on its own side. */
    if (t * t * (freedom + 2) > 3 * freedom)
        return weight / freedom * beta_fraction(freedom / 2, 0.5, freedom / sum);
    return 0.5 - weight * beta_fraction(0.5, freedom / 2, t * t / sum);
}

double student_quantile(double tail, double freedom)
{
    if (tail >= 0.5)
        return 0;
    /* Newton's method. The tail's logarithm is concave in that of t, so it can't go astray. */
    double t = sqrt(-2 * log(tail));
    for (int i = 0; i < MOST_STEPS; i++) {
        const double found = student_tail(t, freedom);
        const double step = log(found / tail) * found / weighted_density(t, freedom);
        t *= exp(step);
        if (fabs(step) < 1e-8)
            break;
    }
    return t;
}

void moments_add(struct moments *moments, double value)
{
    const double deviation = value - moments->mean;
    moments->mean += deviation / (double)++moments->n;
    moments->squares += deviation * (value - moments->mean);
}

struct moments moments_of(const double *values, size_t n)
{
    struct moments moments = {0};
    for (size_t i = 0; i < n; i++)
        moments_add(&moments, values[i]);
    return moments;
}

double moments_stdev(const struct moments *moments)
{
    return moments->n > 1 ? sqrt(moments->squares / (double)(moments->n - 1)) : NAN;
}

double moments_margin(const struct moments *moments)
{
    /* A summary asks for the same few a million times. */
    enum { REMEMBERED = 256 };
    static double remembered[REMEMBERED];
    const size_t n = moments->n;
    if (n < 2)
        return NAN;
    double t = n < REMEMBERED ? remembered[n] : 0;
    if (t == 0)
        t = student_quantile(INTERVAL_RISK / 2, (double)(n - 1));
    if (n < REMEMBERED)
        remembered[n] = t;
    return t * moments_stdev(moments) / sqrt((double)n);
}

static int by_value(const void *a, const void *b)
{
    const double first = *(const double *)a;
    const double second = *(const double *)b;
    return (first > second) - (first < second);
}

void sort_values(double *values, size_t n)
{
    if (n > 1)
        qsort(values, n, sizeof *values, by_value);
}

double sorted_quantile(const double *sorted, size_t n, double share)
{
    if (!n)
        return NAN;
    const double place = share * (double)(n - 1);
    const size_t below = (size_t)place;
    const double past = place - (double)below;
    return past > 0 ? sorted[below] + past * (sorted[below + 1] - sorted[below]) : sorted[below];
}

struct statistics statistics_of(double *values, size_t n)
{
    sort_values(values, n);
    const struct moments moments = moments_of(values, n);
    const double mean = n ? moments.mean : NAN;
    const double margin = moments_margin(&moments);
    return (struct statistics){.n = n,
                               .median = sorted_quantile(values, n, 0.5),
                               .mean = mean,
                               .stdev = moments_stdev(&moments),
                               .ci_low = mean - margin,
                               .ci_high = mean + margin,
                               .min = sorted_quantile(values, n, 0),
                               .max = sorted_quantile(values, n, 1)};
}
