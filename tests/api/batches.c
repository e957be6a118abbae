/* Batches and scalars on the device, through the public interface. */
#include "api/context.h"
#include "kernels/operands.h"
#include "tests/support/contexts.h"

#include <complex.h>

enum { SOURCES = 3, SITES = 4 * 2 * 6 * 2 / 2, VALUES = SITES * 12 };
static const latune_lattice lattice = {{4, 2, 6, 2}};
typedef double complex batch_values[SOURCES][VALUES];

static latune_context *context;

static latune_field *batch(latune_parity parity, latune_precision precision, int sources,
                           uint64_t seed) {
  latune_field *field;
  assert_ok(latune_field_create_batch(context, lattice, LATUNE_WILSON, parity, precision, sources,
                                      &field));
  assert_ok(latune_field_randomize(context, field, seed));
  return field;
}

static latune_field *source_of(latune_field *field, int source) {
  latune_field *view;
  assert_ok(latune_field_source(context, field, source, &view));
  return view;
}

static latune_field *half_of(latune_field *field, latune_parity parity) {
  latune_field *view;
  assert_ok(latune_field_view(context, field, parity, &view));
  return view;
}

static double *on_device(const double *values, size_t count) {
  void *memory;
  assert_ok(latune_memory_allocate(context, count * sizeof *values, &memory));
  assert_ok(latune_memory_copy(context, memory, values, count * sizeof *values));
  return memory;
}

/* y must have gained a[source] x. */
static void assert_caxpy(const latune_scalar *scalar, const double complex a[SOURCES]) {
  static batch_values x, before, after;
  latune_field *fields[] = {batch(LATUNE_EVEN, LATUNE_DOUBLE, SOURCES, 1),
                            batch(LATUNE_EVEN, LATUNE_DOUBLE, SOURCES, 9)};
  assert_ok(latune_field_download(context, fields[0], x, LATUNE_DOUBLE));
  assert_ok(latune_field_download(context, fields[1], before, LATUNE_DOUBLE));
  assert_ok(latune_apply(context, "caxpy", scalar, 1, fields, 2, NULL));
  assert_ok(latune_field_download(context, fields[1], after, LATUNE_DOUBLE));
  for (int s = 0; s < SOURCES; s++)
    for (int i = 0; i < VALUES; i++)
      assert_near(cabs(after[s][i] - before[s][i] - a[s] * x[s][i]), 0, 1e-13);
}

static void a_scalar_is_its_factor_times_and_over_its_terms(void **state) {
  (void)state;
  context = open_context(LATUNE_POLICY_TUNE);
  const latune_complex factors[SOURCES] = {{1, 2}, {-3, 0}, {0, 0.5}};
  assert_caxpy(&(latune_scalar){.factors = factors}, (double complex[]){1 + 2 * I, -3, 0.5 * I});
  double *terms = on_device((double[]){1, 2, 7, 3e200, -4e200, 5e200, 0, 0, 2}, 9);
  const latune_term first = {terms, 3, 1}, third = {terms + 2, 3, 0}, shared = {terms + 1, 0, 0};
  assert_caxpy(&(latune_scalar){.factor = {0, -1}, .times = {third, shared}, .over = {first}},
               (double complex[]){-14.0 * I / (1.0 + 2.0 * I), -10.0 * I / (3.0 - 4.0 * I),
                                  0 /* for a divisor of 0 */});
  assert_ok(latune_memory_release(context, terms));
  latune_close(context);
}

