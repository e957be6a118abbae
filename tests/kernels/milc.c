/* The Wilson stencil reproduces a published correlator. */
#include "tests/support/milc.h"

#include "tests/support/stencils.h"

static reference_link links[4 * MILC_SITES];

/* Solves (1 - kappa D) S = B by turns on the parities: S = B + kappa D S. */
static void solve(const struct test_operator *wilson, double complex *values) {
  struct latune_field *source = wilson->in, *solution = wilson->out;
  assert_ok(field_upload(source, lexical_doubles(values)));
  assert_ok(field_upload(solution, lexical_doubles(values)));
  for (int i = 0; i < 2 * 30; i++)
    assert_ok(launch_call(
        &(struct operation_call){.operation = OPERATION_wilson_dslash,
                                 .links = {wilson->links[0]},
                                 .scalars = {{MILC_KAPPA}},
                                 .fields = {&solution->halves[i % 2], &solution->halves[!(i % 2)],
                                            &source->halves[i % 2]}}));
  assert_ok(field_download(solution, lexical_doubles(values)));
}

static void check_correlator(latune_precision precision, int recon) {
  const struct lattice lattice = test_lattice("4^3x8");
  struct test_operator wilson =
      operator_create((struct gauge_shape){lattice, precision, LATUNE_WILSON_LINKS, recon, 1,
                                           .antiperiodic = false},
                      links, NULL);
  double correlator[8] = {0};
  for (size_t component = 0; component < 12; component++) {
    static double complex values[MILC_SITES][12];
    milc_source(component, values);
    solve(&wilson, values[0]);
    for (size_t site = 0; site < MILC_SITES; site++)
      correlator[site / 64] += creal(inner_product(values[site], values[site], 12));
  }
  for (int t = 0; t < 8; t++) assert_near(correlator[t] / milc_correlator[t], 1, 1e-4);
  operator_destroy(&wilson);
}

static void the_correlator_is_reproduced_with_18_12_and_8_reals(void **state) {
  (void)state;
  for (int i = 0; i < 6; i++) check_correlator(all_precisions[i / 3], (int[]){18, 12, 8}[i % 3]);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_correlator_is_reproduced_with_18_12_and_8_reals)};
  if (milc_read(links)) return RUN_ON_DEVICE(tests);
  printf("skipped: %s\n", error_message());
  return EXIT_SKIPPED;
}
