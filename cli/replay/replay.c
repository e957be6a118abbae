#include "tuner/replay/replay.h"
#include "cli/common/json_output.h"
#include "cli/common/messages.h"
#include "cli/common/options.h"
#include "cli/common/output.h"
#include "cli/replay/output.h"
#include "core/base/parsing.h"
#include "core/base/replacement.h"
#include "db/filter.h"

#include <limits.h>
#include <math.h>

struct session {
  struct db *db;
  struct tune_settings settings;
  size_t repeats;
  char label[160];
  bool transfer, storing;
  FILE *trace;
  json_object *results;
};

/* The results are worth having from a database that cannot be written, too. */
static void store_curve(struct session *session, int64_t run_id, const struct replay *replay) {
  struct curve curve = {.repeats = session->repeats,
                        .seed = session->settings.limits.seed,
                        .points = replay->curve,
                        .count = replay->steps};
  snprintf(curve.strategy, sizeof curve.strategy, "%.*s", (int)sizeof curve.strategy - 1,
           session->label);
  if (!session->storing || db_add_curve(session->db, run_id, &curve) == LATUNE_OK) return;
  print_warning("the curves are not stored: %s", error_message());
  session->storing = false;
}

static latune_status replay_key(struct session *session, const struct tuning *tuning,
                                double *strategy_us) {
  latune_status status;
  struct run run;
  struct replay replay = {0};
  struct donors donors = {0};
  struct tune_settings settings = session->settings;
  settings.donors = &donors;
  CHECK(db_load_run(session->db, tuning->run_id, &run));
  if (run.winner == NO_INDEX)
    CHECK(FAIL(LATUNE_ERROR_DATABASE, "a run has no trials; restore the database from a copy"));
  if (!(run_best_time(&run) > 0) && run.objective)
    CHECK(FAIL(LATUNE_ERROR_DATABASE, "a replay needs times, and %.200s has none", run.key.kernel));
  if (run.objective)
    print_warning("a replay of %.200s seeks the least time, not its objective", run.key.kernel);
  warn_unless_research_quality(&run);
  if (session->transfer) CHECK(donors_load(session->db, &run.key, &donors));
  CHECK(replay_begin(&run, &settings, 0, NULL, &replay));
  CHECK(replay_repeat(&replay, session->repeats));
  *strategy_us = fmax(*strategy_us, replay.strategy_us);
  if (session->trace) CHECK(trace_write(session->trace, &replay));
  CHECK(replay_results_add(session->results, session->label, &replay));
  store_curve(session, tuning->run_id, &replay);
done:
  replay_free(&replay);
  donors_free(&donors);
  run_free(&run);
  return status;
}

static latune_status read_request(const struct arguments *arguments, struct session *session) {
  struct strategy *strategy = &session->settings.strategy;
  long long budget = 100, repeats = 100, seed = 1, batch = 1;
  char name[80], batches[40] = "";
  TRY(read_strategy(arguments, "auto", strategy));
  TRY(option_integer(arguments, "budget", 1, INT_MAX, &budget));
  TRY(option_integer(arguments, "repeats", 1, MAX_REPLAY_STEPS, &repeats));
  TRY(option_integer(arguments, "seed", 0, LLONG_MAX, &seed));
  TRY(option_integer(arguments, "batch", 1, 1024, &batch));
  session->settings.limits =
      (struct search_limits){(size_t)budget, (size_t)batch, .seed = (uint64_t)seed};
  session->repeats = (size_t)repeats;
  session->transfer = option_given(arguments, "transfer");
  if (batch > 1) snprintf(batches, sizeof batches, " in batches of %lld", batch);
  snprintf(session->label, sizeof session->label, "%s%s%s",
           strategy_describe(strategy, name, sizeof name),
           session->transfer ? " with transfer" : "", batches);
  return LATUNE_OK;
}

static latune_status run(const struct arguments *arguments) {
  static const char *const formats[] = {"table", "json"};
  latune_status status;
  struct filter filter;
  struct session session = {.storing = true, .results = json_object_new_array()};
  struct tuning_list list = {0};
  struct replacement trace = {0};
  size_t format = 0;
  double strategy_us = 0;
  CHECK(read_filter(arguments, &filter));
  CHECK(ALLOCATED(session.results));
  CHECK(option_choice(arguments, "format", NAME_TABLE(formats), &format));
  CHECK(read_request(arguments, &session));
  CHECK(open_database(arguments, DB_UPDATE, &session.db));
  CHECK(db_require_tunings(session.db, &filter, &list));
  CHECK(output_open(arguments, "trace", trace_kind, &trace));
  session.trace = trace.file;
  if (trace.file) trace_begin(trace.file);
  for (size_t i = 0; i < list.count; i++) CHECK(replay_key(&session, &list.items[i], &strategy_us));
  fprintf(stderr, "%s took at most %.3g us a step, averaged over a key's replay\n", session.label,
          strategy_us);
  CHECK(format == 0 ? replay_results_print(session.results) : print_json(session.results));
done:
  status = replacement_close(&trace, status);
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
    {"batch", "N", "points that are asked for before their outcomes are told (default: 1)"},
    STRATEGY_OPTIONS,
    {"trace", "FILE", "write a CSV row for each repeat and step"},
    {"format", "NAME", "table or json (default: table)"},
    FILTER_OPTIONS,
    DB_OPTION,
    HELP_TEXT("fraction_of_optimum is the mean over repeats of the best recorded time over the "
              "best time found.\n"
              "The simulated time is the sum of the recorded compile and benchmark times.\n"
              "The curve is stored for reports, in place of that strategy's earlier one."),
    {0}};

const struct command replay_command = {
    "latune replay", "", "Run a search strategy on recorded trials", 0, 0, options, run};
