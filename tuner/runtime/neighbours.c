#include "tuner/runtime/neighbours.h"

#include "db/db.h"
#include "db/ranking.h"
#include "db/runs.h"

/* In doublings of any one size: how far a search reaches, and how far a winner is worth a try. */
static const double SEARCH_REACH = 1, WINNER_REACH = 3;

/* A matrix product's time goes with its buffers' sizes to this power, and few kernels' goes faster.
 */
static const double STEEPEST_POWER = 1.5;

/* The factor by which a time may miss that. A CPU's moves with its other work. */
static const double LEEWAY_ON_GPU = 1.25, LEEWAY_ON_CPU = 3;

enum { NEAREST_SIZES = 4, NEAREST_SEARCHES = 3, MOST_SIZES = 1024 };

static double leeway_on(const struct device *device) {
  return device_is_gpu(device) ? LEEWAY_ON_GPU : LEEWAY_ON_CPU;
}

static void expect_time(const struct ranked_winner *nearest, const struct device *device,
                        struct neighbours *neighbours) {
  const double leeway = leeway_on(device), time_us = nearest->winner->facts.time_us;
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
    if (ranked[i].likeness.has_same_checks && strcmp(ranked[i].winner->params, params) == 0)
      return true;
  return false;
}

latune_status neighbours_find(const struct winner_list *winners, const struct tunable *tunable,
                              struct neighbours *neighbours) {
  latune_status status = LATUNE_OK;
  struct ranked_winner *ranked;
  size_t count, searches = 0;
  *neighbours = (struct neighbours){.met_same_checks = true};
  TRY(winners_rank(winners,
                   (struct winner_query){&tunable->key, &tunable->device->model,
                                         tunable->source_hash, tunable->description,
                                         .anywhere = true},
                   &ranked, &count));
  neighbours->are_many = count >= MOST_SIZES;
  for (size_t i = 0; i < count && searches < NEAREST_SEARCHES; i++) {
    const struct winner *winner = ranked[i].winner;
    if (!ranked[i].is_on_device || ranked[i].likeness.memory_distance > WINNER_REACH) continue;
    if (!neighbours->params.count) expect_time(&ranked[i], tunable->device, neighbours);
    if (i >= NEAREST_SIZES && !winner->facts.has_searched) continue;
    if (winner->facts.has_searched && !neighbours->has_close_search)
      reach_out(&ranked[i], tunable->device, neighbours);
    if (winner->facts.has_searched && searches < COUNT_OF(neighbours->searches))
      memcpy(neighbours->searches[searches], winner->facts.run_id, sizeof *neighbours->searches);
    searches += winner->facts.has_searched;
    if (words_find(&neighbours->params, winner->params) < neighbours->params.count) continue;
    neighbours->met_same_checks &= has_met_same_checks(ranked, count, winner->params);
    CHECK(words_add(&neighbours->params, winner->params));
  }
done:
  free(ranked);
  return status;
}

bool neighbours_did_badly(const struct neighbours *neighbours, const struct run *race) {
  const double time_us = race->trials[race->winner].time_us;
  size_t working = 0;
  for (size_t i = 0; i < race->trial_count; i++) working += race->trials[i].status == TRIAL_OK;
  return (working == 1 && race->trial_count > 1) || time_us < neighbours->least_us ||
         time_us > neighbours->most_us;
}

void neighbours_load_donors(const struct neighbours *neighbours, struct runtime *runtime,
                            struct donors *donors) {
  const char *path = *neighbours->searches[0] ? runtime_usable_database(runtime) : NULL;
  struct db *db;
  *donors = (struct donors){0};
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
