#include "tuner/sweep/sizes.h"

#include "core/types/ranges.h"
#include "core/types/space_json.h"
#include "tuner/tune/carry.h"

/* Each kernel keeps its own limits. What it remembers points into its pool. */
static void swap_pools(struct user_kernel *a, struct user_kernel *b) {
  const struct pool first = a->pool, second = b->pool;
  a->pool = second, a->pool.jobs = first.jobs, a->pool.deadline_seconds = first.deadline_seconds;
  b->pool = first, b->pool.jobs = second.jobs, b->pool.deadline_seconds = second.deadline_seconds;
  memset(a->compiling.remembered, 0, sizeof a->compiling.remembered);
  memset(b->compiling.remembered, 0, sizeof b->compiling.remembered);
}

static latune_status add_params(const struct run *run, size_t trial, struct words *list) {
  char *params;
  TRY(space_params(&run->space, run->trials[trial].point, &params));
  const latune_status status = words_contain(list, params) ? LATUNE_OK : words_add(list, params);
  free(params);
  return status;
}

/* Every winner so far is timed, and so is all that could carry a range on from the last size. */
static latune_status list_known(const struct size_sweep *sizes, struct words *known) {
  const struct run *above = sizes->last ? sizes->last : sizes->largest;
  TRY(words_extend(known, &sizes->winners));
  for (size_t i = 0; above && i < above->trial_count; i++)
    if (run_vouches_for(above, i)) TRY(add_params(above, i, known));
  return LATUNE_OK;
}

/* The donors only borrow their runs. */
static void list_donors(const struct size_sweep *sizes, const struct key *key,
                        struct donors *donors) {
  const struct run *const runs[] = {sizes->largest, sizes->smallest, sizes->last};
  for (size_t i = 0; i < COUNT_OF(runs); i++) {
    if (!runs[i]) continue;
    donors->runs[donors->count] = *runs[i];
    donors->weights[donors->count++] = 1 / (0.5 + key_volume_distance(&runs[i]->key, key));
  }
}

/* Donors know only times, so they cannot stand in for a search by another measure. */
static bool can_carry(const struct size_sweep *sizes, const struct problem_sweep *sweep) {
  return sizes->may_carry && sizes->largest && sizes->smallest && sweep->shard.count <= 1 &&
         !sweep->kernel->problem.objective && !sweep->settings.tuning.scoring.scorer &&
         sweep->kernel->tunable.space.searched > CARRIED_POINTS;
}

latune_status size_sweep_run(struct size_sweep *sizes, struct problem_sweep sweep,
                             struct sweep_result *result) {
  latune_status status;
  struct tune_settings *tuning = &sweep.settings.tuning;
  struct words known = {0};
  struct donors donors = {0};
  if (sizes->announces) TRY(progress_poll(tuning->progress));
  if (sizes->count == 1) return problem_sweep_run(&sweep, result);
  if (!sizes->first) sizes->first = sweep.kernel;
  CHECK(list_known(sizes, &known));
  list_donors(sizes, &sweep.kernel->tunable.key, &donors);
  tuning->known = &known, tuning->donors = donors.count ? &donors : NULL;
  tuning->marks_runners_up = true;
  tuning->approach = can_carry(sizes, &sweep) ? APPROACH_CARRY : APPROACH_SEARCH;
  if (tuning->approach == APPROACH_CARRY && sizes->spares_counters)
    sweep.settings.metrics = (struct words){0};
  if (sizes->largest) sweep.copy_gbytes_per_s = sizes->largest->copy_gbytes_per_s;
  swap_pools(sizes->first, sweep.kernel);
  status = problem_sweep_run(&sweep, result);
  swap_pools(sizes->first, sweep.kernel);
  const size_t turn = sizes->done++;
  if (status != LATUNE_OK || result->run.winner == NO_INDEX) goto done;
  *(turn == 0 ? &sizes->largest : turn == 1 ? &sizes->smallest : &sizes->last) = &result->run;
  CHECK(add_params(&result->run, result->run.winner, &sizes->winners));
done:
  words_free(&known);
  return status;
}
