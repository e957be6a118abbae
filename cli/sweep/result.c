#include "cli/sweep/result.h"

#include "cli/common/messages.h"
#include "core/types/energy.h"
#include "core/types/space_json.h"

static latune_status describe_trial(const struct run *run, const struct trial *trial, char **text) {
  char *params;
  TRY(space_params(&run->space, trial->point, &params));
  const latune_status status = params_describe(params, text);
  free(params);
  return status;
}

static latune_status print_example(const struct run *run, const struct trial *trial) {
  const char *detail = trial->detail ? trial->detail : "";
  char *settings, line[1024];
  TRY(describe_trial(run, trial, &settings));
  snprintf(line, sizeof line, "  %s, such as %.400s: %.*s\n", trial_status_phrase(trial->status),
           settings, (int)MIN(strcspn(detail, "\n"), 400), detail);
  print_plain(stderr, line, true);
  free(settings);
  return LATUNE_OK;
}

static latune_status print_ties(const struct run *run) {
  enum { MOST_SHOWN = 3 };
  char *settings;
  for (size_t i = 0, shown = 0; i < run->trial_count && shown < MOST_SHOWN; i++) {
    if (!run->trials[i].tied || i == run->winner) continue;
    TRY(describe_trial(run, &run->trials[i], &settings));
    fputs("  tied: ", stderr);
    print_plain(stderr, settings, false);
    fputc('\n', stderr);
    free(settings);
    shown++;
  }
  return LATUNE_OK;
}

static void print_objective(const struct run *run, const char *whose, size_t trial) {
  const struct energy energy = run_energy(run, trial);
  const struct reading *readings = energy.readings;
  fprintf(stderr, "  %s: %.2f us", whose, run->trials[trial].time_us);
  if (!isnan(readings[QUANTITY_ENERGY].value))
    fprintf(stderr, ", %.4g +- %.2g mJ, at %.0f W, %.0f MHz and %.0f C%s",
            1e3 * readings[QUANTITY_ENERGY].value, 1e3 * readings[QUANTITY_ENERGY].uncertainty,
            readings[QUANTITY_POWER].value, readings[QUANTITY_CLOCK].value,
            readings[QUANTITY_TEMPERATURE].value, energy.throttled ? ", throttled" : "");
  if (run->trials[trial].objective != readings[QUANTITY_ENERGY].value)
    fprintf(stderr, "; objective %.4g", run->trials[trial].objective);
  fputc('\n', stderr);
}

latune_status print_run_summary(const char *label, const struct sweep_result *result) {
  const struct run *run = &result->run;
  const struct trial *first[TRIAL_UNMEASURED + 1] = {0};
  size_t counts[TRIAL_UNMEASURED + 1] = {0};
  for (size_t i = run->trial_count; i-- > 0;)
    counts[run->trials[i].status]++, first[run->trials[i].status] = &run->trials[i];
  print_plain(stderr, label, false);
  fprintf(stderr, ": %.2f us, from %zu candidate%s in %.1f s",
          run->winner == NO_INDEX ? run_best_time(run) : run->trials[run->winner].time_us,
          run->trial_count, run->trial_count == 1 ? "" : "s", run->tuning_seconds);
  if (result->resumed) fputs(", with those of an interrupted sweep", stderr);
  if (run_ties(run)) fprintf(stderr, "; %zu tied", run_ties(run));
  for (enum trial_status kind = TRIAL_OK + 1; kind < TRIAL_UNMEASURED; kind++)
    if (counts[kind]) fprintf(stderr, "; %zu %s", counts[kind], trial_status_phrase(kind));
  fputc('\n', stderr);
  if (run->objective && run->winner != NO_INDEX) {
    print_objective(run, "winner", run->winner);
    print_objective(run, "default", run->default_trial);
  }
  if (run->problem) TRY(print_ties(run));
  for (enum trial_status kind = TRIAL_OK + 1; kind < TRIAL_UNMEASURED; kind++)
    if (first[kind]) TRY(print_example(run, first[kind]));
  if (run->disturbed)
    print_warning(
        "this run was disturbed: the default's time drifted, so the finalists raced twice; "
        "--retune on a quiet machine may find better");
  return LATUNE_OK;
}

latune_status print_stored_winner(const struct sweep_result *result) {
  char *settings, name[256], line[1024];
  if (!result->stored_params) return LATUNE_OK;
  TRY(params_describe(result->stored_params, &settings));
  snprintf(line, sizeof line,
           "The stored winner of %s is another, from a wider or better run: %.600s\n",
           key_format(&result->run.key, name, sizeof name), settings);
  print_plain(stderr, line, true);
  free(settings);
  return LATUNE_OK;
}
