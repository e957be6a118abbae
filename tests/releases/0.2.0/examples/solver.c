/* The even sites obey M x = b + kappa D b, where M = 1 - kappa^2 D D. Conjugate gradients solve the
 * normal equations of that in low precision, with x in double. Each time the residual has fallen
 * about tenfold, a reliable update replaces it with the true one.
 *
 * The scalars stay on the device, so the host queues a whole leg between two updates without
 * waiting. It guesses the length of a leg from the one before. */
#include "solver.h"

#include <math.h>
#include <stdio.h>

#define TRY(call)                                                                                  \
  do {                                                                                             \
    const latune_status tried = (call);                                                            \
    if (tried != LATUNE_OK) return tried;                                                          \
  } while (0)

static const double KAPPA = 0.2, TOLERANCE = 1e-10, LEG_FALL = 0.1;
enum { MAX_SOURCES = 64, FIRST_LEG = 8, LONGEST_LEG = 50, MAX_ITERATIONS = 1000 };

/* Naming the kernels lets latune compile them side by side. */
static latune_status precompile(const struct solver *s, latune_precision low) {
  const char *rough = low == LATUNE_HALF ? "half" : "single";
  const char *const kernels[][3] = {
      {"wilson_dslash", "double", ""},
      {"wilson_dslash", rough, ""},
      {"zero", "double", ""},
      {"norm2", "double", ""},
      {"xmy_norm", "double", ""},
      {"copy", "double", low == LATUNE_HALF ? "y_precision=half" : "y_precision=single"},
      {"norm2", rough, ""},
      {"axpy_norm", rough, "scalars=device"},
      {"xpay", rough, "scalars=device"},
      {"axpy", rough, "scalars=device,y_precision=double"},
      {"axpy_zpbx", rough, "scalars=device,y_precision=double"}};
  const int *extent = s->lattice.extent;
  char keys[2048], *end = keys;
  for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
    end += snprintf(end, 160, "%s %dx%dx%dx%d %s %s sources=%d\n", kernels[i][0], extent[0],
                    extent[1], extent[2], extent[3], kernels[i][1], kernels[i][2], s->sources);
  return latune_precompile(s->context, keys);
}

static latune_status new_field(const struct solver *s, latune_parity parity,
                               latune_precision precision, latune_field **field) {
  return latune_field_create_batch(s->context, s->lattice, LATUNE_WILSON, parity, precision,
                                   s->sources, field);
}

static latune_status new_full_field(const struct solver *s, struct full_field *field) {
  TRY(new_field(s, LATUNE_FULL, LATUNE_DOUBLE, &field->all));
  TRY(latune_field_view(s->context, field->all, LATUNE_EVEN, &field->even));
  return latune_field_view(s->context, field->all, LATUNE_ODD, &field->odd);
}

static latune_status new_matrix(const struct solver *s, latune_precision precision,
                                struct matrix *m) {
  latune_gauge_options options = LATUNE_GAUGE_OPTIONS_INIT;
  options.antiperiodic = 1;
  TRY(latune_gauge_create(s->context, s->lattice, precision, &options, &m->links));
  TRY(new_field(s, LATUNE_ODD, precision, &m->odd));
  TRY(new_field(s, LATUNE_EVEN, precision, &m->image));
  return new_field(s, LATUNE_EVEN, precision, &m->normal);
}

latune_status solver_create(struct solver *s, latune_precision low) {
  TRY(new_full_field(s, &s->b));
  TRY(new_full_field(s, &s->x));
  TRY(new_full_field(s, &s->check));
  TRY(new_matrix(s, LATUNE_DOUBLE, &s->exact));
  TRY(new_matrix(s, low, &s->rough));
  TRY(new_field(s, LATUNE_EVEN, LATUNE_DOUBLE, &s->right_side));
  TRY(new_field(s, LATUNE_EVEN, low, &s->r));
  TRY(new_field(s, LATUNE_EVEN, low, &s->p));
  TRY(latune_memory_allocate(s->context, sizeof *s->sums * 3 * MAX_SOURCES, (void **)&s->sums));
  TRY(precompile(s, low));
  TRY(latune_gauge_randomize(s->context, s->exact.links, 1));
  TRY(latune_gauge_copy(s->context, s->exact.links, s->rough.links));
  return latune_field_randomize(s->context, s->b.all, 2);
}

void solver_destroy(struct solver *s) {
  latune_field *const fields[] = {s->b.all,        s->x.all,        s->check.all, s->exact.odd,
                                  s->exact.image,  s->exact.normal, s->rough.odd, s->rough.image,
                                  s->rough.normal, s->right_side,   s->r,         s->p};
  for (size_t i = 0; i < sizeof fields / sizeof(latune_field *); i++)
    latune_field_destroy(s->context, fields[i]);
  latune_gauge_destroy(s->context, s->exact.links);
  latune_gauge_destroy(s->context, s->rough.links);
  latune_memory_release(s->context, s->sums);
}

static latune_status multiply(const struct solver *s, struct matrix m, latune_dagger dagger,
                              const latune_field *in, latune_field *out) {
  TRY(latune_wilson_dslash(s->context, m.links, dagger, in, m.odd));
  return latune_wilson_dslash_xpay(s->context, m.links, dagger, -KAPPA * KAPPA, in, m.odd, out);
}

