/* A database may come from anyone, so every index in it is checked. */
#include "db/runs.h"

#include "core/types/run_join.h"
#include "core/types/space_json.h"
#include "db/connection.h"

/* How many winners of other keys a search times besides its own candidates. */
enum { MOST_BORROWED = 16 };

struct reading {
  struct db *db;
  struct run *run;
  int64_t winner_id, default_id, *trial_ids;
  bool has_winner;
  size_t metric_trial; /* metrics come in the order of their trials */
};

static latune_status damaged(const struct reading *reading, const char *what) {
  return FAIL(LATUNE_ERROR_DATABASE, "%s: run %s is damaged (%s); restore the file from a copy",
              reading->db->path, reading->run->id, what);
}

static latune_status read_space(const struct reading *reading, struct db_row *row) {
  struct space *space = &reading->run->space;
  const latune_status status = space_read_knobs(column_text(row, "knobs"), space);
  TRY(status == LATUNE_ERROR_ARGUMENT ? damaged(reading, error_message()) : status);
  const int column = column_index(row, "points");
  const char *points = sqlite3_column_blob(row->statement, column);
  const size_t bytes = (size_t)sqlite3_column_bytes(row->statement, column),
               point_bytes = space->knob_count * sizeof *space->points;
  for (size_t at = 0; point_bytes && at + point_bytes <= bytes; at += point_bytes) {
    uint16_t indices[MAX_KNOBS];
    memcpy(indices, points + at, point_bytes);
    for (size_t i = 0; i < space->knob_count; i++)
      if (indices[i] >= space->knobs[i].count) return damaged(reading, "a point has no such value");
    TRY(space_add_point(space, indices));
  }
  /* A space without knobs has one point, which takes no bytes. */
  if (!point_bytes) TRY(space_add_point(space, (uint16_t[1]){0}));
  space->searched = MIN((size_t)column_integer(row, "searched"), space->point_count);
  return LATUNE_OK;
}

static void read_model(struct db_row *row, struct device_model *model) {
  COLUMN_COPY(model->name, row, "device");
  COLUMN_COPY(model->arch, row, "arch");
  COLUMN_COPY(model->driver, row, "driver");
  COLUMN_COPY(model->compiler, row, "compiler");
  model->processors = (int)column_integer(row, "processors");
  model->clock_khz = (int)column_integer(row, "clock_khz");
  model->l2_bytes = (size_t)column_integer(row, "l2_bytes");
  model->memory_bytes = (size_t)column_integer(row, "memory_bytes");
}

static latune_status read_optional(struct db_row *row, const char *name, char **text) {
  return text_set(text, *column_text(row, name) ? column_text(row, name) : NULL);
}

static latune_status read_run(void *context, struct db_row *row) {
  struct reading *reading = context;
  struct run *run = reading->run;
  *run = (struct run){.source_hash = (uint64_t)column_integer(row, "source_hash"),
                      .flops = column_real(row, "flops"),
                      .bytes = column_real(row, "bytes"),
                      .stated_gflops = column_real(row, "stated_gflops"),
                      .stated_gbytes_per_s = column_real(row, "stated_gbytes_per_s"),
                      .footprint_bytes = column_real(row, "footprint_bytes"),
                      .copy_gbytes_per_s = column_real(row, "copy_gbytes_per_s"),
                      .budget = (size_t)column_integer(row, "budget"),
                      .seed = (uint64_t)column_integer(row, "seed"),
                      .evaluated = (size_t)column_integer(row, "evaluated"),
                      .narrowed = column_integer(row, "narrowed"),
                      .raced = column_integer(row, "raced"),
                      .samples = (int)column_integer(row, "samples"),
                      .disturbed = column_integer(row, "disturbed"),
                      .is_ungated = column_integer(row, "with_host"),
                      .is_sustained = column_integer(row, "sustained"),
                      .met_hard_inputs = column_integer(row, "challenged"),
                      .space_size = (size_t)column_integer(row, "space_size"),
                      .tuning_seconds = column_real(row, "tuning_seconds"),
                      .winner = NO_INDEX,
                      .default_trial = NO_INDEX,
                      .metrics_for_all = column_integer(row, "metrics_for_all")};
  COLUMN_COPY(run->id, row, "uid");
  COLUMN_COPY(run->origin, row, "origin");
  COLUMN_COPY(run->measured_at, row, "measured_at");
  COLUMN_COPY(run->strategy, row, "strategy");
  read_model(row, &run->model);
  reading->winner_id = column_integer(row, "winner_trial");
  reading->has_winner = *column_text(row, "winner_trial");
  reading->default_id = column_integer(row, "default_trial");
  TRY(column_key(row, &run->key));
  TRY(read_optional(row, "description", &run->problem));
  TRY(read_optional(row, "note", &run->note));
  TRY(read_optional(row, "usage", &run->usage));
  TRY(read_optional(row, "objective", &run->objective));
  TRY(words_split(&run->metric_names, column_text(row, "metric_names"), ","));
  return read_space(reading, row);
}

