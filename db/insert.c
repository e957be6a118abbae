#include "db/insert.h"

#include "core/base/words.h"
#include "core/types/space_json.h"
#include "db/connection.h"
#include "db/runs.h"

#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "points are stored as they lie in memory");

struct row_ids {
  int64_t key, space, run, first_trial;
};

static latune_status find_or_add(struct db *db, const char *find, const char *add,
                                 const struct sql_value *bindings, int64_t *id) {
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
  if (winner != &none) CHECK(space_params(&run->space, winner->point, &params));
  CHECK(words_join(&run->metric_names, ",", &metric_names));
  const struct sql_value bindings[] = {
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
      BIND_INTEGER("ties", run_ties(run)),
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

static latune_status add_trial_context(struct db *db, const struct trial *trial, int64_t trial_id) {
  const struct code_facts *code = &trial->code;
  if (!code->source_hash && !code->registers && isnan(trial->objective)) return LATUNE_OK;
  const struct sql_value values[] = {
      BIND_INTEGER("trial_id", trial_id),
      BIND_UNLESS_ZERO("source_hash", code->source_hash),
      BIND_UNLESS_ZERO("code_hash", code->code_hash),
      BIND_UNLESS_ZERO("registers", code->registers),
      BIND_IF(code->registers, "spill_bytes", code->spill_bytes),
      BIND_IF(code->registers, "static_shared_bytes", code->static_shared_bytes),
      BIND_REAL("objective", trial->objective),
      {0}};
  return db_query(db, "add_trial_context", values, NULL, NULL);
}

/* The part of a trial's detail that may be stored, as core/base/error.h has it. */
static const char *stored_detail(const char *detail, char text[ERROR_MESSAGE_BYTES]) {
  if (!detail) return NULL;
  snprintf(text, ERROR_MESSAGE_BYTES, "%.*s", (int)strcspn(detail, "\n"), detail);
  char *mark = strstr(text, SHOWN_ONLY);
  if (mark) *mark = '\0';
  return text;
}

static latune_status add_trial(struct db *db, const struct run *run, size_t index,
                               const struct row_ids *ids) {
  const struct trial *trial = &run->trials[index];
  char *params, detail[ERROR_MESSAGE_BYTES];
  int64_t config;
  TRY(space_params(&run->space, trial->point, &params));
  const latune_status status =
      find_or_add(db, "find_config", "add_config", BINDINGS(BIND_TEXT("params", params)), &config);
  free(params);
  TRY(status);
  const struct sql_value bindings[] = {BIND_INTEGER("id", (size_t)ids->first_trial + index),
                                       BIND_INTEGER("run_id", ids->run),
                                       BIND_INTEGER("point", trial->point),
                                       BIND_INTEGER("config_id", config),
                                       BIND_TEXT("status", trial_status_name(trial->status)),
                                       BIND_TEXT("detail", stored_detail(trial->detail, detail)),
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
  TRY(db_query(db, "add_trial", bindings, NULL, NULL));
  const int64_t id = ids->first_trial + (int64_t)index;
  if (trial->cold_us > 0)
    TRY(db_query(db, "add_cold_time",
                 BINDINGS(BIND_INTEGER("trial_id", id), BIND_REAL("cold_us", trial->cold_us)), NULL,
                 NULL));
  return add_trial_context(db, trial, id);
}

static latune_status add_run_timing(struct db *db, const struct run *run, int64_t run_id,
                                    const struct trial *winner, const struct trial *standard) {
  const double cold_us = trial_cold_us(winner), default_cold_us = trial_cold_us(standard);
  if (isnan(cold_us) && !run->is_ungated && !run->is_sustained) return LATUNE_OK;
  const struct sql_value values[] = {
      BIND_INTEGER("run_id", run_id),
      BIND_REAL("cold_us", cold_us),
      BIND_REAL("default_cold_us", default_cold_us),
      BIND_REAL("share", sqrt(winner->time_us / standard->time_us * cold_us / default_cold_us)),
      BIND_INTEGER("with_host", run->is_ungated),
      BIND_INTEGER("sustained", run->is_sustained),
      {0}};
  return db_query(db, "add_run_timing", values, NULL, NULL);
}

static latune_status add_run_context(struct db *db, const struct run *run, int64_t run_id) {
  const struct trial none = trial_at(0);
  const struct trial *winner = run->winner == NO_INDEX ? &none : &run->trials[run->winner];
  const struct trial *standard =
      run->default_trial == NO_INDEX ? &none : &run->trials[run->default_trial];
  const bool is_sample = run->space_size > run->space.searched;
  int64_t problem = 0;
  if (run->problem)
    TRY(find_or_add(db, "find_problem", "add_problem",
                    BINDINGS(BIND_TEXT("description", run->problem)), &problem));
  const struct sql_value values[] = {
      BIND_INTEGER("run_id", run_id),
      BIND_UNLESS_ZERO("problem_id", problem),
      BIND_IF(is_sample, "space_size", run->space_size),
      BIND_TEXT("note", run->note),
      BIND_TEXT("usage", run->usage),
      BIND_TEXT("objective", run->objective),
      BIND_REAL("winner_objective", winner->objective),
      BIND_REAL("default_objective", standard->objective),
      BIND_UNLESS_ZERO("winner_source_hash", winner->code.source_hash),
      {0}};
  TRY(db_query(db, "add_run_context", values, NULL, NULL));
  if (run->met_hard_inputs)
    TRY(db_query(db, "add_challenged_run",
                 (struct sql_value[]){BIND_INTEGER("run_id", run_id), {0}}, NULL, NULL));
  return add_run_timing(db, run, run_id, winner, standard);
}

static latune_status replace(struct db *db, int64_t run_id, const char *id) {
  const struct sql_value *uid = BINDINGS(BIND_TEXT("uid", id));
  int64_t space;
  TRY(db_query(db, "add_replacement",
               BINDINGS(BIND_INTEGER("run_id", run_id), BIND_TEXT("uid", id)), NULL, NULL));
  TRY(db_query_integer(db, "checkpoint_space", uid, &space));
  if (!space) return LATUNE_OK;
  TRY(db_query(db, "drop_checkpoint", uid, NULL, NULL));
  return db_query(db, "drop_unused_space", BINDINGS(BIND_INTEGER("id", space)), NULL, NULL);
}

static latune_status add_trials(struct db *db, const struct run *run, const struct row_ids *ids) {
  for (size_t i = 0; i < run->trial_count; i++) TRY(add_trial(db, run, i, ids));
  for (size_t i = 0; i < run->metric_count; i++) {
    const struct metric *metric = &run->metrics[i];
    TRY(db_query(db, "add_metric",
                 BINDINGS(BIND_INTEGER("trial_id", (size_t)ids->first_trial + metric->trial),
                          BIND_TEXT("name", run->metric_names.items[metric->name]),
                          BIND_REAL("value", metric->value)),
                 NULL, NULL));
  }
  return LATUNE_OK;
}

/* Trials are in the order of their ids, so those that were there already are written again too. */
latune_status db_restore_trials(struct db *db, int64_t run_id, const struct run *run) {
  struct row_ids ids = {.run = run_id};
  TRY(db_query_integer(db, "next_trial", NULL, &ids.first_trial));
  TRY(add_trials(db, run, &ids));
  TRY(db_query(db, "drop_rewritten_trials",
               BINDINGS(BIND_INTEGER("run_id", run_id), BIND_INTEGER("first", ids.first_trial)),
               NULL, NULL));
  return db_query(
      db, "set_chosen_trials",
      BINDINGS(BIND_INTEGER("run_id", run_id),
               BIND_IF(run->winner != NO_INDEX, "winner", (size_t)ids.first_trial + run->winner),
               BIND_IF(run->default_trial != NO_INDEX, "default",
                       (size_t)ids.first_trial + run->default_trial)),
      NULL, NULL);
}

latune_status db_insert_run(struct db *db, const struct run *run) {
  struct row_ids ids;
  int64_t replacements = 0;
  bool known;
  TRY(db_has_run(db, run->id, &known));
  if (strcmp(run->origin, ORIGIN_CHECKPOINT) == 0)
    TRY(db_query_integer(db, "replacements", BINDINGS(BIND_TEXT("uid", run->id)), &replacements));
  if (known || replacements) return LATUNE_OK;
  TRY(find_or_add(db, "find_key", "add_key", BINDINGS(BIND_KEY(&run->key)), &ids.key));
  TRY(intern_space(db, &run->space, &ids.space));
  TRY(db_query_integer(db, "next_trial", NULL, &ids.first_trial));
  TRY(add_run_row(db, run, &ids));
  TRY(add_run_context(db, run, ids.run));
  TRY(add_trials(db, run, &ids));
  for (size_t i = 0; i < run->replaces.count; i++)
    TRY(replace(db, ids.run, run->replaces.items[i]));
  return LATUNE_OK;
}

latune_status db_insert_runs(struct db *db, const struct run *runs, size_t count) {
  latune_status status = LATUNE_OK;
  TRY(db_execute(db, "BEGIN IMMEDIATE"));
  for (size_t i = 0; i < count && status == LATUNE_OK; i++) status = db_insert_run(db, &runs[i]);
  return db_finish(db, status);
}
