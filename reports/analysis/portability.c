/* How a configuration fares on other devices. Configurations are equal when their rules are: 4
 * blocks for each SM is the same on any card, and a grid of 528 is not. */
#include "core/types/space_json.h"
#include "reports/analysis/model.h"

/* A run's trials, sorted by their parameters. */
struct catalogue {
  struct entry {
    char *params;
    double slowdown;
  } * entries;
  size_t count;
};

static int by_params(const void *a, const void *b) {
  return strcmp(((const struct entry *)a)->params, ((const struct entry *)b)->params);
}

static latune_status catalogue_of(const struct run *run, struct catalogue *catalogue) {
  TRY(NEW(catalogue->entries, run->trial_count));
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    struct entry *entry = &catalogue->entries[catalogue->count++];
    const bool failed = trial->status != TRIAL_OK && trial->status != TRIAL_UNMEASURED;
    entry->slowdown = failed ? INFINITY : trial->time_us / run->trials[run->winner].time_us;
    TRY(space_params(&run->space, trial->point, &entry->params));
  }
  qsort(catalogue->entries, catalogue->count, sizeof *catalogue->entries, by_params);
  return LATUNE_OK;
}

static double slowdown_in(const struct catalogue *catalogue, char *params) {
  const struct entry *found = bsearch(&(struct entry){params, 0}, catalogue->entries,
                                      catalogue->count, sizeof *found, by_params);
  return found ? found->slowdown : NAN;
}

static latune_status find_compromise(struct key_group *key, const struct catalogue *catalogues) {
  const char *best = NULL;
  key->compromise_slowdown = INFINITY;
  for (const struct entry *entry = catalogues->entries;
       entry < catalogues->entries + catalogues->count; entry++) {
    double worst = 0;
    for (size_t i = 0; i < key->span.count; i++) {
      const double slowdown = slowdown_in(&catalogues[i], entry->params);
      worst = isnan(slowdown) ? INFINITY : fmax(worst, slowdown);
    }
    if (worst < key->compromise_slowdown) key->compromise_slowdown = worst, best = entry->params;
  }
  return best ? ALLOCATED(key->compromise = strdup(best)) : LATUNE_OK;
}

latune_status portability_of(struct key_group *key, const struct run *runs) {
  latune_status status;
  const size_t count = key->span.count;
  struct catalogue *catalogues;
  if (count < 2) return LATUNE_OK;
  TRY(NEW(catalogues, count));
  CHECK(NEW(key->slowdowns, count * count));
  for (size_t i = 0; i < count; i++) CHECK(catalogue_of(&runs[i], &catalogues[i]));
  for (size_t i = 0; i < count * count; i++)
    key->slowdowns[i] = slowdown_in(&catalogues[i % count], key->span.tunings[i / count].params);
  CHECK(find_compromise(key, catalogues));
done:
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; j < catalogues[i].count; j++) free(catalogues[i].entries[j].params);
    free(catalogues[i].entries);
  }
  free(catalogues);
  return status;
}
