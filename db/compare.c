#include "db/compare.h"

#include <math.h>

static int by_key(const void *a, const void *b) {
  return key_compare(&((const struct tuning *)a)->key, &((const struct tuning *)b)->key);
}

static bool has_changed(const struct tuning *old, const struct tuning *new,
                        double threshold_percent) {
  const double noise = 2 * hypot(fmax(old->spread_us, 0), fmax(new->spread_us, 0));
  return fabs(new->time_us - old->time_us) > fmax(noise, threshold_percent / 100 * old->time_us);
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
    ++*(now->time_us > before->time_us ? &comparison->slower : &comparison->faster);
  }
  return LATUNE_OK;
}
