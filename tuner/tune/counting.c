#include "tuner/tune/counting.h"

#include "core/base/words.h"

static latune_status read_values(struct runner *runner, const struct run *run, const size_t *trials,
                                 size_t count, struct progress progress, double *values) {
  for (size_t first = 0; first < count; first += COUNTED_AT_ONCE) {
    const size_t some = MIN(count - first, COUNTED_AT_ONCE);
    size_t points[COUNTED_AT_ONCE];
    for (size_t i = 0; i < some; i++) points[i] = run->trials[trials[first + i]].point;
    TRY(progress_poll(progress));
    TRY(runner->methods->count(runner, points, some,
                               values + first * runner->counter_names->count));
  }
  return LATUNE_OK;
}

static bool is_counted(const struct run *run, size_t trial, enum counted_trials counted) {
  if (run->trials[trial].status != TRIAL_OK) return false;
  if (counted == COUNTED_WINNER) return trial == run->winner || trial == run->default_trial;
  return counted == COUNTED_ALL || run->trials[trial].finalist || run_on_winners_line(run, trial);
}

latune_status count_trials(struct runner *runner, enum counted_trials counted,
                           struct progress progress, struct run *run) {
  latune_status status;
  const struct words *names = runner->counter_names;
  const size_t first_name = run->metric_names.count;
  size_t *trials, count = 0;
  double *values = NULL;
  if (!names) return LATUNE_OK;
  TRY(NEW(trials, run->trial_count));
  for (size_t i = 0; i < run->trial_count; i++)
    if (is_counted(run, i, counted)) trials[count++] = i;
  CHECK(NEW(values, count * names->count));
  CHECK(read_values(runner, run, trials, count, progress, values));
  CHECK(words_extend(&run->metric_names, names));
  for (size_t i = 0; i < count * names->count; i++)
    CHECK(run_add_metric(run, trials[i / names->count], first_name + i % names->count,
                         isfinite(values[i]) ? values[i] : NAN));
  run->metrics_for_all = counted == COUNTED_ALL;
done:
  free(values);
  free(trials);
  if (status != LATUNE_ERROR_UNAVAILABLE) return status;
  runner->counter_names = NULL;
  return LATUNE_OK;
}
