#include "db/analysis/change.h"

#include "db/analysis/statistics.h"

#include <glib.h>
#include <math.h>

const char *const ruling_names[RULINGS] = {"worse", "better", "changed",
                                           "same",  "unsure", "missing"};
const char *const method_names[] = {NULL, "welch", "trimmed", "paired"};

/* The most chance that any of a set of comparisons is `worse` by noise alone; likewise `better`. */
static const double FALSE_ALARM_RISK = 0.05;
enum { TRIM_ONE_IN = 5, MOST_REPEATS = 1 << 20 };
/* Trimming is for outliers, so it must narrow the interval by more than luck would. */
static const double TRIMMED_WIDTH = 2.0 / 3;
/* The normal quantile by which a planned test succeeds four times in five. */
static const double POWER_QUANTILE = 0.8416;
/* For planning, where one run says nothing of the spread. */
static const double ASSUMED_NOISE = 0.02;

/* Positive values are taken as logarithms of their ratio to `origin`; others as they are. */
struct scale {
    bool is_logarithmic;
    double origin;
    double step; /* of the last decimal place that any value uses */
};

/* On that scale. */
struct estimate {
    enum method method;
    double a, shift;
    double error, freedom; /* of the shift */
    double tail;           /* the chance that it may miss on each side */
    double margin;
};

struct centre {
    double mean, variance, freedom; /* the variance is of the mean */
};

static double scaled(const struct scale *scale, double value)
{
    return scale->is_logarithmic ? log(value) - log(scale->origin) : value;
}

static double unscaled(const struct scale *scale, double value)
{
    return scale->is_logarithmic ? scale->origin * exp(value) : value;
}

static void widen_scale(struct scale *scale, const double *values, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        scale->is_logarithmic &= values[i] > 0;
        double steps;
        while (steps = fabs(values[i] / scale->step), fabs(steps - round(steps)) > 1e-13 * steps)
            scale->step /= 10;
    }
}

/* Readings of 3, 3, 3 and 4, 4, 4 may be 3.49 and 3.51: rounding is noise that doesn't show. */
static double rounding_variance(const struct scale *scale, double mean)
{
    const double step = scale->step / (scale->is_logarithmic ? unscaled(scale, mean) : 1);
    return step * step / 12;
}

/* Yuen's trimmed mean, which with no trimming is the plain one. */
static struct centre centre_of(const struct scale *scale, const double *sorted, size_t n,
                               size_t trim)
{
    struct moments winsorised = {0};
    for (size_t i = 0; i < n; i++)
        moments_add(&winsorised, sorted[CLAMP(i, trim, n - 1 - trim)]);
    const double mean = moments_of(sorted + trim, n - 2 * trim).mean;
    const double kept = (double)(n - 2 * trim);
    const double variance = fmax(winsorised.squares / (kept - 1), rounding_variance(scale, mean));
    return (struct centre){mean, n > 1 ? variance / kept : NAN, kept - 1};
}

static struct estimate with_margin(struct estimate estimate)
{
    estimate.margin = estimate.error > 0
                          ? student_quantile(estimate.tail, estimate.freedom) * estimate.error
                          : estimate.error;
    return estimate;
}

static struct estimate welch(enum method method, struct centre a, struct centre b, double tail)
{
    const double variance = a.variance + b.variance;
    const double of_a = a.variance / variance;
    const double freedom = 1 / (of_a * of_a / a.freedom + (1 - of_a) * (1 - of_a) / b.freedom);
    return with_margin(
        (struct estimate){method, a.mean, b.mean - a.mean, sqrt(variance), freedom, tail, 0});
}

static double *scaled_in_order(const struct scale *scale, const double *values, size_t n)
{
    double *sorted = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        sorted[i] = scaled(scale, values[i]);
    sort_values(sorted, n);
    return sorted;
}

/* Either of two tests may raise the alarm, so each gets half of the risk. */
static struct estimate estimate_apart(const struct contrast *contrast, const struct scale *scale,
                                      double tail)
{
    const size_t n_a = contrast->n_a;
    const size_t n_b = contrast->n_b;
    g_autofree double *a = scaled_in_order(scale, contrast->a, n_a);
    g_autofree double *b = scaled_in_order(scale, contrast->b, n_b);
    struct estimate plain =
        welch(METHOD_WELCH, centre_of(scale, a, n_a, 0), centre_of(scale, b, n_b, 0), tail / 2);
    /* Where all values are one and the same, rounding is no cause for doubt. */
    if (plain.error > 0 && a[0] == b[n_b - 1] && b[0] == a[n_a - 1])
        plain.error = plain.margin = 0;
    /* Among counts that are mostly 0, the rare others are what matters. */
    if (!scale->is_logarithmic || MIN(n_a, n_b) < TRIM_ONE_IN)
        return plain;
    const struct estimate trimmed =
        welch(METHOD_TRIMMED, centre_of(scale, a, n_a, n_a / TRIM_ONE_IN),
              centre_of(scale, b, n_b, n_b / TRIM_ONE_IN), tail / 2);
    return trimmed.margin < TRIMMED_WIDTH * plain.margin ? trimmed : plain;
}

