#include "tuner/counting.h"

#include "core/base/words.h"

static latune_status count_some(struct runner *runner, const size_t *trials, size_t count,
                                struct run *run) {
  latune_status status;
  const size_t names = runner->counter_names->count;
  size_t points[COUNTED_AT_ONCE];
  double *values;
  for (size_t i = 0; i < count; i++) points[i] = run->trials[trials[i]].point;
  CHECK(NEW(values, count * names));
  CHECK(runner->methods->count(runner, points, count, values));
  for (size_t i = 0; i < count * names; i++)
    CHECK(run_add_metric(run, trials[i / names], run->metric_names.count + i % names,
                         isfinite(values[i]) ? values[i] : NAN));
done:
  free(values);
  return status;
}

latune_status count_trials(struct runner *runner, bool for_all, struct progress progress,
                           struct run *run) {
  const size_t earlier_count = run->metric_count;
  size_t trials[COUNTED_AT_ONCE];
  if (!runner->counter_names) return LATUNE_OK;
  for (size_t i = 0, count = 0; i < run->trial_count; i++) {
    if (run->trials[i].status == TRIAL_OK &&
        (for_all || run->trials[i].finalist || run_on_winners_line(run, i)))
      trials[count++] = i;
    if (count < COUNTED_AT_ONCE && (i + 1 < run->trial_count || !count)) continue;
    TRY(progress_poll(progress));
    const latune_status status = count_some(runner, trials, count, run);
    if (status == LATUNE_ERROR_UNAVAILABLE) {
      run->metric_count = earlier_count;
      runner->counter_names = NULL;
      return LATUNE_OK;
    }
    TRY(status);
    count = 0;
  }
  run->metrics_for_all = for_all;
  return words_extend(&run->metric_names, runner->counter_names);
}
