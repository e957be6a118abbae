/* What a large database adds to a program's start: from latune_open to the end of the first lookup,
 * against the same with no database. It writes a synthetic database to the path given. */
#include "bench/bench.h"
#include "core/space_json.h"
#include "db/query.h"
#include "tuner/builtin.h"

#include <unistd.h>

enum { TUNINGS = 10000, TRIALS_EACH = 200, ROUNDS = 7 };

static struct kernel_case case_number(int i) {
  const struct lattice lattice = {
      {2, 2, (uint16_t)(2 + 2 * (i % 100)), (uint16_t)(2 + 2 * (i / 100))}};
  return (struct kernel_case){lattice, KERNEL_ax, LATUNE_SINGLE, LATUNE_SINGLE, LATUNE_WILSON, 0, 0,
                              0,       0};
}

/* Every run is of the same kernel, so that the lookup has all of them to rank. */
static void write_database(struct device *device, const char *path) {
  struct builtin builtin;
  struct db *db;
  struct run run;
  struct kernel_case c = case_number(0);
  must(db_open(path, DB_WRITE, 0, &db));
  must(db_execute(db, "PRAGMA synchronous = OFF"));
  must(builtin_describe(device, &c, &(struct launch_choices){0}, false, &builtin));
  for (int i = 0; i < TUNINGS; i++) {
    c = case_number(i);
    must(run_begin(&run));
    must(case_key(&c, device->model.name, false, &run.key));
    must(space_copy(&builtin.tunable.space, &run.space));
    for (int t = 0; t < TRIALS_EACH; t++) {
      struct trial *trial;
      size_t point;
      must(launch_space_intern(
          &run.space, &builtin.codes,
          (struct launch_rule){32 + t % 32 * 32, 1 + t / 32, SHARED_NONE, CARVEOUT_AUTOMATIC, 0},
          &point));
      must(run_add_trial(&run, point, &trial));
      trial->time_us = 1.5 + t;
    }
    run.model = device->model;
    run.source_hash = builtin.tunable.source_hash;
    run.winner = 0;
    must(db_add_run(db, &run));
    run_free(&run);
  }
  builtin_free(&builtin);
  db_close(db);
}

static double start_up_ms(const char *database, latune_origin expected) {
  const double start = clock_seconds();
  latune_context *context = bench_context(database, LATUNE_POLICY_DEFAULT);
  latune_field *x;
  must(latune_field_create(context, (latune_lattice){{2, 2, 2, 2}}, LATUNE_WILSON, LATUNE_EVEN,
                           LATUNE_SINGLE, &x));
  must(latune_prepare(context, "ax", &x, 1));
  const double time_ms = 1e3 * (clock_seconds() - start);
  if (context->last->origin != expected)
    must(FAIL(LATUNE_ERROR_NOT_TUNED, "the lookup had the wrong origin"));
  latune_close(context);
  return time_ms;
}

int main(int argc, char **argv) {
  double times_ms[2][ROUNDS];
  if (argc != 2 || access(argv[1], F_OK) == 0)
    must(FAIL(LATUNE_ERROR_ARGUMENT, "usage: bench_open NEW_FILE"));
  latune_context *context = bench_context("", LATUNE_POLICY_DEFAULT);
  write_database(context->device, argv[1]);
  for (int i = 0; i < ROUNDS; i++) {
    times_ms[0][i] = start_up_ms("", LATUNE_ORIGIN_DEFAULT);
    times_ms[1][i] = start_up_ms(argv[1], LATUNE_ORIGIN_EXACT);
  }
  const double without = summarize(times_ms[0], ROUNDS).median,
               with = summarize(times_ms[1], ROUNDS).median;
  printf("%s: %.1f ms with no database, %.1f ms with %d tunings and %d trials: %+.1f ms\n",
         context->device->model.name, without, with, TUNINGS, TUNINGS * TRIALS_EACH,
         with - without);
  latune_close(context);
  return remove(argv[1]) != 0;
}
