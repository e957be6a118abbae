/* The public functions: their handles, their parameters, and graph capture. */
#include "api/context.h"
#include "kernels/workload.h"
#include "tests/support/contexts.h"

static const latune_lattice lattice = {{4, 4, 4, 4}};

static void null_and_foreign_handles_are_errors(void **state) {
  (void)state;
  latune_context *context = open_context(LATUNE_POLICY_DEFAULT),
                 *other = open_context(LATUNE_POLICY_DEFAULT);
  latune_field *x = random_field(context, 4, 1), *foreign = random_field(other, 4, 1), *made;
  latune_gauge *links;
  double sums[3];
  void *memory;
  assert_ok(latune_gauge_create(other, lattice, LATUNE_SINGLE, NULL, &links));
  REFUSED(latune_axpy(NULL, 1, x, x), "context is NULL");
  REFUSED(latune_axpy(context, 1, x, NULL), "axpy: field y is NULL");
  REFUSED(latune_axpy(context, 1, foreign, x), "axpy: field x belongs to another context");
  REFUSED(latune_norm2(context, x, NULL), "sums is NULL");
  REFUSED(latune_norm2_async(context, x, NULL), "sums is NULL");
  REFUSED(latune_wilson_dslash(context, NULL, LATUNE_DAGGER, x, x), "is NULL");
  REFUSED(latune_wilson_dslash(context, links, LATUNE_DAGGER, x, x), "another context");
  REFUSED(latune_wilson_dslash_xpay(other, links, LATUNE_DAGGER, 1, NULL, foreign, foreign),
          "field x is NULL");
  REFUSED(latune_prepare(context, "norm2", &foreign, 1), "another context");
  REFUSED(latune_prepare_dslash(NULL, links, NULL, LATUNE_DAGGER, NULL, x, x), "NULL");
  REFUSED(latune_field_create(NULL, lattice, LATUNE_WILSON, LATUNE_EVEN, LATUNE_HALF, &made),
          "NULL");
  REFUSED(latune_field_create(context, lattice, LATUNE_WILSON, LATUNE_EVEN, LATUNE_HALF, NULL),
          "NULL");
  REFUSED(latune_field_create(context, (latune_lattice){{4, 3, 4, 4}}, LATUNE_WILSON, LATUNE_EVEN,
                              LATUNE_HALF, &made),
          "y extent is odd");
  REFUSED(latune_field_upload(context, x, NULL, LATUNE_DOUBLE), "NULL");
  REFUSED(latune_field_download(context, NULL, sums, LATUNE_DOUBLE), "NULL");
  REFUSED(latune_field_randomize(context, foreign, 1), "another context");
  REFUSED(latune_field_destroy(context, foreign), "another context");
  REFUSED(latune_field_view(context, x, LATUNE_EVEN, &made), "LATUNE_FULL");
  REFUSED(latune_field_memory(NULL, x, &memory), "NULL");
  REFUSED(latune_gauge_randomize(context, links, 1), "another context");
  REFUSED(latune_gauge_upload(context, NULL, sums, LATUNE_DOUBLE), "NULL");
  REFUSED(latune_synchronize(NULL), "NULL");
  REFUSED(latune_set_stream(NULL, NULL), "NULL");
  REFUSED(latune_get_info(context, &(latune_info){0}), "_INIT");
  REFUSED(latune_read_card(context, &(latune_card){0}), "_INIT");
  REFUSED(latune_read_card(context, NULL), "not NULL");
  REFUSED(latune_result_metric(NULL, 0, "x", &(double){0}), "not NULL");
  REFUSED(latune_open(NULL, NULL), "NULL");
  assert_ok(latune_gauge_destroy(other, links));
  assert_ok(latune_field_destroy(context, x));
  latune_close(NULL);
  latune_close(context);
  latune_close(other);
}

