/* Storing a run. */
#include "core/space_json.h"
#include "db/directory.h"
#include "db/query.h"

#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "points are stored as they lie in memory");

struct row_ids {
  int64_t key, space, run, first_trial;
};

static latune_status find_or_add(struct db *db, const char *find, const char *add,
                                 const struct binding *bindings, int64_t *id) {
  TRY(db_query_integer(db, find, bindings, id));
  if (*id) return LATUNE_OK;
  TRY(db_query(db, add, bindings, NULL, NULL));
  *id = sqlite3_last_insert_rowid(db->connection);
  return LATUNE_OK;
}

static latune_status intern_space(struct db *db, const struct space *space, int64_t *id) {
  const size_t bytes = space->point_count * space->knob_count * sizeof *space->points;
  char *knobs;
  TRY(space_write_knobs(space, &knobs));
  const latune_status status = find_or_add(
      db, "find_space", "add_space",
      BINDINGS(BIND_INTEGER("hash", hash_bytes(hash_text(HASH_START, knobs), space->points, bytes)),
               BIND_INTEGER("searched", space->searched), BIND_TEXT("knobs", knobs),
               BIND_BLOB("points", space->points, bytes)),
      id);
  free(knobs);
  return status;
}

static latune_status add_run_row(struct db *db, const struct run *run, struct row_ids *ids) {
  latune_status status;
  static const struct trial none = {.time_us = NAN, .spread_us = NAN};
  const struct trial *winner = run->winner == NO_INDEX ? &none : &run->trials[run->winner];
  const struct trial *standard =
      run->default_trial == NO_INDEX ? &none : &run->trials[run->default_trial];
  const struct device_model *model = &run->model;
  char *params = NULL, *metric_names = NULL;
  size_t ties = 0;
  for (size_t i = 0; i < run->trial_count; i++) ties += run->trials[i].tied && i != run->winner;
  if (winner != &none) CHECK(space_params(&run->space, winner->point, &params));
  CHECK(words_join(&run->metric_names, ",", &metric_names));
  const struct binding bindings[] = {
      BIND_TEXT("uid", run->id),
      BIND_INTEGER("key_id", ids->key),
      BIND_INTEGER("space_id", ids->space),
      BIND_TEXT("origin", run->origin),
      BIND_TEXT("measured_at", run->measured_at),
      BIND_INTEGER("source_hash", run->source_hash),
      BIND_INTEGER("disturbed", run->disturbed),
      BIND_INTEGER("partial", run_is_partial(run)),
      BIND_IF(winner != &none, "winner_trial", (size_t)ids->first_trial + run->winner),
      BIND_IF(standard != &none, "default_trial", (size_t)ids->first_trial + run->default_trial),
      BIND_TEXT("params", params),
      BIND_REAL("time_us", winner->time_us),
      BIND_REAL("spread_us", winner->spread_us),
      BIND_REAL("default_time_us", standard->time_us),
      BIND_INTEGER("ties", ties),
      BIND_REAL("flops", run->flops),
      BIND_REAL("bytes", run->bytes),
      BIND_REAL("stated_gflops", run->stated_gflops),
      BIND_REAL("stated_gbytes_per_s", run->stated_gbytes_per_s),
      BIND_REAL("footprint_bytes", run->footprint_bytes),
      BIND_TEXT("arch", model->arch),
      BIND_TEXT("driver", model->driver),
      BIND_TEXT("compiler", model->compiler),
      BIND_UNLESS_ZERO("processors", model->processors),
      BIND_UNLESS_ZERO("clock_khz", model->clock_khz),
      BIND_UNLESS_ZERO("l2_bytes", model->l2_bytes),
      BIND_UNLESS_ZERO("memory_bytes", model->memory_bytes),
      BIND_REAL("copy_gbytes_per_s", run->copy_gbytes_per_s),
      BIND_TEXT("strategy", run->strategy),
      BIND_UNLESS_ZERO("budget", run->budget),
      BIND_INTEGER("seed", run->seed),
      BIND_INTEGER("evaluated", run->evaluated),
      BIND_INTEGER("narrowed", run->narrowed),
      BIND_INTEGER("raced", run->raced),
      BIND_UNLESS_ZERO("samples", run->samples),
      BIND_REAL("tuning_seconds", run->tuning_seconds),
      BIND_TEXT("metric_names", metric_names),
      BIND_INTEGER("metrics_for_all", run->metrics_for_all),
      {0}};
  CHECK(db_query(db, "add_run", bindings, NULL, NULL));
  ids->run = sqlite3_last_insert_rowid(db->connection);
done:
  free(metric_names);
  free(params);
  return status;
}

