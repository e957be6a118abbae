#include "core/types/run.h"

#include "core/base/parsing.h"
#include "core/base/temporaries.h"

#include <math.h>

static const char *const status_names[] = {
    "ok", "compile_failed", "launch_failed", "wrong", "invalid", "timeout", "failed", "unmeasured"};

const char *trial_status_phrase(enum trial_status status) {
  static const char *const phrases[] = {"worked",  "did not compile", "could not launch",
                                        "wrong",   "not allowed",     "timed out",
                                        "faulted", "not measured"};
  return phrases[status];
}

const char *trial_status_name(enum trial_status status) { return status_names[status]; }

latune_status trial_status_parse(const char *name, enum trial_status *status) {
  size_t row = 0;
  TRY(name_find(NAME_TABLE(status_names), "trial status", name, &row));
  *status = (enum trial_status)row;
  return LATUNE_OK;
}

latune_status run_begin(struct run *run) {
  *run = (struct run){.flops = NAN,
                      .bytes = NAN,
                      .footprint_bytes = NAN,
                      .copy_gbytes_per_s = NAN,
                      .stated_gflops = NAN,
                      .stated_gbytes_per_s = NAN,
                      .tuning_seconds = NAN,
                      .winner = NO_INDEX,
                      .default_trial = NO_INDEX};
  return run_stamp(run, ORIGIN_MEASURED);
}

latune_status run_stamp(struct run *run, const char *origin) {
  snprintf(run->origin, sizeof run->origin, "%s", origin);
  struct timespec now;
  struct tm utc;
  clock_gettime(CLOCK_REALTIME, &now);
  const size_t length =
      strftime(run->measured_at, sizeof run->measured_at, "%FT%T", gmtime_r(&now.tv_sec, &utc));
  snprintf(run->measured_at + length, sizeof run->measured_at - length, ".%06ldZ",
           now.tv_nsec / 1000);
  return random_name(run->id);
}

struct trial trial_at(size_t point) {
  return (struct trial){.point = point,
                        .time_us = NAN,
                        .spread_us = NAN,
                        .compile_us = NAN,
                        .benchmark_us = NAN,
                        .objective = NAN};
}

latune_status trial_fail(struct trial *trial, enum trial_status status) {
  trial->status = status;
  trial->time_us = trial->spread_us = NAN;
  return text_set(&trial->detail, error_message());
}

latune_status trial_absorb(struct trial *trial, latune_status status) {
  if (status == LATUNE_ERROR_COMPILE) return trial_fail(trial, TRIAL_COMPILE_FAILED);
  return status == LATUNE_ERROR_LAUNCH ? trial_fail(trial, TRIAL_LAUNCH_FAILED) : status;
}

latune_status trial_copy(const struct trial *from, struct trial *to) {
  const struct trial own = *to;
  *to = *from;
  to->point = own.point, to->detail = own.detail, to->extra = own.extra;
  TRY(text_set(&to->detail, from->detail));
  return text_set(&to->extra, from->extra);
}

void trial_set_launch(struct trial *trial, const struct launch *launch) {
  trial->block = launch->block[0] * launch->block[1] * launch->block[2];
  trial->grid = launch->grid[0] * launch->grid[1] * launch->grid[2];
  trial->shared_bytes = launch->shared_bytes;
}

latune_status run_add_trial(struct run *run, size_t point, struct trial **trial) {
  TRY(GROW(run->trials, run->trial_count));
  *trial = &run->trials[run->trial_count++];
  **trial = trial_at(point);
  return LATUNE_OK;
}

static int by_point(const void *a, const void *b, void *trials) {
  const struct trial *all = trials;
  return COMPARE(all[*(const size_t *)a].point, all[*(const size_t *)b].point);
}

