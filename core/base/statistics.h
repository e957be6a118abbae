/* Summaries of timings that one slow sample does not move. */
#pragma once

#include <stddef.h>

/* A median needs so many samples to withstand a pause by another process. */
enum { SOLID_SAMPLES = 3 };

struct summary {
  double median;
  double spread; /* the median absolute deviation, scaled to match a normal standard deviation */
};

void sort_ascending(double *values, size_t count);

/* Overwrites the samples, of which there is at least one. */
struct summary summarize(double *samples, size_t count);
