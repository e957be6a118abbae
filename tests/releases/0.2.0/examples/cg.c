/* Solves the Wilson equation for one source that is on the device. solver.c has the method.
 *
 *     cg [EXTENT [half|single]] */
#include "solver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(call)                                                                                \
  do {                                                                                             \
    if (call) {                                                                                    \
      fprintf(stderr, "cg: %s\n", latune_error_message());                                         \
      exit(EXIT_FAILURE);                                                                          \
    }                                                                                              \
  } while (0)

static double seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int argc, char **argv) {
  const char *low_name = argc > 2 ? argv[2] : "half";
  const latune_precision low = strcmp(low_name, "half") == 0 ? LATUNE_HALF : LATUNE_SINGLE;
  if (argc > 3 || (low == LATUNE_SINGLE && strcmp(low_name, "single") != 0)) {
    fprintf(stderr, "usage: cg [EXTENT [half|single]]\n");
    return 2;
  }
  const int extent = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 4;
  struct solver solver = {
      .lattice = {{extent, extent, extent, extent}}, .sources = 1, .prints = true};
  latune_info before = LATUNE_INFO_INIT, after = LATUNE_INFO_INIT;
  double residual;
  CHECK(latune_open(NULL, &solver.context));
  CHECK(solver_create(&solver, low));

  CHECK(latune_get_info(solver.context, &before));
  const double start = seconds();
  CHECK(solver_solve(&solver));
  CHECK(solver_residual(&solver, &residual));
  const double elapsed = seconds() - start;
  CHECK(latune_get_info(solver.context, &after));

  printf("whole lattice:  residual %.17g\n", residual);
  printf("time to solution on %s: %.4f s\n", after.device,
         elapsed - (after.preparing_seconds - before.preparing_seconds));
  printf("preparing kernels: %.4f s more, with %zu trials and %zu compiles\n",
         after.preparing_seconds, after.trials, after.compiles);
  solver_destroy(&solver);
  latune_close(solver.context);
  return residual < SOLVER_LARGEST_RESIDUAL ? EXIT_SUCCESS : EXIT_FAILURE;
}
