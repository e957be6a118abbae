/* Extreme numbers, and extreme sizes. */
#include "core/base/words.h"
#include "kernels/programs.h"
#include "kernels/workload.h"
#include "tests/support/support.h"

enum { SITES = 8 * 6 * 4 * 4 / 2, REALS = SITES * 24 };
static const struct launch_rule plain = {128, GRID_COVER, SHARED_NONE, CARVEOUT_AUTOMATIC, 0};
static double x[REALS], y[REALS];

static void sums_of(enum operation_id kernel, latune_precision precision, double *sums) {
  const struct operation_case c = {.lattice = test_lattice("8x6x4x4"),
                                   .operation = (uint8_t)kernel,
                                   .precision = (uint8_t)precision,
                                   .y_precision = (uint8_t)precision,
                                   .spin = LATUNE_WILSON};
  struct workload workload;
  assert_ok(workload_create(device, &c, LAYOUT_AWKWARD, &workload));
  assert_ok(field_upload(workload.fields[0], lexical_doubles(x)));
  assert_ok(field_upload(workload.fields[1], lexical_doubles(y)));
  assert_ok(workload_run(&workload, plain, sums));
  workload_destroy(&workload);
}

static void fill(double in_x, double in_y) {
  for (size_t i = 0; i < REALS; i++) x[i] = in_x, y[i] = in_y;
}

/* Squares of the floats here are far outside the range of floats, and some sums are subnormal. */
static void sums_are_exact_at_the_ends_of_each_precision(void **state) {
  (void)state;
  const int exponents[3][2] = {{500, -535}, {127, -149}, {127, -126}};
  for (int i = 0; i < 6; i++) {
    const int exponent = exponents[i / 2][i % 2];
    double sums[MAX_SUMS];
    fill(ldexp(1, exponent), -ldexp(1, exponent));
    sums_of(OPERATION_re_dot_norm_a, all_precisions[i / 2], sums);
    assert_near(sums[0], -ldexp(REALS, 2 * exponent), 0);
    assert_near(sums[1], ldexp(REALS, 2 * exponent), 0);
  }
}

static void huge_tiles_that_cancel_leave_a_small_one(void **state) {
  (void)state;
  for (int i = 0; i < 3; i++) {
    double sums[MAX_SUMS];
    fill(0, 1);
    x[0] = 1e30, x[REALS / 2] = 0x1p-90, x[REALS - 1] = -1e30;
    sums_of(OPERATION_re_dot, all_precisions[i], sums);
    assert_near(sums[0], 0x1p-90, 0);
  }
}

static void a_nan_or_an_infinity_reaches_only_its_own_sum(void **state) {
  (void)state;
  const double poisons[] = {NAN, INFINITY, -INFINITY};
  for (int i = 0; i < 9; i++) {
    double sums[MAX_SUMS];
    fill(1, 1);
    y[REALS - 50] = poisons[i % 3];
    sums_of(OPERATION_re_dot_norm_a, all_precisions[i / 3], sums);
    assert_true(!isfinite(sums[0]));
    if (all_precisions[i / 3] != LATUNE_HALF)
      assert_true(sums[0] == poisons[i % 3] || (i % 3 == 0 && isnan(sums[0])));
    assert_near(sums[1], REALS, 0);
  }
}

static void the_heavy_quark_ratio_is_one_where_x_is_zero(void **state) {
  (void)state;
  for (int i = 0; i < 3; i++) {
    double sums[MAX_SUMS];
    fill(2, 1);
    memset(x, 0, sizeof x / 2);
    sums_of(OPERATION_heavy_quark_residual_norm, all_precisions[i], sums);
    assert_near(sums[2], (1 + 0.25) / 2, 1e-15);
  }
}

static uint64_t output_checksum(struct workload *workload, int code) {
  const struct storage *out = &workload->fields[0]->storage;
  struct launch_rule rule = plain;
  uint64_t sum;
  rule.code = code;
  assert_ok(device->backend->fill(device, out->records.data, 0xff, out->bytes));
  assert_ok(workload_run(workload, rule, NULL));
  assert_ok(device_checksum(device, out->records.data, out->bytes, &sum));
  return sum;
}

/* Each half of the field is 4.6 GiB. An offset that wrapped would leave part of y as it was. */
static void fields_above_4_gib_work(void **state) {
  (void)state;
  if (!device_is_gpu(device) || device->backend->free_bytes(device) < (size_t)48 << 30) skip();
  struct case_list cases =
      test_cases("xmy_norm", "80^3x100", "spin=wilson,parity=full,y_precision=double");
  for (const struct operation_case *c = cases.items; c < cases.items + cases.count; c++) {
    struct workload workload;
    double sums[MAX_SUMS];
    assert_ok(workload_create(device, c, LAYOUT_AWKWARD, &workload));
    assert_ok(workload_run(&workload, plain, sums));
    assert_near(sums[0] / (24.0 * case_sites(c)), 2.0 / 3, 2e-4); /* the variance of a difference */
    assert_ok(field_randomize(workload.fields[1], 1));            /* now the same numbers as x */
    assert_ok(workload_run(&workload, plain, sums));
    assert_near(sums[0] / (24.0 * case_sites(c)), 0, 1e-9);
    workload_destroy(&workload);
  }
  free(cases.items);
}

/* At this size the tiled order differs from the plain one, and the links of a parity take 8.8 GiB.
 * With 18 reals and with 12 the same links lie at other offsets, so they must give the same norm.
 */
static void so_do_stencils_and_their_variants_agree_there(void **state) {
  (void)state;
  if (!device_is_gpu(device) || device->backend->free_bytes(device) < (size_t)32 << 30) skip();
  struct case_list cases =
      test_cases("wilson_dslash", "64^3x126", "recon=18,recon=12,dagger=0,fused=0");
  double norms[2][MAX_SUMS];
  assert_ok(cases_precompile(device, cases.items, 2, &(struct words){0}));
  for (size_t i = 0; i < 2; i++) {
    struct workload workload, norm = {.device = device, .c = {.operation = OPERATION_norm2}};
    assert_int_equal(cases.items[i].precision, LATUNE_DOUBLE);
    assert_ok(workload_create(device, &cases.items[i], LAYOUT_PLAIN, &workload));
    const uint64_t first = output_checksum(&workload, 0);
    for (size_t code = 1; code < case_codes(device, &cases.items[i]).count; code++)
      assert_true(output_checksum(&workload, (int)code) == first);
    assert_ok(sum_buffers_create(device, 1, &norm.sums));
    norm.call = (struct operation_call){
        .operation = OPERATION_norm2, .fields = {workload.fields[0]}, .sums = &norm.sums};
    assert_ok(workload_run(&norm, plain, norms[i]));
    workload_destroy(&norm);
    workload_destroy(&workload);
  }
  assert_near(norms[0][0] / norms[1][0], 1, 1e-12);
  free(cases.items);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sums_are_exact_at_the_ends_of_each_precision),
      cmocka_unit_test(huge_tiles_that_cancel_leave_a_small_one),
      cmocka_unit_test(a_nan_or_an_infinity_reaches_only_its_own_sum),
      cmocka_unit_test(the_heavy_quark_ratio_is_one_where_x_is_zero),
      cmocka_unit_test(fields_above_4_gib_work),
      cmocka_unit_test(so_do_stencils_and_their_variants_agree_there)};
  return RUN_ON_DEVICE(tests);
}
