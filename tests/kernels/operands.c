/* Fields that a kernel or a format cannot take are named, and nothing is written. */
#include "tests/support/stencils.h"

#define VOLUME "4x2x2x6"
enum { LINKS = 4 * 4 * 2 * 2 * 6 };

static struct latune_field *made[16];
static size_t made_count;

static struct latune_field *field(const char *volume, latune_precision precision, latune_spin spin,
                                  latune_parity parity) {
  made[made_count] = test_field(volume, precision, spin, parity);
  assert_ok(field_randomize(made[made_count], made_count));
  return made[made_count++];
}

static struct latune_field *wilson(latune_precision precision, latune_parity parity) {
  return field(VOLUME, precision, LATUNE_WILSON, parity);
}

static int destroy_fields(void **state) {
  (void)state;
  while (made_count) field_destroy(made[--made_count]);
  return 0;
}

static uint64_t all_bits(void) {
  uint64_t hash = 0;
  for (size_t i = 0; i < made_count; i++) hash = 31 * hash + field_checksum(made[i]);
  return hash;
}

static void refused(struct operation_call call, const char *part) {
  const uint64_t before = all_bits();
  assert_fails(launch_call(&call), LATUNE_ERROR_ARGUMENT, part);
  assert_true(all_bits() == before);
}