/* The stored space has only the knobs. Hints are in the parameters of the extra points' trials. */
static latune_status read_hints(const struct reading *reading, struct db_row *row, size_t point) {
  struct space *space = &reading->run->space;
  struct hints hints;
  if (point < space->searched) return LATUNE_OK;
  if (params_split(space, column_text(row, "extra_params"), NULL, &hints) != LATUNE_OK)
    return damaged(reading, "a trial has no such hints");
  return space_set_hints(space, point, hints);
}

static latune_status read_trial(void *context, struct db_row *row) {
  struct reading *reading = context;
  struct run *run = reading->run;
  struct trial *trial;
  const int64_t id = column_integer(row, "id");
  if (id == reading->winner_id) run->winner = run->trial_count;
  if (id == reading->default_id) run->default_trial = run->trial_count;
  TRY(GROW(reading->trial_ids, run->trial_count));
  reading->trial_ids[run->trial_count] = id;
  TRY(run_add_trial(run, 0, &trial));
  *trial = (struct trial){.point = (size_t)column_integer(row, "point"),
                          .time_us = column_real(row, "time_us"),
                          .spread_us = column_real(row, "spread_us"),
                          .cold_us = fmax(column_real(row, "cold_us"), 0),
                          .samples = (int)column_integer(row, "samples"),
                          .block = (unsigned)column_integer(row, "block"),
                          .grid = (unsigned)column_integer(row, "grid"),
                          .shared_bytes = (unsigned)column_integer(row, "shared_bytes"),
                          .finalist = column_integer(row, "finalist"),
                          .tied = column_integer(row, "tied"),
                          .compile_us = column_real(row, "compile_us"),
                          .benchmark_us = column_real(row, "benchmark_us"),
                          .objective = column_real(row, "objective")};
  trial->code = (struct code_facts){
      (uint64_t)column_integer(row, "source_hash"), (uint64_t)column_integer(row, "code_hash"),
      (int)column_integer(row, "registers"), (int)column_integer(row, "spill_bytes"),
      (int)column_integer(row, "static_shared_bytes")};
  if (trial->point >= run->space.point_count) return damaged(reading, "a trial has no such point");
  if (trial_status_parse(column_text(row, "status"), &trial->status) != LATUNE_OK)
    return damaged(reading, "a trial has no such status");
  TRY(read_hints(reading, row, trial->point));
  TRY(read_optional(row, "extra", &trial->extra));
  return read_optional(row, "detail", &trial->detail);
}

static latune_status read_metric(void *context, struct db_row *row) {
  struct reading *reading = context;
  struct run *run = reading->run;
  const int64_t id = column_integer(row, "trial_id");
  const size_t index = words_find(&run->metric_names, column_text(row, "name"));
  while (reading->metric_trial < run->trial_count &&
         reading->trial_ids[reading->metric_trial] != id)
    reading->metric_trial++;
  if (reading->metric_trial == run->trial_count || index == run->metric_names.count)
    return damaged(reading, "a counter belongs to nothing");
  return run_add_metric(run, reading->metric_trial, index, column_real(row, "value"));
}

static latune_status read_word(void *words, struct db_row *row) {
  return words_add(words, column_text(row, "word"));
}

static latune_status load(struct db *db, int64_t run_id, bool with_trials, struct run *run) {
  latune_status status;
  struct reading reading = {.db = db, .run = run};
  const struct sql_value *id = BINDINGS(BIND_INTEGER("run_id", run_id));
  *run = (struct run){0};
  CHECK(db_query(db, "run", id, read_run, &reading));
  if (!run->key.kernel) CHECK(damaged(&reading, "its key or space is missing"));
  if (!with_trials) goto done;
  CHECK(db_query(
      db, "run_trials",
      BINDINGS(BIND_INTEGER("run_id", run_id), BIND_INTEGER("searched", run->space.searched)),
      read_trial, &reading));
  if (reading.has_winner && run->winner == NO_INDEX)
    CHECK(damaged(&reading, "its winner is missing"));
  CHECK(db_query(db, "run_metrics", id, read_metric, &reading));
  CHECK(db_query(db, "run_replaces", id, read_word, &run->replaces));
done:
  free(reading.trial_ids);
  return status;
}

