#include "api/builtin/halos/ways.h"

#include "api/builtin/halos/race.h"
#include "api/builtin/precompile.h"
#include "api/ranks.h"
#include "core/types/space_json.h"
#include "db/ranking.h"
#include "tuner/runtime/miss.h"
#include "tuner/tune/describe.h"

#include <stdio.h>

static const char *const route_values[ROUTE_COUNT] = {"\"pinned\"", "\"mapped\"", "\"device\""};

/* The plainest comes first, and the default last: one that overlaps, unless nothing travels. */
static struct way_list list_ways(const latune_context *context) {
  if (context->ranks.count == 1)
    return (struct way_list){{{true, ROUTE_DEVICE}, {false, ROUTE_DEVICE}}, 2};
  return (struct way_list){{{false, ROUTE_PINNED},
                            {false, ROUTE_MAPPED},
                            {true, ROUTE_MAPPED},
                            {true, ROUTE_PINNED},
                            {false, ROUTE_DEVICE},
                            {true, ROUTE_DEVICE}},
                           context->halos.must_stage ? 4 : 6};
}

static latune_status make_key(const struct split_call *split, struct key *key) {
  const latune_context *context = split->context;
  const struct operation_case *c = &split->c;
  const int *ranks = context->ranks.grid;
  char kernel[64], volume[VOLUME_TEXT_BYTES], grid[48], recon[4], sources[4], *variant;
  snprintf(kernel, sizeof kernel, "%s_halos", case_operation(c)->name);
  snprintf(grid, sizeof grid, "%dx%dx%dx%d", ranks[0], ranks[1], ranks[2], ranks[3]);
  snprintf(recon, sizeof recon, "%d", c->recon);
  snprintf(sources, sizeof sources, "%u", case_sources(c));
  struct variant_pair pairs[] = {{"ranks", context->ranks.count > 1 ? grid : NULL},
                                 {"recon", recon},
                                 {"sources", sources},
                                 {"split", split_names[c->split]},
                                 {"exchange", context->halos.must_stage ? "host" : NULL}};
  TRY(variant_make(pairs, COUNT_OF(pairs), CASE_DEFAULTS, &variant));
  const latune_status status =
      key_make(context->device->model.name, kernel, lattice_format(c->lattice, volume),
               precision_name(c->precision), variant, key);
  free(variant);
  return status;
}

/* Way i is point i. The caller frees the key and the space, whatever the result. */
static latune_status describe(const struct split_call *split, const struct way_list *ways,
                              struct tunable *tunable) {
  struct space *space = &tunable->space;
  struct operation_case plain = split->c;
  plain.dagger = plain.fused = 0;
  const struct case_cost cost = case_cost(&plain);
  *tunable = (struct tunable){.device = split->context->device,
                              .source_hash = case_source_hash(split->context->device, &plain),
                              .flops = cost.flops,
                              .bytes = cost.bytes,
                              .footprint_bytes = (double)cost.footprint_bytes};
  TRY(make_key(split, &tunable->key));
  TRY(space_add_knob(space, "overlap", KNOB_USER));
  TRY(space_add_knob(space, "route", KNOB_USER));
  for (const struct way *way = ways->items; way < ways->items + ways->count; way++) {
    uint16_t indices[2];
    TRY(knob_intern(&space->knobs[0], way->overlaps ? "1" : "0", &indices[0]));
    TRY(knob_intern(&space->knobs[1], route_values[way->route], &indices[1]));
    TRY(space_add_point(space, indices));
  }
  for (size_t i = 0; i < space->knob_count; i++) space->knobs[i].searched = space->knobs[i].count;
  space->searched = space->point_count;
  return LATUNE_OK;
}

