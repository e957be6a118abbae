/* Rules on a synthetic GPU, whose SM count is not that of any card that the GPU tests run on. */
#include "core/types/launch_space.h"
#include "tests/support/support.h"

enum { SMS = 10, SHARED_BYTES = 100 << 10, RESERVED_BYTES = 1 << 10 };

static int resident_blocks(struct device *gpu, const struct function *function, int block) {
  (void)gpu, (void)function;
  return MIN(16, 1536 / block);
}

static int suggested_block(struct device *gpu, const struct function *function) {
  (void)gpu, (void)function;
  return 768;
}

static const struct device_backend backend = {.resident_blocks = resident_blocks,
                                              .suggested_block = suggested_block};
static struct device synthetic_gpu = {.backend = &backend,
                                      .model = {.processors = SMS},
                                      .shared_bytes_per_processor = SHARED_BYTES,
                                      .shared_bytes_per_block = SHARED_BYTES - RESERVED_BYTES,
                                      .reserved_shared_bytes = RESERVED_BYTES};
static const struct function function = {.max_block = 896, .static_shared_bytes = 768};
static const struct code_list codes = {{"only"}, 1};

static struct launch resolved(uint64_t threads, struct launch_rule rule) {
  struct launch launch;
  assert_ok(
      rule_resolve(&synthetic_gpu, (struct launch_target){&function, threads, 1}, rule, &launch));
  return launch;
}

static void a_grid_is_blocks_for_each_sm_and_never_more_than_covers(void **state) {
  (void)state;
  assert_int_equal(resolved(100000, (struct launch_rule){.block = 128, .grid = 4}).grid[0], 40);
  assert_int_equal(resolved(100000, (struct launch_rule){.block = 128, .grid = GRID_COVER}).grid[0],
                   782);
  assert_int_equal(resolved(1000, (struct launch_rule){.block = 128, .grid = 4}).grid[0], 8);
}

static void a_cap_lets_exactly_that_many_blocks_fit(void **state) {
  (void)state;
  for (int cap = 1; cap <= 8; cap++) {
    const unsigned bytes =
        resolved(100000, (struct launch_rule){.block = 64, .shared = cap}).shared_bytes;
    assert_int_equal(SHARED_BYTES / (bytes + function.static_shared_bytes + RESERVED_BYTES), cap);
  }
}

static void the_default_is_one_full_wave_of_the_suggested_block(void **state) {
  (void)state;
  const struct launch_rule rule =
      rule_default(&synthetic_gpu, (struct launch_target){&function, 100000, 1});
  assert_int_equal(rule.block, 768);
  assert_int_equal(rule.grid, 2);
}

static void pruning_leaves_only_distinct_launches_that_can_run(void **state) {
  (void)state;
  struct space space = {0};
  assert_ok(launch_space_knobs(&synthetic_gpu, &(struct launch_choices){0}, &codes, &space));
  assert_ok(launch_space_fill(&synthetic_gpu, (struct launch_target){&function, 20000, 1}, &codes,
                              0, &space));
  assert_in_range(space.searched, 28 * 2, 28 * 7 * 4 * 2 / 3);
  struct launch *launches = test_array(space.searched, sizeof *launches);
  for (size_t i = 0; i < space.searched; i++) {
    struct launch_rule rule;
    assert_ok(launch_space_rule(&space, &codes, i, &rule));
    launches[i] = resolved(20000, rule);
    for (const struct launch *a = launches, *b = launches + i; a < b; a++)
      assert_false(a->block[0] == b->block[0] && a->grid[0] == b->grid[0] &&
                   a->shared_bytes == b->shared_bytes &&
                   a->carveout_percent == b->carveout_percent);
  }
  free(launches);
  space_free(&space);
}

static void an_old_driver_has_no_choice_of_carveout(void **state) {
  (void)state;
  const struct launch_target target = {&function, 100000, 1};
  const struct launch_rule rule = {.block = 128, .grid = 4, .shared = SHARED_NONE, .carveout = 50};
  struct device old = synthetic_gpu;
  old.fixed_carveout = true;
  assert_int_equal(rule_simplify(&synthetic_gpu, target, rule).carveout, 50);
  assert_int_equal(rule_simplify(&old, target, rule).carveout, CARVEOUT_AUTOMATIC);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_old_driver_has_no_choice_of_carveout),
      cmocka_unit_test(a_grid_is_blocks_for_each_sm_and_never_more_than_covers),
      cmocka_unit_test(a_cap_lets_exactly_that_many_blocks_fit),
      cmocka_unit_test(the_default_is_one_full_wave_of_the_suggested_block),
      cmocka_unit_test(pruning_leaves_only_distinct_launches_that_can_run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
