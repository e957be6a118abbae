/* Hints for CUDA source, as far as they go with no GPU. The device is a synthetic one that is never
 * opened. */
#include "api/user_kernels.h"
#include "tests/support/offline_card.h"
#include "tests/support/scratch.h"

static struct device card = {.model = {.name = "synthetic", .arch = "sm_90", .processors = 1},
                             .shared_bytes_per_block = 48 << 10};

/* Unhinted, each load waits for the store before it, and so few registers are in use. */
static const char source[] =
    "__global__ void k(float *sums, const float *rows, int n) {\n"
    "  for (int row = 0; row < n; row++)\n"
    "    sums[threadIdx.x] += rows[row] * rows[(size_t)row * n + threadIdx.x];\n}\n";

static void open_kernel(const char *compiler, const char *option, struct user_kernel *kernel) {
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  struct problem problem;
  options.name = "k", options.source_text = source, options.problem[0] = 64;
  options.compiler = compiler, options.compiler_options = (const char *[]){option, NULL};
  options.arguments = (const char *[]){"inout:float:64", "in:float:4096", "int:64", NULL};
  assert_ok(problem_from_options(&options, &card.logger, &problem));
  assert_ok(problem_finish(&problem));
  assert_ok(user_kernel_open(&card, &problem, (struct progress){0}, kernel));
  assert_ok(source_methods.find_default(&kernel->tunable));
  assert_ok(user_kernel_identify(kernel, &kernel->problem.arguments, false));
}

static latune_status compile(struct user_kernel *kernel, struct hints hints,
                             struct code_facts *facts) {
  struct tunable *tunable = &kernel->tunable;
  struct candidate candidate;
  size_t point;
  TRY(space_intern_hinted(&tunable->space, tunable->default_point, hints, &point));
  TRY(tunable_candidate(tunable, point, &candidate));
  *facts = candidate.binary->facts;
  return LATUNE_OK;
}

static void each_hint_changes_the_code_of_both_compilers(void **state) {
  (void)state;
  const char *const compilers[] = {"nvrtc", "nvcc"};
  for (size_t i = 0; i < COUNT_OF(compilers); i++) {
    struct user_kernel kernel;
    struct code_facts plain = {0}, restricted = {0}, high = {0};
    open_kernel(compilers[i], NULL, &kernel);
    assert_ok(compile(&kernel, (struct hints){0}, &plain));
    assert_ok(compile(&kernel, (struct hints){.restricts = true}, &restricted));
    assert_ok(compile(&kernel, (struct hints){true, 128}, &high));
    assert_true(restricted.code_hash != plain.code_hash);
    assert_in_range(high.registers, restricted.registers + 1, 128);
    assert_true(high.source_hash == plain.source_hash);
    user_kernel_close(&kernel);
  }
}

static void neither_an_overlap_nor_the_users_own_limit_is_overruled(void **state) {
  (void)state;
  struct user_kernel kernel;
  struct code_facts facts;
  open_kernel("nvrtc", "--maxrregcount=40", &kernel);
  assert_fails(compile(&kernel, (struct hints){.registers = 128}, &facts), LATUNE_ERROR_LAUNCH,
               "hints");
  assert_ok(compile(&kernel, (struct hints){.restricts = true}, &facts));
  kernel.problem.arguments.items[1].offset = kernel.problem.arguments.items[0].offset + 16;
  assert_ok(user_kernel_identify(&kernel, &kernel.problem.arguments, false));
  assert_fails(compile(&kernel, (struct hints){.restricts = true}, &facts), LATUNE_ERROR_LAUNCH,
               "hints");
  user_kernel_close(&kernel);
}

int main(void) {
  equip_card(&card);
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(each_hint_changes_the_code_of_both_compilers),
      SCRATCH_TEST(neither_an_overlap_nor_the_users_own_limit_is_overruled)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
