/* Solves the Wilson equation for the 12 spins and colours of a point source at once, from and to
 * host arrays in MILC's order, and prints the pion's correlator. solver.c has the method.
 *
 *     propagator [EXTENT] */
#include "solver.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                                                \
  do {                                                                                             \
    if (call) {                                                                                    \
      fprintf(stderr, "propagator: %s\n", latune_error_message());                                 \
      exit(EXIT_FAILURE);                                                                          \
    }                                                                                              \
  } while (0)

enum { SOURCES = 12, SITE_REALS = 24 };

/* The sum of |x|^2 over a time slice. The array has the even and then the odd sites of each source,
 * and each of those runs through time in order. */
static double correlator(const double *host, size_t extent, size_t t) {
  const size_t slice = extent * extent * extent / 2 * SITE_REALS;
  double sum = 0;
  for (size_t part = 0; part < (size_t)2 * SOURCES; part++) {
    const double *numbers = host + (part * extent + t) * slice;
    for (size_t i = 0; i < slice; i++) sum += numbers[i] * numbers[i];
  }
  return sum;
}

int main(int argc, char **argv) {
  const int extent = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 4;
  struct solver solver = {.lattice = {{extent, extent, extent, extent}}, .sources = SOURCES};
  double residual;
  CHECK(latune_open(NULL, &solver.context));
  CHECK(solver_create(&solver, LATUNE_HALF));

  const size_t side = (size_t)extent, source_reals = side * side * side * side * SITE_REALS;
  double *host = calloc(SOURCES * source_reals, sizeof *host);
  if (!host) {
    perror("propagator");
    return EXIT_FAILURE;
  }
  for (size_t source = 0; source < SOURCES; source++) host[source * source_reals + 2 * source] = 1;

  CHECK(latune_field_upload_ordered(solver.context, solver.b.all, host, LATUNE_DOUBLE,
                                    LATUNE_ORDER_MILC));
  CHECK(solver_solve(&solver));
  CHECK(latune_field_download_ordered(solver.context, solver.x.all, host, LATUNE_DOUBLE,
                                      LATUNE_ORDER_MILC));
  CHECK(solver_residual(&solver, &residual));

  for (size_t t = 0; t < side; t++) printf("C(%zu) = %.10e\n", t, correlator(host, side, t));
  printf("%d iterations; the largest residual is %.3g\n", solver.iterations, residual);
  free(host);
  solver_destroy(&solver);
  latune_close(solver.context);
  return residual < SOLVER_LARGEST_RESIDUAL ? EXIT_SUCCESS : EXIT_FAILURE;
}