static void sums_come_source_by_source_and_feed_the_next_kernel(void **state) {
  (void)state;
  enum { MOST = 64 };
  context = open_context(LATUNE_POLICY_TUNE);
  latune_field *x = batch(LATUNE_ODD, LATUNE_SINGLE, MOST, 1),
               *y = batch(LATUNE_ODD, LATUNE_SINGLE, MOST, 100);
  double together[MOST][3] = {{0}}, alone[3], queued[MOST][3], left[MOST][2];
  double *sums = on_device((double *)together, (size_t)3 * MOST);
  assert_ok(latune_cdot_norm_a(context, x, y, (double *)together));
  for (int s = 0; s < MOST; s++) {
    assert_ok(latune_cdot_norm_a(context, source_of(x, s), source_of(y, s), alone));
    assert_memory_equal(alone, together[s], sizeof alone);
  }
  /* y -= (x,y) / |x|^2 x leaves y at right angles to x. */
  const latune_scalar a = {.factor = {-1, 0}, .times = {{sums, 3, 1}}, .over = {{sums + 2, 3, 0}}};
  assert_ok(latune_cdot_norm_a_async(context, x, y, sums));
  assert_ok(latune_apply(context, "caxpy", &a, 1, (latune_field *[]){x, y}, 2, NULL));
  assert_ok(latune_apply(context, "cdot", NULL, 0, (latune_field *[]){x, y}, 2, (double *)left));
  assert_ok(latune_memory_copy(context, queued, sums, sizeof queued));
  assert_memory_equal(queued, together, sizeof queued);
  for (int s = 0; s < MOST; s++) {
    assert_true(hypot(together[s][0], together[s][1]) > 0.1);
    assert_near(hypot(left[s][0], left[s][1]), 0, 1e-4);
  }
  assert_ok(latune_memory_release(context, sums));
  latune_close(context);
}

/* The two parities of a batch lie between each other, and the miss must leave the input as it is.
 */
static void
a_stencil_tuned_between_the_parities_of_one_batch_gives_each_source_its_own_bits(void **state) {
  (void)state;
  latune_gauge *links;
  context = open_context(LATUNE_POLICY_TUNE);
  assert_ok(latune_gauge_create(context, lattice, LATUNE_HALF, NULL, &links));
  assert_ok(latune_gauge_randomize(context, links, 5));
  latune_field *all = batch(LATUNE_FULL, LATUNE_HALF, SOURCES, 20);
  assert_ok(latune_wilson_dslash(context, links, LATUNE_DAGGER, half_of(all, LATUNE_ODD),
                                 half_of(all, LATUNE_EVEN)));
  assert_int_equal(info_of(context).origin, LATUNE_ORIGIN_TUNED);
  assert_int_equal(run_sql("SELECT count(*) FROM tunings WHERE variant = 'dagger=1,sources=3'"), 1);
  for (int s = 0; s < SOURCES; s++) {
    latune_field *one = batch(LATUNE_FULL, LATUNE_HALF, 1, 20 + (uint64_t)s);
    assert_ok(latune_wilson_dslash(context, links, LATUNE_DAGGER, half_of(one, LATUNE_ODD),
                                   half_of(one, LATUNE_EVEN)));
    assert_ok(latune_synchronize(context));
    assert_true(field_checksum(one) == field_checksum(source_of(all, s)));
  }
  latune_close(context);
}

static const struct device_backend *real_backend;
static latune_field *spared;
static int copies_seen;

static latune_status watched_copy(struct device *on, void *to, const void *from, size_t bytes) {
  for (int s = 0; s < SOURCES; s++)
    assert_false(storage_overlaps(&source_of(spared, s)->storage, to, bytes));
  copies_seen++;
  return real_backend->copy(on, to, from, bytes);
}

static void tuning_on_one_parity_of_a_batch_restores_nothing_of_the_other(void **state) {
  (void)state;
  static struct device_backend watched;
  context = open_context(LATUNE_POLICY_TUNE);
  latune_field *all = batch(LATUNE_FULL, LATUNE_SINGLE, SOURCES, 1);
  spared = half_of(all, LATUNE_ODD);
  watched = *(real_backend = context->device->backend);
  watched.copy = watched_copy;
  context->device->backend = &watched;
  assert_ok(latune_ax(context, 2, half_of(all, LATUNE_EVEN)));
  context->device->backend = real_backend;
  assert_true(info_of(context).origin == LATUNE_ORIGIN_TUNED && copies_seen >= SOURCES);
  latune_close(context);
}

