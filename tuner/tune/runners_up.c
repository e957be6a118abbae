#include "tuner/tune/runners_up.h"

#include "core/base/statistics.h"
#include "core/types/ranges.h"
#include "tuner/tune/challenge.h"

/* The race may have left a candidate with one sample, which is too few to tell 3 % by. */
static latune_status firm_up(struct trials *trials, size_t index) {
  struct trial *trial = &trials->run.trials[index];
  struct summary summary;
  if (!trials->run.raced || trials->run.objective || trial->samples >= SOLID_SAMPLES ||
      !(run_loss(&trials->run, index) <= 2 * RANGE_MARGIN))
    return LATUNE_OK;
  TRY(trials_sample(trials, trial, SOLID_SAMPLES, &summary));
  trial->time_us = summary.median, trial->spread_us = summary.spread;
  trial->samples = SOLID_SAMPLES;
  return LATUNE_OK;
}

static bool does_winners_work(const struct run *run, size_t index) {
  return run->trials[index].reference == run->trials[run->winner].reference;
}

latune_status runners_up_mark(struct trials *trials, const struct hinted_point *known,
                              size_t known_count) {
  latune_status status;
  struct run *run = &trials->run;
  size_t *chosen, count = 0;
  bool *is_wanted = NULL;
  CHECK(NEW(chosen, run->trial_count));
  CHECK(NEW(is_wanted, run->trial_count));
  for (size_t i = 0; i < known_count; i++) {
    const size_t own = trials->after[known[i].point] - 1;
    is_wanted[trials->twins[own] ? trials->twins[own] - 1 : own] = true;
  }
  double least = 0; /* a winner may be preferred to one that is slightly faster */
  for (size_t i = 0; i < run->trial_count; i++)
    if (run->trials[i].finalist && does_winners_work(run, i)) least = fmin(least, run_loss(run, i));
  for (size_t i = 0; i < run->trial_count; i++) {
    if ((!is_wanted[i] && !run->trials[i].finalist) || !does_winners_work(run, i)) continue;
    CHECK(firm_up(trials, i));
    if (1 + run_loss(run, i) <= (1 + least) * (1 + RANGE_MARGIN)) chosen[count++] = i;
  }
  CHECK(challenge_together(trials->runner, run->trials, chosen, count));
  for (size_t i = 0; i < count; i++) {
    struct trial *trial = &run->trials[chosen[i]];
    if (trial->status == TRIAL_OK)
      CHECK(text_set(&trial->extra,
                     trial->awkward_size == SIZE_PASSED ? RUNNER_UP_FOR_ANY_SIZE : RUNNER_UP));
  }
  CHECK(trials_update_twins(trials));
done:
  free(is_wanted);
  free(chosen);
  return status;
}