#define CALL(name, ...)                                                                            \
  ((struct operation_call){                                                                        \
      .operation = OPERATION_##name, .scalars = {{2}, {3}}, .fields = {__VA_ARGS__}})
#define STENCIL(name, gauge, ...)                                                                  \
  ((struct operation_call){.operation = OPERATION_##name,                                          \
                           .links = {gauge, gauge},                                                \
                           .scalars = {{2}},                                                       \
                           .fields = {__VA_ARGS__}})

static void fields_that_differ_are_refused(void **state) {
  (void)state;
  struct latune_field *x = wilson(LATUNE_SINGLE, LATUNE_EVEN),
                      *precise = wilson(LATUNE_DOUBLE, LATUNE_EVEN);
  refused(CALL(axpy, x, field("2x4x2x6", LATUNE_SINGLE, LATUNE_WILSON, LATUNE_EVEN)),
          "axpy: field x has lattice 4x2x2x6 and field y has 2x4x2x6");
  refused(CALL(copy, x, field(VOLUME, LATUNE_SINGLE, LATUNE_STAGGERED, LATUNE_EVEN)),
          "field x has spin wilson and field y has staggered");
  refused(CALL(axpy, x, wilson(LATUNE_SINGLE, LATUNE_ODD)),
          "field x has parity even and field y has odd");
  refused(CALL(axpy, precise, x), "only y may differ, by being more precise");
  refused(CALL(caxpby, x, precise),
          "field x has precision single and field y has double; this mix is not offered");
  refused(CALL(axpy_zpbx, x, precise, wilson(LATUNE_HALF, LATUNE_EVEN)), "field z has half");
}

static void one_field_in_two_roles_works_as_written_or_is_refused(void **state) {
  (void)state;
  struct latune_field *x = wilson(LATUNE_DOUBLE, LATUNE_EVEN),
                      *z = wilson(LATUNE_DOUBLE, LATUNE_EVEN);
  static double complex before[LINKS / 8 * 12], after[COUNT_OF(before)];
  assert_ok(field_download(x, lexical_doubles(before)));
  assert_ok(launch_call(&CALL(axpy, x, x)));
  assert_ok(field_download(x, lexical_doubles(after)));
  for (size_t i = 0; i < COUNT_OF(before); i++) before[i] *= 3;
  assert_values_near(after, before, COUNT_OF(before), 1e-15);
  refused(CALL(axpy_zpbx, x, x, z), "fields x and y share memory");
  refused(CALL(xpay_cdot_zy, x, z, z), "fields y and z share memory");
}

static struct gauge_shape link_shape(latune_precision precision, int recon) {
  return (struct gauge_shape){test_lattice(VOLUME), precision, LATUNE_WILSON_LINKS, recon, 2,
                              .antiperiodic = true};
}

static void a_stencil_checks_its_fields_and_links(void **state) {
  (void)state;
  const struct gauge_shape shape = link_shape(LATUNE_SINGLE, 12);
  struct latune_field *full = wilson(LATUNE_SINGLE, LATUNE_FULL), *even = &full->halves[0],
                      *odd = &full->halves[1];
  struct latune_field *staggered = field(VOLUME, LATUNE_SINGLE, LATUNE_STAGGERED, LATUNE_FULL);
  struct latune_gauge *gauge;
  assert_ok(gauge_create(device, &shape, &gauge));
  assert_ok(gauge_randomize(gauge, 1));
  refused(STENCIL(wilson_dslash, gauge, even, even), "cannot write over its input");
  refused(STENCIL(wilson_dslash, gauge, even, wilson(LATUNE_SINGLE, LATUNE_EVEN)),
          "field out has parity even and field in has even; they must be opposite");
  refused(STENCIL(wilson_dslash, gauge, even, odd, odd), "field x has odd");
  refused(STENCIL(wilson_dslash, gauge, wilson(LATUNE_SINGLE, LATUNE_FULL), odd), "one parity");
  refused(STENCIL(wilson_dslash, gauge, wilson(LATUNE_HALF, LATUNE_EVEN),
                  wilson(LATUNE_HALF, LATUNE_ODD)),
          "links are 4x2x2x6 in single");
  refused(STENCIL(staggered_dslash, gauge, &staggered->halves[0], &staggered->halves[1]),
          "Wilson links were passed where fat links belong");
  struct latune_field *separate = wilson(LATUNE_SINGLE, LATUNE_EVEN);
  assert_ok(launch_call(&STENCIL(wilson_dslash, gauge, separate, odd, even)));
  assert_ok(launch_call(&STENCIL(wilson_dslash, gauge, even, odd, even)));
  assert_true(field_checksum(even) == field_checksum(separate));
  gauge_destroy(gauge);
}

static void links_come_back_and_one_that_does_not_fit_is_named(void **state) {
  (void)state;
  static reference_link links[LINKS], spoilt[LINKS], back[LINKS];
  for (int i = 0; i < 9; i++) {
    const struct gauge_shape shape = link_shape(all_precisions[i % 3], (int[]){18, 12, 8}[i / 3]);
    struct latune_gauge *gauge;
    assert_ok(gauge_create(device, &shape, &gauge));
    reference_links(&shape, 1, links);
    assert_ok(gauge_upload(gauge, lexical_doubles(links)));
    reference_links(&shape, 2, spoilt);
    spoilt[4 * (3 + 4 * (1 + 2 * (0 + 2 * 5))) + 2][2][1] += shape.recon == 18 ? NAN : 0.1;
    assert_fails(gauge_upload(gauge, lexical_doubles(spoilt)), LATUNE_ERROR_ARGUMENT,
                 "the z link at site (x, y, z, t) = (3, 1, 0, 5)");
    assert_ok(gauge_download(gauge, lexical_doubles(back)));
    assert_values_near(back[0][0], links[0][0], 9 * (size_t)LINKS,
                       (double[]){1e-13, 2e-6, 1e-3}[i % 3]);
    gauge_destroy(gauge);
  }
}

static void a_random_gauge_field_is_su3(void **state) {
  (void)state;
  static reference_link links[LINKS];
  struct gauge_shape shape = {test_lattice(VOLUME), LATUNE_DOUBLE, LATUNE_WILSON_LINKS, 18, 1,
                              .antiperiodic = false};
  struct latune_gauge *gauge;
  assert_ok(gauge_create(device, &shape, &gauge));
  assert_ok(gauge_randomize(gauge, 9));
  assert_ok(gauge_download(gauge, lexical_doubles(links)));
  double complex trace = 0;
  for (size_t link = 0; link < LINKS; link++) {
    double complex(*u)[3] = links[link], determinant = 0;
    for (int i = 0; i < 9; i++)
      assert_near(cabs(inner_product(u[i / 3], u[i % 3], 3) - (i / 3 == i % 3)), 0, 1e-13);
    for (int i = 0; i < 3; i++)
      determinant +=
          u[0][i] * (u[1][(i + 1) % 3] * u[2][(i + 2) % 3] - u[1][(i + 2) % 3] * u[2][(i + 1) % 3]);
    assert_near(cabs(determinant - 1), 0, 1e-13);
    trace += (u[0][0] + u[1][1] + u[2][2]) / LINKS;
  }
  assert_near(cabs(trace), 0, 0.2);
  gauge_destroy(gauge);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(fields_that_differ_are_refused, destroy_fields),
      cmocka_unit_test_teardown(one_field_in_two_roles_works_as_written_or_is_refused,
                                destroy_fields),
      cmocka_unit_test_teardown(a_stencil_checks_its_fields_and_links, destroy_fields),
      cmocka_unit_test(links_come_back_and_one_that_does_not_fit_is_named),
      cmocka_unit_test(a_random_gauge_field_is_su3)};
  return RUN_ON_DEVICE(tests);
}
