/* What a large database adds to a program's start: from latune_open to the end of the first lookup,
 * against the same with no database. It writes a synthetic database to the path given. */
#include "bench/synthetic.h"

#include <unistd.h>

enum { TUNINGS = 10000, ROUNDS = 7 };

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
  write_database(context->device, argv[1], TUNINGS);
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