/* Gives NO_INDEX if the ways are to race. */
static latune_status look_up(const struct runtime *runtime, const struct tunable *tunable,
                             size_t *point) {
  latune_status status = LATUNE_OK;
  struct ranked_winner *ranked;
  char name[256];
  size_t count;
  *point = NO_INDEX;
  TRY(winners_rank(&runtime->winners,
                   (struct winner_query){&tunable->key, &runtime->device->model,
                                         tunable->source_hash,
                                         .anywhere = runtime->policy == LATUNE_POLICY_NEAREST},
                   &ranked, &count));
  if (count) status = space_find(&tunable->space, ranked->winner->params, point);
  free(ranked);
  if (status != LATUNE_OK || *point != NO_INDEX || runtime->policy == LATUNE_POLICY_TUNE)
    return status;
  *point = tunable->space.searched - 1;
  if (runtime->policy != LATUNE_POLICY_ERROR) return LATUNE_OK;
  return FAIL(
      LATUNE_ERROR_NOT_TUNED,
      "%s has no current tuning on %s and the policy is error; run on these ranks once with "
      "the policy tune",
      key_format(&tunable->key, name, sizeof name), tunable->key.device);
}

static latune_status record(struct runtime *runtime, const struct tunable *tunable,
                            const struct way_result *results, size_t winner, double seconds) {
  latune_status status;
  struct run run;
  CHECK(describe_run(tunable, &run));
  CHECK(space_copy_knobs(&tunable->space, &run.space));
  for (size_t point = 0; point < tunable->space.searched; point++) {
    struct trial *trial;
    CHECK(space_add_point(&run.space, space_point(&tunable->space, point)));
    CHECK(run_add_trial(&run, point, &trial));
    const struct way_result *result = &results[point];
    if (!result->is_right) {
      error_format("its halos did not arrive whole");
      CHECK(trial_fail(trial, TRIAL_WRONG));
      continue;
    }
    trial->time_us = result->time_us.median, trial->spread_us = result->time_us.spread;
    trial->samples = result->samples, trial->finalist = true;
  }
  snprintf(run.strategy, sizeof run.strategy, "exhaustive");
  run.evaluated = run.space_size = run.space.searched = run.trial_count;
  run.winner = winner, run.default_trial = run.trial_count - 1;
  run.raced = true, run.tuning_seconds = seconds;
  runtime->trials += run.trial_count;
  CHECK(runtime_record(runtime, &run));
done:
  run_free(&run);
  return status;
}

/* The default stays unless the fastest beats it by more than their samples scatter. */
static size_t pick(const struct way_result *results, size_t count) {
  const struct way_result *best = results, *usual = &results[count - 1];
  for (const struct way_result *result = results; result < results + count; result++)
    if (result->is_right && result->time_us.median < best->time_us.median) best = result;
  const bool is_clear = best->time_us.median + best->time_us.spread < usual->time_us.median;
  return is_clear || !usual->is_right ? (size_t)(best - results) : count - 1;
}

static latune_status race(const struct split_call *split, const struct way_list *ways,
                          const struct tunable *tunable, size_t *point) {
  latune_context *context = split->context;
  struct way_result results[MOST_WAYS];
  const double start = clock_seconds();
  TRY(ranks_agree(&context->ranks, precompile_parts(context, &split->c)));
  latune_status status = race_ways(split, ways, results);
  *point = 0;
  if (status == LATUNE_ERROR_CHECK) return warn_of_running_untuned(tunable), LATUNE_OK;
  TRY(status);
  *point = pick(results, ways->count);
  if (!context->ranks.rank)
    status = record(&context->runtime, tunable, results, *point, clock_seconds() - start);
  return ranks_agree(&context->ranks, status);
}

latune_status way_choose(const struct split_call *split, struct way *way) {
  latune_context *context = split->context;
  const struct way_list ways = list_ways(context);
  const double start = clock_seconds(), prepared = context->runtime.preparing_seconds;
  struct tunable tunable;
  size_t point = NO_INDEX;
  latune_status status = describe(split, &ways, &tunable);
  if (status == LATUNE_OK && !context->ranks.rank)
    status = look_up(&context->runtime, &tunable, &point);
  int64_t found[2] = {0, point == NO_INDEX ? 0 : (int64_t)point + 1};
  CHECK(ranks_add(&context->ranks, status, found, COUNT_OF(found)));
  point = (size_t)found[1] - 1;
  if (!found[1]) CHECK(race(split, &ways, &tunable, &point));
  *way = ways.items[point];
done:
  context->runtime.preparing_seconds = prepared + clock_seconds() - start;
  key_free(&tunable.key);
  space_free(&tunable.space);
  return status;
}
