#include "tuner/replay.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/table.h"
#include "core/csv.h"
#include "core/space_json.h"

#include <json.h>
#include <limits.h>
#include <math.h>

struct session {
  struct db *db;
  struct replay_request request;
  char label[96];
  bool transfer, storing;
  FILE *trace;
  json_object *results;
};

static void write_key(FILE *file, const struct key *key) {
  const char *const texts[] = {key->device, key->kernel, key->volume, key->precision, key->variant};
  for (size_t i = 0; i < COUNT_OF(texts); i++) csv_text(file, texts[i], ',');
}

static latune_status write_trace(const struct session *session, const struct run *run,
                                 const struct replay *replay) {
  const double optimum_us = run_best_time(run);
  for (size_t repeat = 0; repeat < session->request.repeats; repeat++) {
    const size_t *tried = replay->trials + repeat * replay->steps;
    struct replay_progress progress = {.best_us = NAN};
    for (size_t step = 0; step < replay->steps && tried[step] != NO_INDEX; step++) {
      const struct trial *trial = &run->trials[tried[step]];
      char *params;
      TRY(space_params(&run->space, trial->point, &params));
      replay_advance(&progress, trial, optimum_us);
      write_key(session->trace, &run->key);
      fprintf(session->trace, "%zu,%zu,", repeat + 1, step + 1);
      csv_text(session->trace, params, ',');
      csv_text(session->trace, trial_status_name(trial->status), ',');
      const double numbers[] = {trial->time_us, progress.best_us, progress.fraction,
                                progress.seconds};
      for (size_t i = 0; i < COUNT_OF(numbers); i++)
        csv_number(session->trace, numbers[i], i + 1 < COUNT_OF(numbers) ? ',' : '\n');
      free(params);
    }
  }
  return LATUNE_OK;
}

static latune_status add_result(struct session *session, const struct run *run,
                                const struct replay *replay) {
  const struct curve_point *last = &replay->curve[replay->steps - 1];
  const char *const texts[][2] = {{"device", run->key.device},       {"arch", run->model.arch},
                                  {"kernel", run->key.kernel},       {"volume", run->key.volume},
                                  {"precision", run->key.precision}, {"variant", run->key.variant},
                                  {"strategy", session->label}};
  const struct {
    const char *name;
    double value;
    bool whole;
  } numbers[] = {{"points", (double)replay->points, true},
                 {"budget", (double)session->request.budget, true},
                 {"repeats", (double)session->request.repeats, true},
                 {"optimum_us", run_best_time(run), false},
                 {"fraction_of_optimum", last->fraction, false},
                 {"standard_error", last->standard_error, false},
                 {"simulated_seconds", last->seconds, false}};
  json_object *result = json_object_new_object();
  TRY(ALLOCATED(result && json_object_array_add(session->results, result) == 0));
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    json_object_object_add(result, texts[i][0], json_object_new_string(texts[i][1]));
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    json_object_object_add(result, numbers[i].name,
                           numbers[i].whole ? json_object_new_int64((int64_t)numbers[i].value)
                           : isfinite(numbers[i].value) ? json_object_new_double(numbers[i].value)
                                                        : NULL);
  return LATUNE_OK;
}

/* The results are worth having from a database that cannot be written, too. */
static void store_curve(struct session *session, int64_t run_id, const struct replay *replay) {
  struct curve curve = {.repeats = session->request.repeats,
                        .seed = session->request.seed,
                        .points = replay->curve,
                        .count = replay->steps};
  memcpy(curve.strategy, session->label, sizeof curve.strategy);
  if (!session->storing || db_add_curve(session->db, run_id, &curve) == LATUNE_OK) return;
  fprintf(stderr, "latune: warning: the curves are not stored: %s\n", error_message());
  session->storing = false;
}

static latune_status replay_key(struct session *session, const struct tuning *tuning,
                                double *strategy_us) {
  latune_status status;
  struct run run;
  struct replay replay = {0};
  struct sources sources = {0};
  struct replay_request request = session->request;
  request.sources = &sources;
  CHECK(db_load_run(session->db, tuning->run_id, &run));
  if (run.winner == NO_INDEX)
    CHECK(FAIL(LATUNE_ERROR_DATABASE, "a run has no trials; restore the database from a copy"));
  warn_unless_research_quality(&run);
  if (session->transfer) CHECK(sources_load(session->db, &run.key, &sources));
  CHECK(replay_run(&run, &request, &replay));
  *strategy_us = fmax(*strategy_us, replay.strategy_us);
  if (session->trace) CHECK(write_trace(session, &run, &replay));
  CHECK(add_result(session, &run, &replay));
  store_curve(session, tuning->run_id, &replay);
done:
  replay_free(&replay);
  sources_free(&sources);
  run_free(&run);
  return status;
}

