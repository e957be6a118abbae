#include "core/run.h"

#include "core/files.h"

#include <math.h>

static const char *const status_names[] = {
    "ok", "compile_failed", "launch_failed", "wrong", "invalid", "timeout", "failed", "unmeasured"};

const char *trial_status_name(enum trial_status status) { return status_names[status]; }

latune_status trial_status_parse(const char *name, enum trial_status *status) {
  size_t row = 0;
  TRY(name_find(NAME_TABLE(status_names), "trial status", name, &row));
  *status = (enum trial_status)row;
  return LATUNE_OK;
}

latune_status run_begin(struct run *run) {
  *run = (struct run){.origin = "measured",
                      .flops = NAN,
                      .bytes = NAN,
                      .footprint_bytes = NAN,
                      .copy_gbytes_per_s = NAN,
                      .stated_gflops = NAN,
                      .stated_gbytes_per_s = NAN,
                      .tuning_seconds = NAN,
                      .winner = NO_INDEX,
                      .default_trial = NO_INDEX};
  struct timespec now;
  struct tm utc;
  clock_gettime(CLOCK_REALTIME, &now);
  const size_t length =
      strftime(run->measured_at, sizeof run->measured_at, "%FT%T", gmtime_r(&now.tv_sec, &utc));
  snprintf(run->measured_at + length, sizeof run->measured_at - length, ".%06ldZ",
           now.tv_nsec / 1000);
  return random_name(run->id);
}

latune_status run_add_trial(struct run *run, size_t point, struct trial **trial) {
  TRY(GROW(run->trials, run->trial_count));
  *trial = &run->trials[run->trial_count++];
  **trial = (struct trial){
      .point = point, .time_us = NAN, .spread_us = NAN, .compile_us = NAN, .benchmark_us = NAN};
  return LATUNE_OK;
}

latune_status run_add_metric(struct run *run, size_t trial, size_t name, double value) {
  TRY(GROW(run->metrics, run->metric_count));
  run->metrics[run->metric_count++] = (struct metric){trial, name, value};
  return LATUNE_OK;
}

double run_best_time(const struct run *run) {
  double best = NAN;
  for (size_t i = 0; i < run->trial_count; i++)
    if (trial_is_timed(&run->trials[i])) best = fmin(best, run->trials[i].time_us);
  return best;
}

bool run_on_winners_line(const struct run *run, size_t trial) {
  const struct space *space = &run->space;
  const size_t block = space_find_role(space, KNOB_BLOCK), point = run->trials[trial].point,
               winner = run->trials[run->winner].point;
  return block != NO_INDEX &&
         space_distance(space, point, winner) ==
             (space_point(space, point)[block] != space_point(space, winner)[block]);
}

void run_list_free(struct run_list *list) {
  while (list->count) run_free(&list->items[--list->count]);
  free(list->items);
  list->items = NULL;
}

void run_free(struct run *run) {
  for (size_t i = 0; i < run->trial_count; i++) {
    free(run->trials[i].detail);
    free(run->trials[i].extra);
  }
  free(run->trials);
  free(run->metrics);
  words_free(&run->metric_names);
  space_free(&run->space);
  key_free(&run->key);
  *run = (struct run){0};
}
