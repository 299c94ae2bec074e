/* When a point has been repeated enough, and otherwise how often to repeat it next. */
#ifndef DB_ANALYSIS_STOPPING_H
#define DB_ANALYSIS_STOPPING_H

#include "db/analysis/statistics.h"

/* Half the width of the 95% interval, as a share of the mean; infinite where unknown. */
double stopping_width(const struct moments *sample);

/*
 * The runs to have after the next round, for a point that has had `runs` and got this sample from
 * them. That is `runs` itself once the width is `within`, or at `most`.
 */
size_t stopping_next_count(const struct moments *sample, double within, size_t runs, size_t most);

#endif
