/* Means, medians and Student's t. What a sample is too small to give is NAN. */
#ifndef DB_ANALYSIS_STATISTICS_H
#define DB_ANALYSIS_STATISTICS_H

#include <stddef.h>

/* The chance that a 95% interval misses, on both sides together. */
#define INTERVAL_RISK 0.05

/* P(T > t), for t from 0 and degrees of freedom above 0 that need not be whole. */
double student_tail(double t, double freedom);
/* Its inverse: the t that has this tail, above 0 and up to 0.5. */
double student_quantile(double tail, double freedom);

/* A running mean and spread. It starts as {0}. */
struct moments {
    size_t n;
    double mean;
    double squares; /* of the deviations from the mean, summed */
};

void moments_add(struct moments *moments, double value);
struct moments moments_of(const double *values, size_t n);
/* With n - 1 as the divisor. */
double moments_stdev(const struct moments *moments);
/* Half the width of the mean's 95% interval. */
double moments_margin(const struct moments *moments);

void sort_values(double *values, size_t n);
/* Interpolates between neighbours; a share of 0.5 gives the median. */
double sorted_quantile(const double *sorted, size_t n, double share);

struct statistics {
    size_t n;
    double median, mean, stdev;
    double ci_low, ci_high; /* the mean's 95% interval */
    double min, max;
};

/* Sorts the values, which must be finite. */
struct statistics statistics_of(double *values, size_t n);

#endif
