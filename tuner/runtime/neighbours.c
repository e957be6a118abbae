#include "tuner/runtime/neighbours.h"

#include "core/types/ranges.h"
#include "core/types/space_json.h"
#include "db/db.h"
#include "db/ranking.h"
#include "db/runs.h"

/* In doublings of any one size: how far a race reaches, how far a search, and how far a winner is
 * worth a try. */
static const double RACE_REACH = 0.06, SEARCH_REACH = 1, WINNER_REACH = 3;

/* A matrix product's time goes with its buffers' sizes to this power, and few kernels' goes faster.
 */
static const double STEEPEST_POWER = 1.5;

/* The factor by which a time may miss that. A CPU's moves with its other work. */
static const double LEEWAY_ON_GPU = 1.25, LEEWAY_ON_CPU = 3;

enum {
  NEAREST_SIZES = 4,
  NEAREST_SEARCHES = 3,
  BEST_OF_A_SEARCH = 4,
  MOST_RETRIED = 4,
  MOST_SIZES = 1024
};

static double leeway_on(const struct device *device) {
  return device_is_gpu(device) ? LEEWAY_ON_GPU : LEEWAY_ON_CPU;
}

static void expect_time(const struct ranked_winner *nearest, const struct device *device,
                        struct neighbours *neighbours) {
  const double leeway = leeway_on(device), time_us = nearest->winner->facts.time_us;
  const double distance =
      likeness_distance(nearest->likeness); /* if 0, something unknown differs */
  neighbours->has_close_race =
      distance > 0 && distance <= RACE_REACH &&
      !(nearest->likeness.is_rounder && nearest->winner->facts.had_failures);
  neighbours->least_us = time_us / leeway / exp2(STEEPEST_POWER * nearest->likeness.shrinkage);
  neighbours->most_us = time_us * leeway * exp2(STEEPEST_POWER * nearest->likeness.growth);
}

/* An integer may be a length, or a mere step number. So a search reaches any integers for as long
 * as the time stays within its reach. */
static void reach_out(const struct ranked_winner *search, const struct device *device,
                      struct neighbours *neighbours) {
  const double time_us = search->winner->facts.time_us,
               factor = exp2(SEARCH_REACH) * leeway_on(device);
  neighbours->has_close_search = search->likeness.memory_distance <= SEARCH_REACH;
  if (!neighbours->has_close_search || likeness_distance(search->likeness) <= SEARCH_REACH) return;
  neighbours->least_us = fmax(neighbours->least_us, time_us / factor);
  neighbours->most_us = fmin(neighbours->most_us, time_us * factor);
}

static bool has_met_same_checks(const struct ranked_winner *ranked, size_t count,
                                const char *params) {
  for (size_t i = 0; i < count; i++)
    if (ranked[i].likeness.has_same_checks && ranked[i].winner->facts.met_hard_inputs &&
        strcmp(ranked[i].winner->params, params) == 0)
      return true;
  return false;
}

latune_status neighbours_find(const struct winner_list *winners, const struct tunable *tunable,
                              struct neighbours *neighbours) {
  latune_status status = LATUNE_OK;
  struct ranked_winner *ranked;
  size_t count, races = 0, searches = 0;
  *neighbours = (struct neighbours){0};
  TRY(winners_rank(winners,
                   (struct winner_query){&tunable->key, &tunable->device->model,
                                         tunable->source_hash, tunable->description,
                                         .anywhere = true},
                   &ranked, &count));
  neighbours->are_many = count >= MOST_SIZES;
  for (size_t i = 0; i < count && searches < NEAREST_SEARCHES; i++) {
    const struct winner *winner = ranked[i].winner;
    if (!ranked[i].is_on_device || ranked[i].likeness.memory_distance > WINNER_REACH) continue;
    if (ranked[i].likeness.is_rounder && tunable->constrains_sizes)
      continue; /* it may have left out the best */
    if (!winner->facts.has_searched && (!winner->facts.has_raced || races >= NEAREST_SIZES))
      continue;
    if (!races++) expect_time(&ranked[i], tunable->device, neighbours);
    if (winner->facts.has_searched && !neighbours->has_close_search)
      reach_out(&ranked[i], tunable->device, neighbours);
    if (winner->facts.has_searched && searches < COUNT_OF(neighbours->searches))
      memcpy(neighbours->searches[searches], winner->facts.run_id, sizeof *neighbours->searches);
    searches += winner->facts.has_searched;
    if (words_find(&neighbours->params, winner->params) < neighbours->params.count) continue;
    if (has_met_same_checks(ranked, count, winner->params))
      CHECK(words_add(&neighbours->vouched, winner->params));
    CHECK(words_add(&neighbours->params, winner->params));
  }
done:
  free(ranked);
  return status;
}

