#include "tuner/sweep/shared_sweep.h"

#include "core/types/space_json.h"

#include <inttypes.h>

enum { NOTE_BYTES = 80 };

/* Shards belong together if they split the same search. */
static latune_status hash_search(const struct tune_settings *tuning, const struct space *space,
                                 uint64_t *hash) {
  const double numbers[] = {(double)space->searched, (double)tuning->limits.budget,
                            (double)tuning->limits.seed, tuning->seconds, tuning->trials.samples};
  char *knobs, strategy[96];
  TRY(space_write_knobs(space, &knobs));
  *hash = hash_text(hash_bytes(hash_text(HASH_START, knobs), numbers, sizeof numbers),
                    strategy_describe(&tuning->strategy, strategy, sizeof strategy));
  free(knobs);
  return LATUNE_OK;
}

static const char *note_of(struct shard shard, uint64_t search, char note[NOTE_BYTES]) {
  snprintf(note, NOTE_BYTES, "shard %d/%d of search %016" PRIx64 " is done", shard.index,
           shard.count, search);
  return note;
}

static const struct run *find_noted(const struct run_list *checkpoints, const char *note) {
  for (size_t i = 0; i < checkpoints->count; i++)
    if (checkpoints->items[i].note && strcmp(checkpoints->items[i].note, note) == 0)
      return &checkpoints->items[i];
  return NULL;
}

static size_t part_of(size_t budget, struct shard shard) {
  return budget / (size_t)shard.count + ((size_t)shard.index < budget % (size_t)shard.count);
}

latune_status shared_sweep_search(const struct sweep_settings *settings, struct shard shard,
                                  struct sweep_job job, struct db *db,
                                  struct sweep_result *result) {
  latune_status status;
  const struct space *space = &job.runner->tunable->space;
  struct sweep_settings own = *settings;
  char note[NOTE_BYTES];
  bool *share = NULL, has_points = false;
  uint64_t search;
  CHECK(hash_search(&settings->tuning, space, &search));
  const struct run *earlier = find_noted(job.checkpoints, note_of(shard, search, note));
  if (earlier) CHECK(run_extract(earlier, 0, earlier->trial_count, &result->run));
  if (earlier) goto done;
  CHECK(NEW(share, space->point_count));
  for (size_t point = 0; point < space->searched; point++)
    has_points |= share[point] = shard_has_point(&shard, point);
  own.tuning.trials.share = share;
  own.tuning.limits.budget = part_of(settings->tuning.limits.budget, shard);
  if (!has_points || (settings->tuning.limits.budget && !own.tuning.limits.budget))
    own.tuning.approach = APPROACH_RACE;
  own.tuning.skips_race = note;
  status = sweep_key(&own, job, db, result);

done:
  free(share);
  return status;
}

latune_status shared_sweep_is_done(const struct sweep_settings *settings, struct shard shard,
                                   const struct space *space, const struct run_list *checkpoints,
                                   bool *done, char id[33]) {
  char note[NOTE_BYTES];
  uint64_t search, parts = HASH_START;
  TRY(hash_search(&settings->tuning, space, &search));
  *done = true;
  for (shard.index = 0; *done && shard.index < shard.count; shard.index++) {
    const struct run *part = find_noted(checkpoints, note_of(shard, search, note));
    *done = part;
    if (part) parts = hash_text(parts, part->id);
  }
  snprintf(id, 33, "%016" PRIx64 "%016" PRIx64, search, parts);
  return LATUNE_OK;
}
