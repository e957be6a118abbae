/* What a page opens with: the result in a sentence, and the lines to copy. */
#include "core/base/statistics.h"
#include "core/types/energy.h"
#include "core/types/space_json.h"
#include "core/types/usage.h"
#include "db/runs.h"
#include "reports/analysis/mean.h"
#include "reports/sections.h"

static latune_status write_usage(FILE *file, const struct run *run, const char *params) {
  latune_status status;
  struct usage usage;
  char *launch = NULL, *flags = NULL;
  CHECK(usage_of_run(run, &usage));
  CHECK(usage_launch(&usage, &launch));
  CHECK(usage.flags.count || *launch ? usage_flags(&usage, &flags)
                                     : params_describe(params, &flags));
  html_print(file, "<pre>%s%s</pre>\n", launch, flags);
done:
  usage_free(&usage);
  free(launch);
  free(flags);
  return status;
}

/* Another tuner's space has no default, so its winner is set against its median. */
static latune_status write_gain(FILE *file, const struct run *run) {
  const double winner_us = run->trials[run->winner].time_us;
  double *times_us;
  size_t count = 0;
  if (run->default_trial == run->winner) {
    fputs(isnan(run_metric(run, run->winner, ENERGY_METRIC))
              ? ", and nothing beat the default"
              : ", and nothing that was metered beat the default",
          file);
  } else if (run->default_trial != NO_INDEX && run->objective) {
    html_print(file, ", and its <code>%s</code> is <b>%.3g %%</b> of the default's", run->objective,
               100 * run->trials[run->winner].objective /
                   run->trials[run->default_trial].objective);
  } else if (run->default_trial != NO_INDEX) {
    html_print(file, ", which is <b>%.2f×</b> as fast as the default",
               run->trials[run->default_trial].time_us / winner_us);
  } else if (has_landscape(run)) {
    TRY(NEW(times_us, run->trial_count));
    for (size_t i = 0; i < run->trial_count; i++)
      if (trial_is_timed(&run->trials[i])) times_us[count++] = run->trials[i].time_us;
    if (count > 1)
      html_print(file, ", which is <b>%.2f×</b> as fast as the median of %zu candidates",
                 summarize(times_us, count).median / winner_us, count);
    free(times_us);
  }
  return LATUNE_OK;
}

static latune_status write_answer(FILE *file, const struct tuning *tuning, const struct run *run) {
  html_print(file, "<p class=answer>On %s, ", tuning->key.device);
  write_key_name(file, &tuning->key);
  if (tuning->time_us > 0) {
    fputs(" takes <b>", file);
    write_time(file, tuning->time_us);
    fputs("</b>", file);
    const double joules = run_metric(run, run->winner, ENERGY_METRIC);
    if (joules > 0) html_print(file, " and <b>%.4g mJ</b>", 1e3 * joules);
    TRY(write_gain(file, run));
  } else {
    fputs(" has this winner, with no time", file);
  }
  fputs(".\n", file);
  return write_usage(file, run, tuning->params);
}

latune_status write_answers(FILE *file, const struct key_group *key, const struct run *runs) {
  for (size_t i = 0; i < key->span.count; i++)
    TRY(write_answer(file, &key->span.tunings[i], &runs[i]));
  return LATUNE_OK;
}

latune_status write_opening(struct page page, struct span span) {
  struct mean gain = {0};
  struct run run;
  EACH_TUNING (tuning, span) mean_add(&gain, tuning_gain(tuning), tuning);
  const struct tuning *shown = gain.count ? gain.most_at : &span.tunings[span.count - 1];
  if (span.count > 1 && gain.count)
    html_print(page.file,
               "<p class=answer>Over %zu tuning%s, the winners gain <b>%.2f×</b> over the "
               "defaults on average. This one gains most:\n",
               gain.count, gain.count == 1 ? "" : "s", mean_of(&gain));
  else if (span.count > 1)
    html_print(page.file, "<p class=answer>There are %zu tunings, such as this one:\n", span.count);
  latune_status status = db_load_run(page.report->db, shown->run_id, &run);
  if (status == LATUNE_OK) status = write_answer(page.file, shown, &run);
  run_free(&run);
  return status;
}
