#include "core/base/words.h"
#include "kernels/check.h"
#include "kernels/programs.h"
#include "kernels/workload.h"
#include "tests/support/support.h"

static struct check_result checked(struct device *on, const struct operation_case *c,
                                   enum workload_layout layout) {
  struct check_result result;
  assert_ok(operation_check(on, c, layout, &result));
  require(check_passed(&result),
          "%s in precision %d and %d, spin %d, full %d, recon %d, layout %d: error %g of %g, same "
          "bits %d, padding intact %d",
          case_operation(c)->name, c->precision, c->y_precision, c->spin, c->full, c->recon,
          (int)layout, result.error, result.tolerance, result.same_bits, result.padding_intact);
  return result;
}

static void check_with_and_without_padding(const char *kernels, const char *volume) {
  struct case_list cases = test_cases(kernels, volume, "");
  assert_ok(cases_precompile(device, cases.items, cases.count, &(struct words){0}));
  for (size_t i = 0; i < 2 * cases.count; i++)
    checked(device, &cases.items[i / 2], i % 2 ? LAYOUT_AWKWARD : LAYOUT_PLAIN);
  free(cases.items);
}

/* 6x2x10x2 has 120 sites of each parity: no block size and no tile divides that. A stencil's two
 * neighbours differ only in a longer extent. */
static void every_kernel_matches_its_reference_with_and_without_padding(void **state) {
  (void)state;
  check_with_and_without_padding("all", "6x2x10x2");
  check_with_and_without_padding(device_is_gpu(device) ? "all" : "axpy_zpbx,axpy_norm,dslash",
                                 "6x4x10x8");
}

static void each_source_of_a_batch_gets_the_bits_that_it_would_alone(void **state) {
  (void)state;
  const char *const forms[][2] = {
      {"all", "sources=5,scalars=device,parity=full,dagger=1,fused=1"},
      {"axpy,caxpy_dot_zy", "scalars=device,parity=one"},
      {"cdot,axpy_bzpcx,dslash",
       "sources=17,parity=one,y_precision=same,recon=12,dagger=0,fused=0"}};
  for (size_t form = 0; form < COUNT_OF(forms); form++) {
    struct case_list cases = test_cases(forms[form][0], "6x2x10x2", forms[form][1]);
    assert_ok(cases_precompile(device, cases.items, cases.count, &(struct words){0}));
    for (size_t i = 0; i < cases.count; i++)
      checked(device, &cases.items[i], i % 2 ? LAYOUT_AWKWARD : LAYOUT_PLAIN);
    free(cases.items);
  }
}

/* With 512 sites of each parity every row is whole tiles. With 384 all are but the narrow one. */
static void padding_between_whole_tiles_is_stepped_over(void **state) {
  (void)state;
  struct case_list cases = test_cases("axpy,cdot,axpy_norm", "4x4x8x8,6x4x4x8", "");
  for (size_t i = 0; i < cases.count; i++) checked(device, &cases.items[i], LAYOUT_AWKWARD);
  free(cases.items);
}

static void the_gpu_and_the_cpu_give_the_same_bits(void **state) {
  (void)state;
  struct device *cpu;
  if (!device_is_gpu(device)) skip();
  struct case_list cases = test_cases("blas,reduce", "6x4x10x6", "parity=full");
  assert_ok(device_open(LATUNE_DEVICE_CPU, NULL, &cpu));
  for (const struct operation_case *c = cases.items; c < cases.items + cases.count; c++)
    require(checked(device, c, LAYOUT_PLAIN).checksum == checked(cpu, c, LAYOUT_PLAIN).checksum,
            "%s differs in precision %d", case_operation(c)->name, c->precision);
  device_close(cpu);
  free(cases.items);
}

static void a_sum_has_the_same_bits_for_every_launch_shape(void **state) {
  (void)state;
  const bool gpu = device_is_gpu(device);
  struct case_list cases = test_cases("cdot", gpu ? "22x18x14x26" : "6x4x10x6", "parity=one");
  for (const struct operation_case *c = cases.items; c < cases.items + cases.count; c++) {
    struct workload workload;
    double first[MAX_SUMS] = {0}, sums[MAX_SUMS] = {0};
    assert_ok(workload_create(device, c, LAYOUT_PLAIN, &workload));
    for (int i = 0; i < (gpu ? 32 * 5 * 3 * 4 : 32); i++) {
      const struct launch_rule rule = {32 + 32 * (i % 32), i % 5, i / 160 % 3, CARVEOUT_AUTOMATIC,
                                       i / 480};
      assert_ok(workload_run(&workload, rule, i ? sums : first));
      if (i) assert_memory_equal(sums, first, sizeof sums);
    }
    assert_true(first[0] != 0 && first[1] != 0);
    workload_destroy(&workload);
  }
  free(cases.items);
}

static void sums_rounded_on_the_device_equal_those_rounded_on_the_host(void **state) {
  (void)state;
  struct case_list cases =
      test_cases("reduce", "6x2x10x2", "spin=wilson,parity=full,y_precision=same");
  for (const struct operation_case *c = cases.items; c < cases.items + cases.count; c++) {
    struct workload workload;
    const struct launch_rule rule = {64, GRID_COVER, SHARED_NONE, CARVEOUT_AUTOMATIC, 0};
    double on_host[MAX_SUMS], on_device[MAX_SUMS];
    assert_ok(workload_create(device, c, LAYOUT_PLAIN, &workload));
    assert_ok(workload_run(&workload, rule, on_host));
    assert_ok(workload_refill(&workload));
    assert_ok(
        device->backend->allocate(device, sizeof on_device, (void **)&workload.call.device_result));
    assert_ok(workload_run(&workload, rule, on_device));
    assert_memory_equal(on_device, on_host, (size_t)case_operation(c)->sums * sizeof(double));
    device->backend->release(device, workload.call.device_result);
    workload_destroy(&workload);
  }
  free(cases.items);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_kernel_matches_its_reference_with_and_without_padding),
      cmocka_unit_test(each_source_of_a_batch_gets_the_bits_that_it_would_alone),
      cmocka_unit_test(padding_between_whole_tiles_is_stepped_over),
      cmocka_unit_test(the_gpu_and_the_cpu_give_the_same_bits),
      cmocka_unit_test(a_sum_has_the_same_bits_for_every_launch_shape),
      cmocka_unit_test(sums_rounded_on_the_device_equal_those_rounded_on_the_host)};
  return RUN_ON_DEVICE(tests);
}