static latune_scalar ratio(double factor, const double *above, const double *below) {
  return (latune_scalar){.factor = {factor, 0}, .times = {{above, 1, 0}}, .over = {{below, 1, 0}}};
}

/* Each is a number for each source, on the device. */
struct norms {
  double *r, *next_r, *image;
};

/* An iteration. One that `updates` takes the new residual from x, and not from the old one. */
static latune_status iterate(struct solver *s, struct norms *norms, bool updates) {
  const latune_scalar step[] = {ratio(1, norms->r, norms->image),
                                ratio(1, norms->next_r, norms->r)},
                      back = ratio(-1, norms->r, norms->image);
  TRY(multiply(s, s->rough, LATUNE_NO_DAGGER, s->p, s->rough.image));
  TRY(latune_norm2_async(s->context, s->rough.image, norms->image));
  if (updates) {
    TRY(latune_apply(s->context, "axpy", &step[0], 1, (latune_field *[]){s->p, s->x.even}, 2,
                     NULL));
    TRY(multiply(s, s->exact, LATUNE_NO_DAGGER, s->x.even, s->exact.image));
    TRY(multiply(s, s->exact, LATUNE_DAGGER, s->exact.image, s->exact.normal));
    TRY(latune_xmy_norm_async(s->context, s->right_side, s->exact.normal, norms->next_r));
    TRY(latune_copy(s->context, s->exact.normal, s->r));
    TRY(latune_apply(s->context, "xpay", &step[1], 1, (latune_field *[]){s->r, s->p}, 2, NULL));
  } else {
    TRY(multiply(s, s->rough, LATUNE_DAGGER, s->rough.image, s->rough.normal));
    TRY(latune_apply_async(s->context, "axpy_norm", &back, 1,
                           (latune_field *[]){s->rough.normal, s->r}, 2, norms->next_r));
    TRY(latune_apply(s->context, "axpy_zpbx", step, 2, (latune_field *[]){s->p, s->x.even, s->r}, 3,
                     NULL));
  }
  *norms = (struct norms){norms->next_r, norms->r, norms->image};
  s->iterations++;
  return LATUNE_OK;
}

/* A NaN counts as the largest, and a source of zeros as solved. */
static double largest_ratio(const double *squares, const double *wholes, int sources) {
  double largest = 0;
  for (int i = 0; i < sources && !isnan(largest); i++)
    if (wholes[i] != 0 && !(squares[i] / wholes[i] <= largest)) largest = squares[i] / wholes[i];
  return sqrt(largest);
}

/* The steps to the next update, or to the end if that is near, at the rate of the last leg. */
static int next_leg(int steps, double before, double residual) {
  const double goal = residual * pow(LEG_FALL, 1.5) < TOLERANCE ? TOLERANCE : residual * LEG_FALL;
  const double needed = ceil(steps * log(goal / residual) / log(residual / before));
  return needed >= 1 ? (int)fmin(needed, LONGEST_LEG) : steps;
}

static latune_status solve_even(struct solver *s) {
  const size_t bytes = (size_t)s->sources * sizeof(double);
  struct norms norms = {s->sums, s->sums + MAX_SOURCES, s->sums + (size_t)2 * MAX_SOURCES};
  double first[MAX_SOURCES], latest[MAX_SOURCES], residual = 1;
  TRY(latune_zero(s->context, s->x.even));
  TRY(latune_copy(s->context, s->right_side, s->r));
  TRY(latune_copy(s->context, s->right_side, s->p));
  TRY(latune_norm2_async(s->context, s->right_side, norms.r));
  TRY(latune_memory_copy(s->context, first, norms.r, bytes));
  s->iterations = 0;
  for (int steps = FIRST_LEG; residual > TOLERANCE && s->iterations < MAX_ITERATIONS;) {
    const double before = residual;
    for (int step = 1; step <= steps; step++) TRY(iterate(s, &norms, step == steps));
    TRY(latune_memory_copy(s->context, latest, norms.r, bytes));
    residual = largest_ratio(latest, first, s->sources);
    if (s->prints) printf("iteration %4d: residual %.17g\n", s->iterations, residual);
    steps = next_leg(steps, before, residual);
  }
  return LATUNE_OK;
}

/* out = x + k D in */
static latune_status hop(const struct solver *s, double k, const latune_field *x,
                         const latune_field *in, latune_field *out) {
  return latune_wilson_dslash_xpay(s->context, s->exact.links, LATUNE_NO_DAGGER, k, x, in, out);
}

latune_status solver_solve(struct solver *s) {
  TRY(hop(s, KAPPA, s->b.even, s->b.odd, s->exact.image));
  TRY(multiply(s, s->exact, LATUNE_DAGGER, s->exact.image, s->right_side));
  TRY(solve_even(s));
  TRY(hop(s, KAPPA, s->b.odd, s->x.even, s->x.odd));
  return latune_synchronize(s->context);
}

latune_status solver_residual(struct solver *s, double *residual) {
  double squares[MAX_SOURCES], wholes[MAX_SOURCES];
  TRY(hop(s, -KAPPA, s->x.even, s->x.odd, s->check.even));
  TRY(hop(s, -KAPPA, s->x.odd, s->x.even, s->check.odd));
  TRY(latune_xmy_norm(s->context, s->b.all, s->check.all, squares));
  TRY(latune_norm2(s->context, s->b.all, wholes));
  *residual = largest_ratio(squares, wholes, s->sources);
  return LATUNE_OK;
}
