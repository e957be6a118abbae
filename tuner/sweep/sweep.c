#include "tuner/sweep/sweep.h"

#include "core/types/space_json.h"
#include "db/db.h"

void sweep_result_free(struct sweep_result *result) {
  run_free(&result->run);
  free(result->stored_params);
  *result = (struct sweep_result){0};
}

static latune_status store(void *db, const struct run *run) { return db_add_run(db, run); }

/* Runs of a user's problem are ranked by their results, and a result that has been measured again
 * must not outlive the new measurement. */
static latune_status list_replaced(struct db *db, struct run *run) {
  latune_status status;
  struct run_list earlier;
  size_t point;
  CHECK(db_list_runs(db, &run->key, run->source_hash, RUNS_STANDING, &earlier));
  for (const struct run *old = earlier.items; old && old < earlier.items + earlier.count; old++) {
    CHECK(run_find_trial(old, old->winner, &run->space, &point));
    if (point != NO_INDEX) CHECK(words_add(&run->replaces, old->id));
  }
done:
  run_list_free(&earlier);
  return status;
}

latune_status sweep_compare_with_stored(struct db *db, struct sweep_result *result) {
  latune_status status;
  const struct run *run = &result->run;
  char *own = NULL;
  CHECK(space_params(&run->space, run->trials[run->winner].point, &own));
  CHECK(db_best_params(db, &run->key, run->source_hash, &result->stored_params));
  if (result->stored_params && strcmp(result->stored_params, own) == 0)
    CHECK(text_set(&result->stored_params, NULL));
done:
  free(own);
  return status;
}

static latune_status store_without_winner(struct db *db, struct run run) {
  run.winner = NO_INDEX, run.usage = NULL, run.met_hard_inputs = false;
  return db_add_run(db, &run);
}

static latune_status commit(struct db *db, bool only_times, struct sweep_result *result) {
  struct run *run = &result->run;
  if (only_times) return store_without_winner(db, *run);
  const latune_status status = run->problem ? list_replaced(db, run) : LATUNE_OK;
  if (status != LATUNE_OK) db_rescue_run(db, run);
  TRY(status);
  TRY(db_add_run(db, run));
  return sweep_compare_with_stored(db, result);
}

latune_status sweep_key(const struct sweep_settings *settings, struct sweep_job job, struct db *db,
                        struct sweep_result *result) {
  latune_status status;
  const struct key *key = &job.runner->tunable->key;
  struct words known = {0}, faults = {0};
  struct donors donors = {0};
  struct tune_settings tuning = settings->tuning;
  tuning.known = &known;
  if (!tuning.donors || (settings->transfer && tuning.approach != APPROACH_CARRY))
    tuning.donors = &donors;
  tuning.trials.faults = &faults;
  tuning.trials.earlier = job.checkpoints;
  tuning.on_fault = (struct run_handler){store, db};
  if (!settings->is_fleeting) tuning.trials.on_checkpoint = tuning.on_fault;
  *result = (struct sweep_result){0};
  for (size_t i = 0; i < job.checkpoints->count; i++)
    result->resumed |= !job.checkpoints->items[i].note && !tuning.trials.share;
  if (!tuning.skips_race) CHECK(db_known_winners(db, key, &known));
  if (!tuning.skips_race && settings->tuning.known)
    CHECK(words_extend(&known, settings->tuning.known));
  if (!(settings->retune && job.runner->tunable->untrusted))
    CHECK(db_faults(db, key, job.runner->tunable->source_hash, &faults));
  if (settings->transfer && tuning.approach != APPROACH_CARRY) CHECK(donors_load(db, key, &donors));
  CHECK(tune(job.runner, &tuning, &result->run));
  result->run.copy_gbytes_per_s = job.copy_gbytes_per_s;
  if (job.id) snprintf(result->run.id, sizeof result->run.id, "%s", job.id);
  if (!tuning.skips_race) CHECK(commit(db, job.runner->tunable->only_times, result));
done:
  donors_free(&donors);
  words_free(&faults);
  words_free(&known);
  return status;
}
