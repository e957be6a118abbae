#include "db/compare.h"

#include <math.h>

static int by_key(const void *a, const void *b) {
  return key_compare(&((const struct tuning *)a)->key, &((const struct tuning *)b)->key);
}

/* An objective is taken to be as noisy as the time. */
static double spread_of_cost(const struct tuning *tuning) {
  return fmax(tuning->spread_us, 0) * (tuning_cost(tuning) / tuning->time_us);
}

static bool has_changed(const struct tuning *old, const struct tuning *new,
                        double threshold_percent) {
  const double noise = 2 * hypot(spread_of_cost(old), spread_of_cost(new));
  return fabs(tuning_cost(new) - tuning_cost(old)) >
         fmax(noise, threshold_percent / 100 * tuning_cost(old));
}

latune_status tunings_compare(struct tuning_list *old, const struct tuning_list *new,
                              double threshold_percent, struct comparison_of_tunings *comparison) {
  *comparison = (struct comparison_of_tunings){0};
  if (!old->count || !new->count) return LATUNE_OK;
  TRY(NEW(comparison->changes, new->count));
  qsort(old->items, old->count, sizeof *old->items, by_key);
  for (const struct tuning *now = new->items; now < new->items + new->count; now++) {
    const struct tuning *before = bsearch(now, old->items, old->count, sizeof *old->items, by_key);
    if (!before || !(before->time_us > 0 && now->time_us > 0)) continue;
    comparison->common++;
    if (!has_changed(before, now, threshold_percent)) continue;
    comparison->changes[comparison->slower + comparison->faster] = (struct change){before, now};
    ++*(tuning_cost(now) > tuning_cost(before) ? &comparison->slower : &comparison->faster);
  }
  return LATUNE_OK;
}
