/* Printing where a program's time went, and the advice on its kernels. */
#pragma once

#include "advise/advice.h"

struct advice_list {
  const struct recording *recording;
  const struct advice *items; /* in the order of the recording's kernels */
  size_t count;
  double program_seconds; /* from its start to its end, with the capturing */
  const char *stopped;    /* why some chosen kernels have no item; or NULL */
};

/* The factor by which all of the advice together would shorten the time on the GPU. */
static inline double total_gain(const struct advice_list *list) {
  double share = 1;
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i].gain.is_worthwhile) share -= 1 - 1 / list->items[i].program_gain;
  return 1 / share;
}

latune_status print_advice(FILE *file, const struct advice_list *list);
latune_status print_advice_json(FILE *file, const struct advice_list *list);
