#include "core/base/statistics.h"

#include "core/base/basics.h"

#include <math.h>

static int ascending(const void *a, const void *b) {
  return COMPARE(*(const double *)a, *(const double *)b);
}

void sort_ascending(double *values, size_t count) {
  qsort(values, count, sizeof *values, ascending);
}

static double median(double *samples, size_t count) {
  sort_ascending(samples, count);
  return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

struct summary summarize(double *samples, size_t count) {
  const double middle = median(samples, count);
  for (size_t i = 0; i < count; i++) samples[i] = fabs(samples[i] - middle);
  return (struct summary){middle, 1.4826 * median(samples, count)};
}