static void a_wrapped_field_works_in_the_callers_memory(void **state) {
  (void)state;
  enum { SITES = 128, STRIDE = SITES + 4, OFFSET = 48 };
  static float vectors[6][STRIDE][4];
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_field *field;
  char *memory;
  assert_int_equal(latune_field_bytes(lattice, LATUNE_WILSON, LATUNE_ODD, LATUNE_SINGLE, 4),
                   sizeof vectors);
  assert_int_equal(latune_field_bytes(lattice, LATUNE_WILSON, LATUNE_ODD, LATUNE_SINGLE, -4), 0);
  assert_ok(device->backend->allocate(device, OFFSET + sizeof vectors, (void **)&memory));
  for (int i = 0; i < 6 * STRIDE; i++) vectors[i / STRIDE][i % STRIDE][1] = (float)i;
  assert_ok(device_copy_now(device, memory + OFFSET, vectors, sizeof vectors));
  REFUSED(latune_field_wrap(context, lattice, LATUNE_WILSON, LATUNE_ODD, LATUNE_SINGLE, 4,
                            memory + 4, &field),
          "aligned");
  if (device_is_gpu(device))
    REFUSED(latune_field_wrap(context, lattice, LATUNE_WILSON, LATUNE_ODD, LATUNE_SINGLE, 4,
                              vectors, &field),
            "not device memory");
  assert_ok(latune_field_wrap(context, lattice, LATUNE_WILSON, LATUNE_ODD, LATUNE_SINGLE, 4,
                              memory + OFFSET, &field));
  assert_ok(latune_ax(context, -2, field));
  latune_close(context);
  assert_ok(device_copy_now(device, vectors, memory + OFFSET, sizeof vectors));
  for (int i = 0; i < 6 * STRIDE; i++)
    assert_near(vectors[i / STRIDE][i % STRIDE][1], i % STRIDE < SITES ? -2 * i : i, 0);
  device->backend->release(device, memory);
}

/* Passes the workload's scalars and fields to the public function, in the documented order. */
static latune_status call_publicly(latune_context *context, const struct workload *workload,
                                   double *sums) {
  latune_field *const *f = workload->fields;
  latune_gauge *const *links = workload->links;
  const double(*s)[2] = workload->call.scalars;
  const double a = s[0][0], b = s[1][0], c = s[2][0];
  const latune_complex A = {a, s[0][1]}, B = {b, s[1][1]}, C = {c, s[2][1]};
  const latune_dagger dagger = workload->c.dagger;
#define X(name, ...)                                                                               \
  case OPERATION_##name:                                                                           \
    return latune_##name(context, __VA_ARGS__);
#define F2 f[0], f[1]
#define F3 F2, f[2]
#define F4 F3, f[3]
  /* clang-format off */
  switch ((enum operation_id)workload->c.operation) {
  X(zero, f[0]) X(copy, F2) X(ax, a, f[0]) X(xpy, F2) X(mxpy, F2) X(axpy, a, F2) X(xpay, a, F2)
  X(axpby, a, b, F2) X(axpy_zpbx, a, b, F3) X(axpy_bzpcx, a, b, c, F3) X(caxpy, A, F2)
  X(caxpby, A, B, F2) X(cxpaypbz, A, B, F3) X(caxpbypz, A, B, F3) X(caxpbypczpw, A, B, C, F4)
  X(caxpbypz_ymbw, A, B, F4) X(cabxpy_ax, a, B, F2) X(caxpy_xmaz, A, F3)
  X(triple_cg_update, a, b, F4) X(norm2, f[0], sums) X(re_dot, F2, sums) X(re_dot_norm_a, F2, sums)
  X(cdot, F2, sums) X(cdot_norm_a, F2, sums) X(cdot_norm_b, F2, sums) X(axpy_norm, a, F2, sums)
  X(xmy_norm, F2, sums) X(caxpy_norm, A, F2, sums) X(caxpy_xmaz_norm_x, A, F3, sums)
  X(cabxpy_ax_norm, a, B, F2, sums) X(xpay_cdot_zy, a, F3, sums) X(caxpy_dot_zy, A, F3, sums)
  X(caxpbypz_ymbw_cdot_uy_norm_y, A, B, F4, f[4], sums) X(axpy_cg_norm, a, F2, sums)
  X(triple_cg_reduction, F3, sums) X(heavy_quark_residual_norm, F2, sums)
  X(xpy_heavy_quark_residual_norm, F3, sums)
  /* clang-format on */
  case OPERATION_wilson_dslash:
    return f[2] ? latune_wilson_dslash_xpay(context, links[0], dagger, a, f[2], f[1], f[0])
                : latune_wilson_dslash(context, links[0], dagger, f[1], f[0]);
  case OPERATION_staggered_dslash:
    return f[2] ? latune_staggered_dslash_xpay(context, links[0], links[1], dagger, a, f[2], f[1],
                                               f[0])
                : latune_staggered_dslash(context, links[0], links[1], dagger, f[1], f[0]);
  case OPERATION_COUNT: break;
  }
  return LATUNE_ERROR_ARGUMENT;
}