latune_status neighbours_judge(const struct neighbours *neighbours, const struct run *race,
                               bool *did_badly) {
  const double time_us = race->trials[race->winner].time_us;
  size_t working = 0;
  char *params;
  *did_badly = time_us < neighbours->least_us || time_us > neighbours->most_us;
  for (const struct trial *trial = race->trials; trial < race->trials + race->trial_count;
       trial++) {
    if (trial->status != TRIAL_OK) continue;
    TRY(space_params(&race->space, trial->point, &params));
    working++, *did_badly |= words_find(&neighbours->retried, params) < neighbours->retried.count;
    free(params);
  }
  *did_badly |= working == 1 && race->trial_count > 1 + neighbours->retried.count;
  return LATUNE_OK;
}

static void load_donors(struct neighbours *neighbours, struct runtime *runtime) {
  const char *path = *neighbours->searches[0] ? runtime_usable_database(runtime) : NULL;
  struct donors *donors = &neighbours->donors;
  struct db *db;
  if (!path || db_open(path, DB_READ, &(struct patience){0}, &db) != LATUNE_OK) return;
  for (size_t i = 0; i < COUNT_OF(neighbours->searches) && *neighbours->searches[i]; i++) {
    struct run *run = &donors->runs[donors->count];
    if (db_load_run_by_id(db, neighbours->searches[i], run) == LATUNE_OK)
      donors->weights[donors->count++] = 1.0 / (double)(1 + i);
    else
      run_free(run);
  }
  db_close(db);
}

/* Equal times are those of twins, and count once. */
static latune_status add_best(const struct run *run, struct words *known) {
  latune_status status = LATUNE_OK;
  double least_us = 0;
  for (int place = 0; place < BEST_OF_A_SEARCH && status == LATUNE_OK; place++) {
    const struct trial *next = NULL;
    char *params;
    for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++)
      if (trial_is_timed(trial) && trial->time_us > least_us &&
          (!next || trial->time_us < next->time_us))
        next = trial;
    if (!next) break;
    least_us = next->time_us;
    TRY(space_params(&run->space, next->point, &params));
    if (words_find(known, params) == known->count) status = words_add(known, params);
    free(params);
  }
  return status;
}

/* One that was timed has failed only on a hard input, and would do so again. */
static latune_status add_failed(const struct run *run, const struct run *other,
                                struct neighbours *neighbours) {
  latune_status status = LATUNE_OK;
  for (size_t i = 0;
       i < run->trial_count && status == LATUNE_OK && neighbours->retried.count < MOST_RETRIED;
       i++) {
    const struct trial *trial = &run->trials[i];
    size_t match;
    char *params;
    if ((trial->status != TRIAL_WRONG && trial->status != TRIAL_LAUNCH_FAILED) || trial->samples)
      continue;
    TRY(run_match_trial(run, i, other, &match));
    if (match != NO_INDEX && other->trials[match].samples) continue;
    TRY(space_params(&run->space, trial->point, &params));
    const bool is_new = words_find(&neighbours->params, params) == neighbours->params.count;
    if (is_new) status = words_add(&neighbours->params, params);
    if (is_new && status == LATUNE_OK) status = words_add(&neighbours->retried, params);
    free(params);
  }
  return status;
}

latune_status neighbours_look_closer(struct neighbours *neighbours, struct runtime *runtime) {
  load_donors(neighbours, runtime);
  for (size_t i = 0; i < neighbours->donors.count; i++)
    TRY(add_best(&neighbours->donors.runs[i], &neighbours->params));
  const struct donors *donors = &neighbours->donors;
  return donors->count ? add_failed(donors->runs, &donors->runs[donors->count - 1], neighbours)
                       : LATUNE_OK;
}

void neighbours_free(struct neighbours *neighbours) {
  words_free(&neighbours->params);
  words_free(&neighbours->vouched);
  words_free(&neighbours->retried);
  donors_free(&neighbours->donors);
}