static double number_in(json_object *result, const char *name) {
  json_object *value = json_object_object_get(result, name);
  return value ? json_object_get_double(value) : NAN;
}

static latune_status print_table(json_object *results) {
  static const char *const texts[] = {"device",    "kernel",  "volume",
                                      "precision", "variant", "points"};
  const size_t count = json_object_array_length(results);
  struct table table = {.alignment = "lllllrrrr"};
  double total = 0, variance = 0;
  table_headings(&table, "device,kernel,volume,precision,variant,points,fraction of "
                         "optimum,standard error,simulated time");
  for (size_t i = 0; i < count; i++) {
    json_object *result = json_object_array_get_idx(results, i);
    for (size_t c = 0; c < COUNT_OF(texts); c++)
      table_cell(&table, "%s", json_object_get_string(json_object_object_get(result, texts[c])));
    table_number(&table, 4, number_in(result, "fraction_of_optimum"), "");
    table_number(&table, 4, number_in(result, "standard_error"), "");
    table_number(&table, 2, number_in(result, "simulated_seconds"), " s");
    total += number_in(result, "fraction_of_optimum");
    variance += pow(number_in(result, "standard_error"), 2);
  }
  if (count > 1) {
    for (size_t c = 0; c < COUNT_OF(texts); c++) table_cell(&table, "%s", c ? "" : "mean");
    table_number(&table, 4, total / (double)count, "");
    table_number(&table, 4, sqrt(variance) / (double)count, "");
    table_cell(&table, "%s", "");
  }
  return table_print(&table);
}

static latune_status read_request(const struct arguments *arguments, struct strategy *strategy,
                                  struct session *session) {
  long long budget = 100, repeats = 100, seed = 1;
  char name[80];
  TRY(read_strategy(arguments, "auto", strategy));
  TRY(option_integer(arguments, "budget", 1, INT_MAX, &budget));
  TRY(option_integer(arguments, "repeats", 1, MAX_REPLAY_STEPS, &repeats));
  TRY(option_integer(arguments, "seed", 0, LLONG_MAX, &seed));
  session->request =
      (struct replay_request){strategy, (size_t)budget, (size_t)repeats, (uint64_t)seed, NULL};
  session->transfer = option_given(arguments, "transfer");
  snprintf(session->label, sizeof session->label, "%s%s",
           strategy_describe(strategy, name, sizeof name),
           session->transfer ? " with transfer" : "");
  return LATUNE_OK;
}

static latune_status run(const struct arguments *arguments) {
  static const char *const formats[] = {"table", "json"};
  latune_status status;
  struct filter filter;
  struct strategy strategy;
  struct session session = {.storing = true, .results = json_object_new_array()};
  struct tuning_list list = {0};
  struct output trace = {0};
  size_t format = 0;
  double strategy_us = 0;
  CHECK(read_filter(arguments, &filter));
  CHECK(ALLOCATED(session.results));
  CHECK(option_choice(arguments, "format", NAME_TABLE(formats), &format));
  CHECK(read_request(arguments, &strategy, &session));
  CHECK(open_database(arguments, DB_READ, &session.db));
  CHECK(db_require_tunings(session.db, &filter, &list));
  CHECK(output_open(arguments, "trace", &trace));
  session.trace = trace.file;
  if (trace.file)
    fputs("device,kernel,volume,precision,variant,repeat,step,params,status,time_us,best_time_us,"
          "fraction_of_optimum,simulated_seconds\n",
          trace.file);
  for (size_t i = 0; i < list.count; i++) CHECK(replay_key(&session, &list.items[i], &strategy_us));
  fprintf(stderr, "%s took at most %.3g us a step, averaged over a key's replay\n", session.label,
          strategy_us);
  if (format == 0)
    CHECK(print_table(session.results));
  else
    puts(json_object_to_json_string_ext(session.results,
                                        JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED));
done:
  status = output_close(&trace, status);
  json_object_put(session.results);
  tuning_list_free(&list);
  db_close(session.db);
  filter_free(&filter);
  return status;
}

static const struct option_spec options[] = {
    {"strategy", "NAME", "from `latune list strategies` (default: auto, or the plugin's)"},
    {"budget", "N", "distinct candidates for each search, failed ones too (default: 100)"},
    {"repeats", "N", "searches to average (default: 100)"},
    STRATEGY_OPTIONS,
    {"trace", "FILE", "write a CSV row for each repeat and step"},
    {"format", "NAME", "table or json (default: table)"},
    FILTER_OPTIONS,
    DB_OPTION,
    {0}};

const struct command replay_command = {
    "latune replay", "", "Run a search strategy on recorded trials", 0, 0, options, run};