/* kernels.c compares those internal calls with the references. */
static void every_public_function_does_what_its_kernel_does(void **state) {
  (void)state;
  latune_context *context = open_context(LATUNE_POLICY_DEFAULT);
  struct case_list cases =
      test_cases("all", "4x2x2x2", "spin=staggered,parity=one,y_precision=same,recon=12");
  random_field(context, 2, 1); /* with its first field a context gets ready for reductions */
  for (const struct operation_case *c = cases.items; c < cases.items + cases.count; c++) {
    struct workload workload;
    double sums[2][MAX_SUMS] = {{0}};
    uint64_t bits[2] = {0};
    if (c->precision != LATUNE_SINGLE) continue;
    assert_ok(workload_create(context->device, c, LAYOUT_AWKWARD, &workload));
    for (int i = 0; i < 2; i++) {
      assert_ok(workload_refill(&workload));
      assert_ok(i ? call_publicly(context, &workload, sums[i])
                  : workload_run(&workload,
                                 (struct launch_rule){64, 1, SHARED_NONE, CARVEOUT_AUTOMATIC, 0},
                                 sums[i]));
      for (int f = 0; f < case_field_count(c); f++)
        bits[i] = 31 * bits[i] + field_checksum(workload.fields[f]);
    }
    require(bits[0] == bits[1], "%s differs", case_operation(c)->name);
    assert_memory_equal(sums[0], sums[1], sizeof sums[0]);
    workload_destroy(&workload);
  }
  free(cases.items);
  latune_close(context);
}

static uint64_t always(struct device *unused) {
  (void)unused;
  return 1;
}

/* The CPU stands in for a capturing stream here; examples/graph.cpp captures a real one. */
static void a_capture_puts_tuning_off_and_refuses_to_wait(void **state) {
  (void)state;
  if (device_is_gpu(device)) skip();
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_field *made;
  struct device_backend capturing = *context->device->backend;
  double sum, later;
  capturing.capture = always;
  assert_ok(latune_ax(context, 1, random_field(context, 2, 1)));
  latune_close(context);
  context = open_context(LATUNE_POLICY_TUNE);
  latune_field *x = random_field(context, 4, 1);
  context->device->backend = &capturing;
  assert_ok(latune_set_stream(context, &capturing));
  assert_ok(latune_ax(context, 1, x));
  assert_int_equal(info_of(context).origin, LATUNE_ORIGIN_BORROWED);
  assert_ok(latune_norm2_async(context, x, &sum));
  assert_true(info_of(context).origin == LATUNE_ORIGIN_DEFAULT && info_of(context).trials == 0);
  assert_fails(latune_norm2(context, x, &later), LATUNE_ERROR_CAPTURE, "latune_norm2_async");
  assert_fails(latune_prepare(context, "ax", &x, 1), LATUNE_ERROR_CAPTURE, "captured");
  assert_fails(
      latune_field_create(context, lattice, LATUNE_WILSON, LATUNE_EVEN, LATUNE_HALF, &made),
      LATUNE_ERROR_CAPTURE, "captured");
  assert_ok(latune_set_stream(context, NULL));
  assert_ok(latune_norm2(context, x, &later));
  assert_true(info_of(context).origin == LATUNE_ORIGIN_TUNED && later == sum);
  latune_close(context);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {DATABASE_TEST(null_and_foreign_handles_are_errors),
                                     DATABASE_TEST(a_wrapped_field_works_in_the_callers_memory),
                                     DATABASE_TEST(every_public_function_does_what_its_kernel_does),
                                     DATABASE_TEST(a_capture_puts_tuning_off_and_refuses_to_wait)};
  return RUN_ON_DEVICE(tests);
}