/* The points keep their order, so the searched ones stay first, and complete runs share a space. */
static latune_status extract_points(const struct space *space, struct run *part) {
  latune_status status = LATUNE_OK;
  size_t *order;
  TRY(NEW(order, part->trial_count));
  for (size_t i = 0; i < part->trial_count; i++) order[i] = i;
  qsort_r(order, part->trial_count, sizeof *order, by_point, part->trials);
  for (size_t i = 0; i < part->trial_count; i++) {
    struct trial *trial = &part->trials[order[i]];
    CHECK(space_add_point(&part->space, space_point(space, trial->point)));
    CHECK(space_set_hints(&part->space, i, space_hints(space, trial->point)));
    part->space.searched += trial->point < space->searched;
    trial->point = i;
  }
done:
  free(order);
  return status;
}

static latune_status copy_counters(const struct run *run, struct run *part) {
  TRY(words_extend(&part->metric_names, &run->metric_names));
  for (const struct metric *m = run->metrics; m < run->metrics + run->metric_count; m++)
    TRY(run_add_metric(part, m->trial, m->name, m->value));
  return LATUNE_OK;
}

latune_status run_extract(const struct run *run, size_t first, size_t count, struct run *part) {
  const bool whole = count == run->trial_count;
  struct trial *trial;
  *part = *run;
  part->key = (struct key){0}, part->space = (struct space){0};
  part->replaces = part->metric_names = (struct words){0};
  part->problem = part->usage = part->objective = part->note = NULL;
  part->trials = NULL, part->metrics = NULL;
  part->trial_count = part->metric_count = 0;
  part->space_size = MAX(run->space_size, run->space.searched);
  if (!whole) part->winner = part->default_trial = NO_INDEX;
  TRY(key_copy(&run->key, &part->key));
  TRY(text_set(&part->problem, run->problem));
  TRY(text_set(&part->usage, whole ? run->usage : NULL));
  TRY(text_set(&part->objective, run->objective));
  TRY(space_copy_knobs(&run->space, &part->space));
  for (size_t i = first; i < first + count; i++) {
    TRY(run_add_trial(part, run->trials[i].point, &trial));
    TRY(trial_copy(&run->trials[i], trial));
  }
  TRY(extract_points(&run->space, part));
  part->evaluated = part->space.searched;
  return whole ? copy_counters(run, part) : LATUNE_OK;
}

latune_status run_add_metric(struct run *run, size_t trial, size_t name, double value) {
  TRY(GROW(run->metrics, run->metric_count));
  run->metrics[run->metric_count++] = (struct metric){trial, name, value};
  return LATUNE_OK;
}

double run_metric(const struct run *run, size_t trial, const char *name) {
  const size_t index = words_find(&run->metric_names, name);
  if (index == run->metric_names.count) return NAN;
  for (size_t i = 0; i < run->metric_count; i++)
    if (run->metrics[i].trial == trial && run->metrics[i].name == index)
      return run->metrics[i].value;
  return NAN;
}

latune_status run_find_trial(const struct run *run, size_t trial, const struct space *space,
                             size_t *point) {
  struct space single = run->space;
  single.points += run->trials[trial].point * single.knob_count;
  single.point_count = 1;
  return space_match(&single, space, point);
}

latune_status run_adopt_trial(const struct run *run, size_t trial, struct space *space,
                              size_t *point) {
  TRY(run_find_trial(run, trial, space, point));
  return *point == NO_INDEX ? LATUNE_OK
                            : space_intern_hinted(space, *point, run_hints(run, trial), point);
}

size_t run_ties(const struct run *run) {
  size_t ties = 0;
  for (size_t i = 0; i < run->trial_count; i++) ties += run->trials[i].tied && i != run->winner;
  return ties;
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
  return block != NO_INDEX && hints_equal(run_hints(run, trial), run_hints(run, run->winner)) &&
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
  words_free(&run->replaces);
  free(run->problem);
  free(run->usage);
  free(run->note);
  free(run->objective);
  space_free(&run->space);
  key_free(&run->key);
  *run = (struct run){0};
}