static struct estimate estimate_paired(const struct contrast *contrast, const struct scale *scale,
                                       double tail)
{
    struct moments a = {0};
    struct moments shifts = {0};
    for (size_t i = 0; i < contrast->n_a; i++) {
        const double first = scaled(scale, contrast->a[i]);
        moments_add(&a, first);
        moments_add(&shifts, scaled(scale, contrast->b[i]) - first);
    }
    const double n = (double)shifts.n;
    const double least =
        shifts.mean == 0 && shifts.squares == 0
            ? 0
            : rounding_variance(scale, a.mean) + rounding_variance(scale, a.mean + shifts.mean);
    const double error = n > 1 ? sqrt(fmax(shifts.squares / (n - 1), least) / n) : NAN;
    return with_margin(
        (struct estimate){METHOD_PAIRED, a.mean, shifts.mean, error, n - 1, tail, 0});
}

static bool has_both_signs(const double *values, size_t n)
{
    bool has_negative = false;
    bool has_positive = false;
    for (size_t i = 0; i < n; i++) {
        has_negative |= values[i] < 0;
        has_positive |= values[i] > 0;
    }
    return has_negative && has_positive;
}

static struct interval times(struct interval interval, double factor)
{
    return (struct interval){interval.middle * factor, interval.low * factor,
                             interval.high * factor};
}

static enum ruling verdict_on(const struct change *change, enum better better, double within)
{
    const struct interval *difference = &change->difference;
    if (difference->low > 0 || difference->high < 0)
        return better == BETTER_UNKNOWN                             ? RULING_CHANGED
               : (difference->low > 0) == (better == BETTER_HIGHER) ? RULING_BETTER
                                                                    : RULING_WORSE;
    return (difference->low == 0 && difference->high == 0)
                   || (change->share.low >= -within && change->share.high <= within)
               ? RULING_SAME
               : RULING_UNSURE;
}

static bool would_settle(const struct estimate *estimate, double had, double repeats, double reach)
{
    const double t =
        student_quantile(estimate->tail, estimate->freedom * (repeats - 1) / (had - 1));
    return (t + POWER_QUANTILE) * estimate->error * sqrt(had / repeats) <= reach;
}

/* `whole` is what 100% is on the estimate's scale, or NAN. */
static unsigned repeats_needed(struct estimate estimate, size_t n, double whole, double within)
{
    if (n < 2 && isnan(whole))
        return 2;
    const size_t had = MAX(n, 2);
    if (n < 2) {
        estimate.error = ASSUMED_NOISE * whole;
        estimate.freedom = estimate.method == METHOD_PAIRED ? 1 : 2;
    }
    /* The interval must clear 0, or fit into the band of `same`. */
    const double reach = fmax(fabs(estimate.shift), within * whole - fabs(estimate.shift));
    size_t too_few = n;
    size_t enough = 2 * n;
    for (; !would_settle(&estimate, (double)had, (double)enough, reach); enough *= 2)
        if ((too_few = enough) > MOST_REPEATS)
            return 0;
    while (enough - too_few > 1) {
        const size_t middle = (too_few + enough) / 2;
        *(would_settle(&estimate, (double)had, (double)middle, reach) ? &enough : &too_few) =
            middle;
    }
    return (unsigned)enough;
}

static struct change change_missing(const struct contrast *contrast)
{
    const struct interval unknown = {NAN, NAN, NAN};
    return (struct change){.n_a = contrast->n_a,
                           .n_b = contrast->n_b,
                           .a = contrast->n_a ? moments_of(contrast->a, contrast->n_a).mean : NAN,
                           .b = contrast->n_b ? moments_of(contrast->b, contrast->n_b).mean : NAN,
                           .difference = unknown,
                           .share = unknown,
                           .verdict = RULING_MISSING};
}

struct change change_of(const struct contrast *contrast, size_t comparisons, double within)
{
    if (!contrast->n_a || !contrast->n_b)
        return change_missing(contrast);
    struct scale scale = {true, contrast->a[0], 1};
    widen_scale(&scale, contrast->a, contrast->n_a);
    widen_scale(&scale, contrast->b, contrast->n_b);
    const struct estimate estimate = (contrast->is_paired ? estimate_paired : estimate_apart)(
        contrast, &scale, FALSE_ALARM_RISK / (double)comparisons);

    struct change change = {.n_a = contrast->n_a,
                            .n_b = contrast->n_b,
                            .a = unscaled(&scale, estimate.a),
                            .b = unscaled(&scale, estimate.a + estimate.shift),
                            .method = estimate.method};
    const struct interval shift = {estimate.shift, estimate.shift - estimate.margin,
                                   estimate.shift + estimate.margin};
    double whole = 1;
    if (scale.is_logarithmic) {
        change.share = (struct interval){expm1(shift.middle), expm1(shift.low), expm1(shift.high)};
        change.difference = times(change.share, change.a);
    } else {
        whole = change.a == 0 || has_both_signs(contrast->a, contrast->n_a) ? NAN : fabs(change.a);
        change.difference = shift;
        change.share = times(shift, 1 / whole);
    }
    change.verdict = verdict_on(&change, contrast->better, within);
    if (change.verdict == RULING_UNSURE)
        change.repeats_needed =
            repeats_needed(estimate, MIN(change.n_a, change.n_b), whole, within);
    return change;
}

bool change_is_worse_by(const struct change *change, double share)
{
    /* A change from 0 is past any share. One of exactly that share must not pass it by rounding. */
    return change->verdict == RULING_WORSE
           && (isnan(change->share.middle) || fabs(change->share.middle) > share * (1 + 1e-9));
}
