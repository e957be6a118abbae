#include "bench/kernels/solves.h"

#include "core/base/statistics.h"
#include "examples/solver.h"

#include <stdio.h>

/* The first solve tunes, and is not counted. */
enum { TIMED_SOLVES = 5 };

static const struct solve_case {
  const char *name;
  int sources, largest_extent;
  bool through_host;
} solve_cases[] = {
    {"resident", 1, MAX_EXTENT, false}, {"host", 1, MAX_EXTENT, true}, {"batch12", 12, 32, false}};

/* The arrays are NULL for a solve that stays on the device. */
static latune_status time_solve(struct solver *solver, const double *source, double *solution,
                                double *ms) {
  latune_context *context = solver->context;
  double residual;
  TRY(latune_zero(context, solver->x.all));
  TRY(latune_synchronize(context));
  const double start = clock_seconds();
  if (source) TRY(latune_field_upload(context, solver->b.all, source, LATUNE_DOUBLE));
  TRY(solver_solve(solver));
  if (solution) TRY(latune_field_download(context, solver->x.all, solution, LATUNE_DOUBLE));
  *ms = 1e3 * (clock_seconds() - start) / solver->sources;
  if (solution) TRY(latune_field_upload(context, solver->x.all, solution, LATUNE_DOUBLE));
  TRY(solver_residual(solver, &residual));
  if (residual < SOLVER_LARGEST_RESIDUAL) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_DEVICE, "a solve left a true residual of %g", residual);
}

static latune_status time_case(latune_context *context, const struct solve_case *how,
                               struct lattice lattice, double *ms, int *iterations) {
  latune_status status;
  const int side = lattice.extent[0];
  const size_t reals = (size_t)lattice_half_volume(lattice) * 2 * 24;
  struct solver solver = {
      .context = context, .lattice = {{side, side, side, side}}, .sources = how->sources};
  double *source = NULL, *solution = NULL, times_ms[1 + TIMED_SOLVES];
  CHECK(solver_create(&solver, LATUNE_HALF));
  if (how->through_host) {
    CHECK(NEW(source, reals));
    CHECK(NEW(solution, reals));
    CHECK(latune_field_download(context, solver.b.all, source, LATUNE_DOUBLE));
  }
  for (size_t i = 0; i < COUNT_OF(times_ms); i++)
    CHECK(time_solve(&solver, source, solution, &times_ms[i]));
  *ms = summarize(times_ms + 1, TIMED_SOLVES).median;
  *iterations = solver.iterations;
done:
  free(solution);
  free(source);
  solver_destroy(&solver);
  return status;
}

latune_status time_solves(latune_context *context, const struct selection *selection,
                          const char *format) {
  const bool is_table = strcmp(format, "table") == 0;
  const char gap = strcmp(format, "csv") == 0 ? ',' : '\t';
  if (is_table)
    printf("%-8s  %6s  %10s  %13s\n", "case", "extent", "iterations", "ms per source");
  else
    printf("case%cextent%cms\n", gap, gap);
  for (const struct solve_case *how = solve_cases; how < solve_cases + COUNT_OF(solve_cases); how++)
    for (size_t i = 0; i < selection->lattice_count; i++) {
      const int extent = selection->lattices[i].extent[0];
      double ms = 0;
      int iterations = 0;
      if (extent > how->largest_extent) continue;
      TRY(time_case(context, how, selection->lattices[i], &ms, &iterations));
      if (is_table)
        printf("%-8s  %6d  %10d  %13.3f\n", how->name, extent, iterations, ms);
      else
        printf("%s%c%d%c%.3f\n", how->name, gap, extent, gap, ms);
      fflush(stdout);
    }
  return LATUNE_OK;
}
