#include "core/types/ranges.h"

#include "core/types/usage.h"

#include <math.h>

double run_cost(const struct run *run, size_t trial) {
  const struct trial *own = &run->trials[trial];
  if (!trial_is_timed(own)) return NAN;
  if (run->objective) return own->objective;
  if (!(run->trials[run->winner].cold_us > 0)) return own->time_us;
  return own->cold_us > 0 ? sqrt(own->time_us * own->cold_us) : NAN;
}

static bool is_marked(const struct trial *trial, const char *mark) {
  return trial->status == TRIAL_OK && trial->extra && strcmp(trial->extra, mark) == 0;
}

bool run_vouches_for(const struct run *run, size_t trial) {
  return trial == run->winner || is_marked(&run->trials[trial], RUNNER_UP) ||
         is_marked(&run->trials[trial], RUNNER_UP_FOR_ANY_SIZE);
}

latune_status run_match_trial(const struct run *from, size_t trial, const struct run *to,
                              size_t *match) {
  size_t point;
  TRY(run_find_trial(from, trial, &to->space, &point));
  if (point != NO_INDEX) point = space_find_hinted(&to->space, point, run_hints(from, trial));
  *match = NO_INDEX;
  for (size_t i = 0; i < to->trial_count; i++)
    if (to->trials[i].point == point) *match = i;
  return LATUNE_OK;
}

/* How many sizes in a row a configuration serves, and its total loss there. */
struct reach {
  size_t trial, count;
  double loss;
};

/* Goes down from the largest of `count` sizes, whose trial the reach names. */
static latune_status extend(const struct served_size *sizes, size_t count, struct reach *reach) {
  for (size_t at = count, trial; at-- > 0; reach->count++) {
    const struct run *run = sizes[at].run;
    TRY(run_match_trial(sizes[count - 1].run, reach->trial, run, &trial));
    if (trial == NO_INDEX || !run_vouches_for(run, trial)) break;
    /* A runner-up that beats the winner by a hair is no reason to name another configuration. */
    if (trial != run->winner) reach->loss += fmax(run_loss(run, trial), 1e-6);
  }
  return LATUNE_OK;
}

static latune_status serve(const struct run *from, size_t trial, struct served_size *size) {
  const struct run *run = size->run;
  struct usage usage;
  TRY(run_match_trial(from, trial, run, &size->trial));
  if (size->trial == NO_INDEX) size->trial = run->winner;
  const latune_status status = usage_of_run(run, &usage);
  size->suits_other_sizes = size->trial == run->winner
                                ? usage.suits_other_sizes
                                : is_marked(&run->trials[size->trial], RUNNER_UP_FOR_ANY_SIZE);
  usage_free(&usage);
  return status;
}

static int by_volume(const void *a, const void *b) {
  const struct key *first = &((const struct served_size *)a)->run->key,
                   *second = &((const struct served_size *)b)->run->key;
  const int order = COMPARE(volume_size(first->volume), volume_size(second->volume));
  return order ? order : key_compare(first, second);
}

/* Always taking the configuration that reaches furthest gives the fewest ranges. */
latune_status ranges_find(struct served_size *sizes, size_t count) {
  size_t ranges = 0;
  if (count) qsort(sizes, count, sizeof *sizes, by_volume);
  for (size_t left = count; left; ranges++) {
    const struct run *run = sizes[left - 1].run;
    struct reach best = {run->winner, 1, 0};
    for (size_t trial = 0; trial < run->trial_count; trial++) {
      struct reach reach = {.trial = trial};
      if (run_vouches_for(run, trial)) TRY(extend(sizes, left, &reach));
      if (reach.count > best.count || (reach.count == best.count && reach.loss < best.loss))
        best = reach;
    }
    for (; best.count; best.count--) {
      sizes[--left].range = ranges;
      TRY(serve(run, best.trial, &sizes[left]));
    }
  }
  for (size_t i = 0; i < count; i++) sizes[i].range = ranges - 1 - sizes[i].range;
  return LATUNE_OK;
}

size_t range_end(const struct served_size *sizes, size_t count, size_t at) {
  while (at + 1 < count && sizes[at + 1].range == sizes[at].range) at++;
  return at;
}