static void misuse_is_refused_with_its_cause(void **state) {
  (void)state;
  latune_field *view;
  latune_gauge *links;
  double host[2 * SOURCES] = {0};
  context = open_context(LATUNE_POLICY_DEFAULT);
  latune_field *x = batch(LATUNE_EVEN, LATUNE_SINGLE, SOURCES, 1),
               *one = batch(LATUNE_EVEN, LATUNE_SINGLE, 1, 1),
               *fields[] = {x, batch(LATUNE_EVEN, LATUNE_SINGLE, SOURCES, 2)};
  double *sums = on_device(host, COUNT_OF(host));
  latune_scalar a = {.factor = {1, 0}, .over = {{sums + SOURCES - 1, 1, 0}}};
  assert_ok(latune_gauge_create(context, lattice, LATUNE_SINGLE, NULL, &links));
  for (int sources = 0; sources <= 65; sources += 65)
    REFUSED(latune_field_create_batch(context, lattice, LATUNE_WILSON, LATUNE_EVEN, LATUNE_HALF,
                                      sources, &view),
            "1 to 64 sources");
  REFUSED(latune_field_source(context, x, SOURCES, &view), "sources 0 to 2");
  REFUSED(latune_field_source(context, x, -1, &view), "no source -1");
  REFUSED(latune_field_destroy(context, source_of(x, 1)), "view");
  REFUSED(latune_axpy(context, 1, x, one), "x has 3 sources and field y has 1");
  REFUSED(latune_wilson_dslash(context, links, LATUNE_NO_DAGGER,
                               batch(LATUNE_ODD, LATUNE_SINGLE, 2, 1), x),
          "field in has 2");
  REFUSED(latune_axpy_norm(context, 1, x, x, host), "share memory");
  REFUSED(latune_apply(context, "axpby", &a, 1, fields, 2, NULL), "takes 2 scalars, not 1");
  REFUSED(latune_apply(context, "axpy", NULL, 1, fields, 2, NULL), "the scalars are NULL");
  REFUSED(latune_apply(context, "wilson_dslash", &a, 1, fields, 2, NULL), "is a stencil");
  REFUSED(latune_apply(context, "axpy_norm", &a, 1, fields, 2, NULL), "the sums is NULL");
  REFUSED(latune_apply_async(context, "axpy_norm", &a, 1, fields, 2, sums),
          "shares memory with the sums");
  a.over[0].stride = -1;
  REFUSED(latune_apply(context, "axpy", &a, 1, fields, 2, NULL), "scalar a has a negative stride");
  a.over[0] = (latune_term){sums, 1, 1};
  REFUSED(latune_apply(context, "axpy", &a, 1, fields, 2, NULL), "must be 2 or more");
  if (device_is_gpu(device)) REFUSED(latune_cdot_norm_a_async(context, x, x, sums), "past the end");
  a.over[0] = (latune_term){host, 1, 0};
  if (device_is_gpu(device))
    REFUSED(latune_apply(context, "axpy", &a, 1, fields, 2, NULL), "not device memory");
  assert_ok(latune_memory_release(context, sums));
  latune_close(context);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      DATABASE_TEST(a_scalar_is_its_factor_times_and_over_its_terms),
      DATABASE_TEST(sums_come_source_by_source_and_feed_the_next_kernel),
      DATABASE_TEST(
          a_stencil_tuned_between_the_parities_of_one_batch_gives_each_source_its_own_bits),
      DATABASE_TEST(tuning_on_one_parity_of_a_batch_restores_nothing_of_the_other),
      DATABASE_TEST(misuse_is_refused_with_its_cause)};
  return RUN_ON_DEVICE(tests);
}
