#include "core/base/words.h"
#include "kernels/check.h"
#include "kernels/programs.h"
#include "kernels/workload.h"
#include "tests/support/support.h"

#include <omp.h>

/* A check is many short launches and a slow reference. Threads of one process share their time
 * slices on a card, where processes would each wait for their own. */
enum { THREADS_ON_A_GPU = 8 };

struct outcome {
  enum workload_layout layout;
  struct check_result result;
  char error[ERROR_MESSAGE_BYTES];
};

/* Runs in each thread of a team. */
static void check_share(int index, struct case_list cases, struct outcome *outcomes) {
  struct device *own;
  bool switched;
  latune_status ready = device_open(index, NULL, &own);
  if (ready == LATUNE_OK) ready = own->backend->enter(own, &switched);
#pragma omp for schedule(dynamic, 4)
  for (size_t i = 0; i < cases.count; i++)
    if (ready != LATUNE_OK ||
        operation_check(own, &cases.items[i], outcomes[i].layout, &outcomes[i].result) != LATUNE_OK)
      snprintf(outcomes[i].error, sizeof outcomes[i].error, "failed: %s", error_message());
  if (ready == LATUNE_OK && switched) own->backend->leave(own);
  if (own) device_close(own);
}

/* Every case must pass, in the layouts `even` and `odd` by turns. The caller frees the outcomes. */
static struct outcome *checked(int index, struct case_list cases, enum workload_layout even,
                               enum workload_layout odd) {
  struct outcome *outcomes = test_array(cases.count, sizeof *outcomes);
  for (size_t i = 0; i < cases.count; i++) outcomes[i].layout = i % 2 ? odd : even;
  assert_ok(cases_precompile(device, cases.items, cases.count, &(struct words){0}));
#pragma omp parallel num_threads(                                                                  \
    MIN(THREADS_ON_A_GPU, omp_get_max_threads())) if (index != LATUNE_DEVICE_CPU)
  check_share(index, cases, outcomes);
  for (size_t i = 0; i < cases.count; i++) {
    const struct operation_case *c = &cases.items[i];
    const struct check_result *result = &outcomes[i].result;
    require(!*outcomes[i].error, "%s %s", case_operation(c)->name, outcomes[i].error);
    require(
        check_passed(result),
        "%s in precision %d and %d, spin %d, full %d, recon %d, layout %d: error %g of %g, same "
        "bits %d, padding intact %d",
        case_operation(c)->name, c->precision, c->y_precision, c->spin, c->full, c->recon,
        (int)outcomes[i].layout, result->error, result->tolerance, result->same_bits,
        result->padding_intact);
  }
  return outcomes;
}

static void check_with_and_without_padding(const char *kernels, const char *volume) {
  struct case_list cases = test_cases(kernels, volume, "");
  free(checked(device->index, cases, LAYOUT_PLAIN, LAYOUT_PLAIN));
  free(checked(device->index, cases, LAYOUT_AWKWARD, LAYOUT_AWKWARD));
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
    free(checked(device->index, cases, LAYOUT_PLAIN, LAYOUT_AWKWARD));
    free(cases.items);
  }
}

/* Long links leave an interior only in extents of 8 or more, and their faces overlap in one of 4.
 */
static void a_lattice_that_is_its_own_neighbour_matches_the_reference_in_each_part(void **state) {
  (void)state;
  const char *const forms[][3] = {
      {"dslash", "8x4x6x8",
       "split=xyzt,part=whole,part=pack,part=boundary,recon=12,dagger=1,fused=1"},
      {"staggered_dslash", "8x2x2x10", "split=xt,part=interior,recon=8,dagger=0,fused=1"},
      {"wilson_dslash", "2x4x6x2", "split=xyzt,part=whole,recon=12,dagger=0,fused=0,sources=5"}};
  for (size_t form = 0; form < COUNT_OF(forms); form++) {
    struct case_list cases = test_cases(forms[form][0], forms[form][1], forms[form][2]);
    free(checked(device->index, cases, LAYOUT_AWKWARD, LAYOUT_PLAIN));
    free(cases.items);
  }
}

/* With 512 sites of each parity every row is whole tiles. With 384 all are but the narrow one. */
static void padding_between_whole_tiles_is_stepped_over(void **state) {
  (void)state;
  struct case_list cases = test_cases("axpy,cdot,axpy_norm", "4x4x8x8,6x4x4x8", "");
  free(checked(device->index, cases, LAYOUT_AWKWARD, LAYOUT_AWKWARD));
  free(cases.items);
}

static void the_gpu_and_the_cpu_give_the_same_bits(void **state) {
  (void)state;
  if (!device_is_gpu(device)) skip();
  struct case_list cases = test_cases("blas,reduce", "6x4x10x6", "parity=full");
  struct outcome *gpu = checked(device->index, cases, LAYOUT_PLAIN, LAYOUT_PLAIN),
                 *cpu = checked(LATUNE_DEVICE_CPU, cases, LAYOUT_PLAIN, LAYOUT_PLAIN);
  for (size_t i = 0; i < cases.count; i++)
    require(gpu[i].result.checksum == cpu[i].result.checksum, "%s differs in precision %d",
            case_operation(&cases.items[i])->name, cases.items[i].precision);
  free(gpu);
  free(cpu);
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
      cmocka_unit_test(a_lattice_that_is_its_own_neighbour_matches_the_reference_in_each_part),
      cmocka_unit_test(padding_between_whole_tiles_is_stepped_over),
      cmocka_unit_test(the_gpu_and_the_cpu_give_the_same_bits),
      cmocka_unit_test(a_sum_has_the_same_bits_for_every_launch_shape),
      cmocka_unit_test(sums_rounded_on_the_device_equal_those_rounded_on_the_host)};
  return RUN_ON_DEVICE(tests);
}
