/* A pion correlator published by the MILC collaboration, from their sample configuration
 * (github.com/milc-qcd/milc_qcd, binary_samples). $LATUNE_TEST_DATA/gauge holds the file. */
#include "core/base/files.h"
#include "tests/support/stencils.h"

#include <endian.h>

enum { SITES = 4 * 4 * 4 * 8, HEADER_BYTES = 96, REALS = SITES * 4 * 18 };
static const double KAPPA = 0.12;
static const double published[8] = {772.5751, 83.48872, 16.05546, 3.097321,
                                    1.117438, 2.912819, 15.42825, 82.05466};

static reference_link links[4 * SITES];

static bool read_configuration(void) {
  const char *directory = getenv("LATUNE_TEST_DATA");
  char path[4096], *data;
  size_t bytes;
  snprintf(path, sizeof path, "%s/gauge/lat.sample.l4448.gf",
           directory ? directory : "$LATUNE_TEST_DATA");
  if (file_read(path, 1 << 20, &data, &bytes) != LATUNE_OK) return false;
  for (size_t i = 0; i < REALS && HEADER_BYTES + 4 * (i + 1) <= bytes; i++) {
    uint32_t word;
    memcpy(&word, data + HEADER_BYTES + 4 * i, sizeof word);
    ((double *)links)[i] = bits_float(be32toh(word));
  }
  free(data);
  return true;
}

/* Solves (1 - kappa D) S = B by turns on the parities: S = B + kappa D S. */
static void solve(const struct test_operator *wilson, double complex *values) {
  struct latune_field *source = wilson->in, *solution = wilson->out;
  assert_ok(field_upload(source, lexical_doubles(values)));
  assert_ok(field_upload(solution, lexical_doubles(values)));
  for (int i = 0; i < 2 * 30; i++)
    assert_ok(launch_call(
        &(struct operation_call){.operation = OPERATION_wilson_dslash,
                                 .links = {wilson->links[0]},
                                 .scalars = {{KAPPA}},
                                 .fields = {&solution->halves[i % 2], &solution->halves[!(i % 2)],
                                            &source->halves[i % 2]}}));
  assert_ok(field_download(solution, lexical_doubles(values)));
}

static void check_correlator(latune_precision precision, int recon) {
  const struct lattice lattice = test_lattice("4^3x8");
  struct test_operator wilson = operator_create(
      (struct gauge_shape){lattice, precision, LATUNE_WILSON_LINKS, recon, 1, false, 0}, links,
      NULL);
  double correlator[8] = {0};
  for (size_t component = 0; component < 12; component++) {
    static double complex values[SITES][12];
    memset(values, 0, sizeof values);
    for (size_t site = 0; site < SITES / 8; site++) {
      int at[4], square = 0;
      site_coordinates(lattice, site, at);
      for (int mu = 0; mu < 3; mu++) square += MIN(at[mu], 4 - at[mu]) * MIN(at[mu], 4 - at[mu]);
      values[site][component] = exp(-square / 4.0);
    }
    solve(&wilson, values[0]);
    for (size_t site = 0; site < SITES; site++)
      correlator[site / 64] += creal(inner_product(values[site], values[site], 12));
  }
  for (int t = 0; t < 8; t++) assert_near(correlator[t] / published[t], 1, 1e-4);
  operator_destroy(&wilson);
}

static void the_correlator_is_reproduced_with_18_12_and_8_reals(void **state) {
  (void)state;
  for (int i = 0; i < 6; i++) check_correlator(all_precisions[i / 3], (int[]){18, 12, 8}[i % 3]);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_correlator_is_reproduced_with_18_12_and_8_reals)};
  if (read_configuration()) return RUN_ON_DEVICE(tests);
  printf("skipped: %s\n", error_message());
  return EXIT_SKIPPED;
}
