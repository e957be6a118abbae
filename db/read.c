/* Reading runs back. A database may come from anyone, so every index in it is checked. */
#include "core/space_json.h"
#include "db/query.h"

struct reading {
  struct db *db;
  struct run *run;
  int64_t winner_id, default_id, *trial_ids;
  bool has_winner;
  size_t metric_trial; /* metrics come in the order of their trials */
  run_visitor *visit;
  void *context;
};

static latune_status damaged(const struct reading *reading, const char *what) {
  return FAIL(LATUNE_ERROR_DATABASE, "%s: run %s is damaged (%s); restore the file from a copy",
              reading->db->path, reading->run->id, what);
}

static latune_status read_space(const struct reading *reading, sqlite3_stmt *row) {
  struct space *space = &reading->run->space;
  const latune_status status = space_read_knobs(column_text(row, "knobs"), space);
  TRY(status == LATUNE_ERROR_ARGUMENT ? damaged(reading, error_message()) : status);
  const int column = column_index(row, "points");
  const char *points = sqlite3_column_blob(row, column);
  const size_t bytes = (size_t)sqlite3_column_bytes(row, column),
               point_bytes = space->knob_count * sizeof *space->points;
  for (size_t at = 0; point_bytes && at + point_bytes <= bytes; at += point_bytes) {
    uint16_t indices[MAX_KNOBS];
    memcpy(indices, points + at, point_bytes);
    for (size_t i = 0; i < space->knob_count; i++)
      if (indices[i] >= space->knobs[i].count) return damaged(reading, "a point has no such value");
    TRY(space_add_point(space, indices));
  }
  space->searched = MIN((size_t)column_integer(row, "searched"), space->point_count);
  return LATUNE_OK;
}

static void read_model(sqlite3_stmt *row, struct device_model *model) {
  COLUMN_COPY(model->name, row, "device");
  COLUMN_COPY(model->arch, row, "arch");
  COLUMN_COPY(model->driver, row, "driver");
  COLUMN_COPY(model->compiler, row, "compiler");
  model->processors = (int)column_integer(row, "processors");
  model->clock_khz = (int)column_integer(row, "clock_khz");
  model->l2_bytes = (size_t)column_integer(row, "l2_bytes");
  model->memory_bytes = (size_t)column_integer(row, "memory_bytes");
}

static latune_status read_run(void *context, sqlite3_stmt *row) {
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
  TRY(words_split(&run->metric_names, column_text(row, "metric_names"), ","));
  return read_space(reading, row);
}

static latune_status read_trial(void *context, sqlite3_stmt *row) {
  struct reading *reading = context;
  struct run *run = reading->run;
  struct trial *trial;
  const int64_t id = column_integer(row, "id");
  const char *detail = column_text(row, "detail"), *extra = column_text(row, "extra");
  if (id == reading->winner_id) run->winner = run->trial_count;
  if (id == reading->default_id) run->default_trial = run->trial_count;
  TRY(GROW(reading->trial_ids, run->trial_count));
  reading->trial_ids[run->trial_count] = id;
  TRY(run_add_trial(run, 0, &trial));
  *trial = (struct trial){.point = (size_t)column_integer(row, "point"),
                          .time_us = column_real(row, "time_us"),
                          .spread_us = column_real(row, "spread_us"),
                          .samples = (int)column_integer(row, "samples"),
                          .block = (unsigned)column_integer(row, "block"),
                          .grid = (unsigned)column_integer(row, "grid"),
                          .shared_bytes = (unsigned)column_integer(row, "shared_bytes"),
                          .finalist = column_integer(row, "finalist"),
                          .tied = column_integer(row, "tied"),
                          .compile_us = column_real(row, "compile_us"),
                          .benchmark_us = column_real(row, "benchmark_us")};
  if (trial->point >= run->space.point_count) return damaged(reading, "a trial has no such point");
  if (trial_status_parse(column_text(row, "status"), &trial->status) != LATUNE_OK)
    return damaged(reading, "a trial has no such status");
  if (*extra) TRY(ALLOCATED(trial->extra = strdup(extra)));
  return *detail ? ALLOCATED(trial->detail = strdup(detail)) : LATUNE_OK;
}

static latune_status read_metric(void *context, sqlite3_stmt *row) {
  struct reading *reading = context;
  struct run *run = reading->run;
  const int64_t id = column_integer(row, "trial_id");
  const char *name = column_text(row, "name");
  size_t index = 0;
  while (reading->metric_trial < run->trial_count &&
         reading->trial_ids[reading->metric_trial] != id)
    reading->metric_trial++;
  while (index < run->metric_names.count && strcmp(run->metric_names.items[index], name) != 0)
    index++;
  if (reading->metric_trial == run->trial_count || index == run->metric_names.count)
    return damaged(reading, "a counter belongs to nothing");
  return run_add_metric(run, reading->metric_trial, index, column_real(row, "value"));
}

latune_status db_load_run(struct db *db, int64_t run_id, struct run *run) {
  latune_status status;
  struct reading reading = {.db = db, .run = run};
  const struct binding *bindings = BINDINGS(BIND_INTEGER("run_id", run_id));
  *run = (struct run){0};
  CHECK(db_query(db, "run", bindings, read_run, &reading));
  if (!run->key.kernel) CHECK(damaged(&reading, "its key or space is missing"));
  CHECK(db_query(db, "run_trials", bindings, read_trial, &reading));
  if (reading.has_winner && run->winner == NO_INDEX)
    CHECK(damaged(&reading, "its winner is missing"));
  CHECK(db_query(db, "run_metrics", bindings, read_metric, &reading));
done:
  free(reading.trial_ids);
  return status;
}

static latune_status visit_search(void *context, sqlite3_stmt *row) {
  struct reading *reading = context;
  latune_status status = read_run(reading, row);
  if (status == LATUNE_OK) status = reading->visit(reading->context, reading->run);
  run_free(reading->run);
  return status;
}

latune_status db_each_search(struct db *db, const struct key *key, uint64_t source_hash,
                             run_visitor *visit, void *context) {
  struct run run;
  struct reading reading = {.db = db, .run = &run, .visit = visit, .context = context};
  return db_query(db, "searches", BINDINGS(BIND_KEY(key), BIND_INTEGER("source_hash", source_hash)),
                  visit_search, &reading);
}

static latune_status read_params(void *params, sqlite3_stmt *row) {
  return words_add(params, column_text(row, "params"));
}

latune_status db_faults(struct db *db, const struct key *key, uint64_t source_hash,
                        struct words *params) {
  return db_query(db, "key_faults",
                  BINDINGS(BIND_KEY(key), BIND_INTEGER("source_hash", source_hash)), read_params,
                  params);
}

latune_status db_known_winners(struct db *db, const struct key *key, struct words *params) {
  return db_query(db, "known_winners", BINDINGS(BIND_KEY_BUT_DEVICE(key)), read_params, params);
}
