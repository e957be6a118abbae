/* Solves the Wilson equation (1 - kappa D) x = b on a random gauge field.
 *
 *     cg [EXTENT [half|single]]
 *
 * The even sites obey M x = b + kappa D b, where M = 1 - kappa^2 D D. Conjugate gradients on
 * M^dagger M find corrections in low precision, and double precision keeps the true residual. */
#include <latune/latune.h>

#include <math.h>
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

static const double KAPPA = 0.2, TOLERANCE = 1e-10, INNER_TOLERANCE = 1e-3;
enum { MAX_CORRECTIONS = 20, MAX_ITERATIONS = 1000 };

static latune_context *context;
static latune_lattice lattice;

/* The matrix M in one precision. */
struct matrix {
  latune_gauge *links;
  latune_field *odd;
};

static latune_field *new_field(latune_parity parity, latune_precision precision) {
  latune_field *field;
  CHECK(latune_field_create(context, lattice, LATUNE_WILSON, parity, precision, &field));
  return field;
}

static struct matrix new_matrix(latune_precision precision) {
  struct matrix m = {NULL, new_field(LATUNE_ODD, precision)};
  latune_gauge_options options = LATUNE_GAUGE_OPTIONS_INIT;
  options.antiperiodic = 1;
  CHECK(latune_gauge_create(context, lattice, precision, &options, &m.links));
  CHECK(latune_gauge_randomize(context, m.links, 1));
  return m;
}

static void multiply(struct matrix m, latune_dagger dagger, const latune_field *in,
                     latune_field *out) {
  CHECK(latune_wilson_dslash(context, m.links, dagger, in, m.odd));
  CHECK(latune_wilson_dslash_xpay(context, m.links, dagger, -KAPPA * KAPPA, in, m.odd, out));
}

struct inner_solver {
  struct matrix m;
  latune_field *r, *p, *mp, *ap;
};

/* Adds to x, in double precision, a rough solution e of M e = residual. Returns the iterations. */
static int correct(struct inner_solver s, const latune_field *residual, latune_field *x) {
  double rr, pap, next;
  int iterations = 0;
  CHECK(latune_copy(context, residual, s.mp));
  multiply(s.m, LATUNE_DAGGER, s.mp, s.r);
  CHECK(latune_copy(context, s.r, s.p));
  CHECK(latune_norm2(context, s.r, &rr));
  for (const double goal = INNER_TOLERANCE * INNER_TOLERANCE * rr;
       rr > goal && iterations < MAX_ITERATIONS; iterations++) {
    multiply(s.m, LATUNE_NO_DAGGER, s.p, s.mp);
    multiply(s.m, LATUNE_DAGGER, s.mp, s.ap);
    CHECK(latune_norm2(context, s.mp, &pap));
    CHECK(latune_axpy_norm(context, -rr / pap, s.ap, s.r, &next));
    CHECK(latune_axpy_zpbx(context, rr / pap, next / rr, s.p, x, s.r));
    rr = next;
  }
  return iterations;
}

static void solve_even(struct matrix m, struct inner_solver inner, const latune_field *b,
                       latune_field *r, latune_field *x) {
  double bb, rr;
  CHECK(latune_norm2(context, b, &bb));
  for (int step = 0, iterations = 0; step < MAX_CORRECTIONS; step++) {
    multiply(m, LATUNE_NO_DAGGER, x, r);
    CHECK(latune_xmy_norm(context, b, r, &rr));
    printf("iteration %4d: residual %.17g\n", iterations, sqrt(rr / bb));
    if (rr <= TOLERANCE * TOLERANCE * bb) break;
    iterations += correct(inner, r, x);
  }
}

struct full_field {
  latune_field *all, *even, *odd;
};

static struct full_field new_full_field(void) {
  struct full_field field = {new_field(LATUNE_FULL, LATUNE_DOUBLE), NULL, NULL};
  CHECK(latune_field_view(context, field.all, LATUNE_EVEN, &field.even));
  CHECK(latune_field_view(context, field.all, LATUNE_ODD, &field.odd));
  return field;
}

/* |b - (1 - kappa D) x| / |b| on the whole lattice. */
static double full_residual(const latune_gauge *links, struct full_field b, struct full_field x,
                            struct full_field r) {
  double rr, bb;
  CHECK(latune_wilson_dslash_xpay(context, links, LATUNE_NO_DAGGER, -KAPPA, x.even, x.odd, r.even));
  CHECK(latune_wilson_dslash_xpay(context, links, LATUNE_NO_DAGGER, -KAPPA, x.odd, x.even, r.odd));
  CHECK(latune_xmy_norm(context, b.all, r.all, &rr));
  CHECK(latune_norm2(context, b.all, &bb));
  return sqrt(rr / bb);
}

static double seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int argc, char **argv) {
  const char *inner_name = argc > 2 ? argv[2] : "half";
  const latune_precision low = strcmp(inner_name, "half") == 0 ? LATUNE_HALF : LATUNE_SINGLE;
  if (argc > 3 || (low == LATUNE_SINGLE && strcmp(inner_name, "single") != 0)) {
    fprintf(stderr, "usage: cg [EXTENT [half|single]]\n");
    return 2;
  }
  for (int mu = 0; mu < 4; mu++) lattice.extent[mu] = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 4;

  CHECK(latune_open(NULL, &context));
  const struct matrix m = new_matrix(LATUNE_DOUBLE);
  const struct inner_solver inner = {new_matrix(low), new_field(LATUNE_EVEN, low),
                                     new_field(LATUNE_EVEN, low), new_field(LATUNE_EVEN, low),
                                     new_field(LATUNE_EVEN, low)};
  const struct full_field b = new_full_field(), x = new_full_field(), r = new_full_field();
  latune_field *even_source = new_field(LATUNE_EVEN, LATUNE_DOUBLE);
  CHECK(latune_field_randomize(context, b.all, 2));

  const double start = seconds();
  CHECK(latune_wilson_dslash_xpay(context, m.links, LATUNE_NO_DAGGER, KAPPA, b.even, b.odd,
                                  even_source));
  solve_even(m, inner, even_source, r.even, x.even);
  CHECK(latune_wilson_dslash_xpay(context, m.links, LATUNE_NO_DAGGER, KAPPA, b.odd, x.even, x.odd));
  const double residual = full_residual(m.links, b, x, r), elapsed = seconds() - start;

  latune_info info = LATUNE_INFO_INIT;
  CHECK(latune_get_info(context, &info));
  printf("whole lattice:  residual %.17g\n", residual);
  printf("time to solution on %s: %.4f s\n", info.device, elapsed - info.preparing_seconds);
  printf("preparing kernels: %.4f s more, with %zu trials and %zu compiles\n",
         info.preparing_seconds, info.trials, info.compiles);
  latune_close(context);
  return residual < 10 * TOLERANCE ? EXIT_SUCCESS : EXIT_FAILURE;
}