latune_status db_load_stored_run(struct db *db, int64_t run_id, struct run *run) {
  return load(db, run_id, true, run);
}

static latune_status join_part(void *context, struct db_row *row) {
  const struct reading *reading = context;
  struct run part;
  latune_status status = load(reading->db, column_integer(row, "id"), true, &part);
  if (status == LATUNE_OK) status = run_join(reading->run, &part);
  run_free(&part);
  return status;
}

latune_status db_load_run(struct db *db, int64_t run_id, struct run *run) {
  TRY(load(db, run_id, true, run));
  return db_query(db, "other_parts", BINDINGS(BIND_INTEGER("run_id", run_id)), join_part,
                  &(struct reading){.db = db, .run = run});
}

latune_status db_load_run_by_id(struct db *db, const char *id, struct run *run) {
  int64_t row;
  *run = (struct run){0};
  TRY(db_query_integer(db, "find_run", BINDINGS(BIND_TEXT("uid", id)), &row));
  return row ? db_load_run(db, row, run) : FAIL(LATUNE_ERROR_DATABASE, "there is no run %s", id);
}

latune_status db_has_run(struct db *db, const char *id, bool *known) {
  int64_t row;
  TRY(db_query_integer(db, "find_run", BINDINGS(BIND_TEXT("uid", id)), &row));
  *known = row != 0;
  return LATUNE_OK;
}

struct listing {
  struct db *db;
  bool with_trials;
  struct run_list *list;
};

static latune_status list_run(void *context, struct db_row *row) {
  const struct listing *listing = context;
  struct run_list *list = listing->list;
  TRY(GROW(list->items, list->count));
  return load(listing->db, column_integer(row, "id"), listing->with_trials,
              &list->items[list->count++]);
}

latune_status db_list_runs(struct db *db, const struct key *key, uint64_t source_hash,
                           enum run_choice choice, struct run_list *list) {
  *list = (struct run_list){0};
  return db_query(db, choice == RUNS_CHECKPOINTS ? "checkpoints" : "standing_runs",
                  BINDINGS(BIND_KEY(key), BIND_INTEGER("source_hash", source_hash)), list_run,
                  &(struct listing){db, choice != RUNS_STANDING_HEADINGS, list});
}

latune_status db_has_later_source(struct db *db, const struct key *key, uint64_t source_hash,
                                  bool *later) {
  int64_t answer;
  TRY(db_query_integer(db, "has_later_source",
                       BINDINGS(BIND_KEY(key), BIND_INTEGER("source_hash", source_hash)), &answer));
  *later = answer != 0;
  return LATUNE_OK;
}

static latune_status read_first_params(void *params, struct db_row *row) {
  return *(char **)params ? LATUNE_OK : text_set(params, column_text(row, "params"));
}

latune_status db_best_params(struct db *db, const struct key *key, uint64_t source_hash,
                             char **params) {
  *params = NULL;
  return db_query(db, "standing_runs",
                  BINDINGS(BIND_KEY(key), BIND_INTEGER("source_hash", source_hash)),
                  read_first_params, params);
}

latune_status db_faults(struct db *db, const struct key *key, uint64_t source_hash,
                        struct words *params) {
  return db_query(db, "key_faults",
                  BINDINGS(BIND_KEY(key), BIND_INTEGER("source_hash", source_hash)), read_word,
                  params);
}

struct known {
  const struct key *key;
  struct words *params;
  size_t borrowed;
};

static latune_status read_known(void *context, struct db_row *row) {
  struct known *known = context;
  const char *params = column_text(row, "params");
  if (!variants_are_kin(column_text(row, "variant"), known->key->variant) ||
      words_find(known->params, params) < known->params->count)
    return LATUNE_OK;
  known->borrowed += !column_integer(row, "own");
  return known->borrowed <= MOST_BORROWED ? words_add(known->params, params) : LATUNE_OK;
}

latune_status db_known_winners(struct db *db, const struct key *key, struct words *params) {
  return db_query(db, "known_winners", BINDINGS(BIND_KEY(key)), read_known,
                  &(struct known){key, params, 0});
}
