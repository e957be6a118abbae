#include "reports/analysis/mean.h"

void mean_add(struct mean *mean, double value, const struct tuning *tuning) {
  if (!(value > 0) || isinf(value)) return;
  if (!mean->count || value < mean->least) mean->least = value, mean->least_at = tuning;
  if (!mean->count || value > mean->most) mean->most = value, mean->most_at = tuning;
  mean->logarithms += log(value);
  mean->count++;
}