static latune_status add_trial(struct db *db, const struct run *run, size_t index,
                               const struct row_ids *ids) {
  const struct trial *trial = &run->trials[index];
  char *params;
  int64_t config;
  TRY(space_params(&run->space, trial->point, &params));
  const latune_status status =
      find_or_add(db, "find_config", "add_config", BINDINGS(BIND_TEXT("params", params)), &config);
  free(params);
  TRY(status);
  const struct binding bindings[] = {BIND_INTEGER("id", (size_t)ids->first_trial + index),
                                     BIND_INTEGER("run_id", ids->run),
                                     BIND_INTEGER("point", trial->point),
                                     BIND_INTEGER("config_id", config),
                                     BIND_TEXT("status", trial_status_name(trial->status)),
                                     BIND_TEXT("detail", trial->detail),
                                     BIND_TEXT("extra", trial->extra),
                                     BIND_REAL("time_us", trial->time_us),
                                     BIND_REAL("spread_us", trial->spread_us),
                                     BIND_UNLESS_ZERO("samples", trial->samples),
                                     BIND_UNLESS_ZERO("block", trial->block),
                                     BIND_UNLESS_ZERO("grid", trial->grid),
                                     BIND_IF(trial->grid, "shared_bytes", trial->shared_bytes),
                                     BIND_INTEGER("finalist", trial->finalist),
                                     BIND_INTEGER("tied", trial->tied),
                                     BIND_REAL("compile_us", trial->compile_us),
                                     BIND_REAL("benchmark_us", trial->benchmark_us),
                                     {0}};
  return db_query(db, "add_trial", bindings, NULL, NULL);
}

latune_status db_has_run(struct db *db, const char *id, bool *known) {
  int64_t row;
  TRY(db_query_integer(db, "find_run", BINDINGS(BIND_TEXT("uid", id)), &row));
  *known = row != 0;
  return LATUNE_OK;
}

latune_status db_insert_run(struct db *db, const struct run *run) {
  struct row_ids ids;
  bool known;
  TRY(db_has_run(db, run->id, &known));
  if (known) return LATUNE_OK;
  TRY(db_query_integer(db, "intern_key", BINDINGS(BIND_KEY(&run->key)), &ids.key));
  TRY(intern_space(db, &run->space, &ids.space));
  TRY(db_query_integer(db, "next_trial", NULL, &ids.first_trial));
  TRY(add_run_row(db, run, &ids));
  for (size_t i = 0; i < run->trial_count; i++) TRY(add_trial(db, run, i, &ids));
  for (size_t i = 0; i < run->metric_count; i++) {
    const struct metric *metric = &run->metrics[i];
    TRY(db_query(db, "add_metric",
                 BINDINGS(BIND_INTEGER("trial_id", (size_t)ids.first_trial + metric->trial),
                          BIND_TEXT("name", run->metric_names.items[metric->name]),
                          BIND_REAL("value", metric->value)),
                 NULL, NULL));
  }
  return LATUNE_OK;
}

latune_status db_add_runs(struct db *db, const struct run *runs, size_t count) {
  latune_status status = LATUNE_OK;
  if (db->is_directory) TRY(directory_publish(db, runs, count));
  TRY(db_execute(db, "BEGIN IMMEDIATE"));
  for (size_t i = 0; i < count && status == LATUNE_OK; i++) status = db_insert_run(db, &runs[i]);
  return db_finish(db, status);
}
