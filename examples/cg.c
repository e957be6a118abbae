/* Solves the Wilson equation for one source that is on the device. solver.c has the method.
 *
 *     cg [EXTENT [half|single]]
 *     mpirun -n 4 cg --ranks 1,1,2,2 [EXTENT [half|single]] */
#include "job.h"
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

static int solve(struct solver *solver, latune_precision low) {
  latune_info before = LATUNE_INFO_INIT, after = LATUNE_INFO_INIT;
  double residual;
  CHECK(solver_create(solver, low));

  CHECK(latune_get_info(solver->context, &before));
  const double start = seconds();
  CHECK(solver_solve(solver));
  CHECK(solver_residual(solver, &residual));
  const double elapsed = seconds() - start;
  CHECK(latune_get_info(solver->context, &after));

  if (solver->prints) {
    printf("whole lattice:  residual %.17g\n", residual);
    printf("time to solution on %s: %.4f s\n", after.device,
           elapsed - (after.preparing_seconds - before.preparing_seconds));
    printf("preparing kernels: %.4f s more, with %zu trials and %zu compiles\n",
           after.preparing_seconds, after.trials, after.compiles);
  }
  solver_destroy(solver);
  return residual < SOLVER_LARGEST_RESIDUAL ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
  const char *grid = NULL;
  if (argc > 2 && strcmp(argv[1], "--ranks") == 0) grid = argv[2], argc -= 2, argv += 2;
  const char *low_name = argc > 2 ? argv[2] : "half";
  const latune_precision low = strcmp(low_name, "half") == 0 ? LATUNE_HALF : LATUNE_SINGLE;
  const int extent = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 4;
  struct job job;
  if (argc > 3 || (low == LATUNE_SINGLE && strcmp(low_name, "single") != 0) ||
      !job_start(grid, &job)) {
    fprintf(stderr, "usage: cg [--ranks X,Y,Z,T] [EXTENT [half|single]]\n");
    return 2;
  }
  const latune_lattice whole = {{extent, extent, extent, extent}};
  struct solver solver = {.sources = 1, .prints = job.ranks.rank == 0};
  int result = EXIT_FAILURE;
  if (job_open(&job, &solver.context) ||
      latune_lattice_part(solver.context, whole, &solver.lattice, NULL))
    fprintf(stderr, "cg: %s\n", latune_error_message());
  else
    result = solve(&solver, low);
  latune_close(solver.context);
  job_end(&job);
  return result;
}
