/* A program's arguments against the types that the compiler gives its kernel's parameters. */
#include "tests/support/scratch.h"

static latune_kernel *create(latune_policy policy, unsigned flags, const char *const *described,
                             latune_context **context) {
  latune_options settings = LATUNE_OPTIONS_INIT;
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  latune_kernel *kernel;
  settings.device = LATUNE_DEVICE_CPU, settings.database = test_database, settings.policy = policy;
  options.name = "set", options.problem[0] = 1, options.flags = flags,
  options.arguments = described;
  options.source_text = "typedef double real;\nvoid set(real *y, int n, void *unused) { *y = n; }";
  assert_ok(latune_open(&settings, context));
  assert_ok(latune_kernel_create(*context, &options, &kernel));
  return kernel;
}

static latune_status launch(latune_context *context, latune_kernel *kernel, void *y,
                            unsigned type) {
  const latune_argument arguments[] = {{y, sizeof(double), LATUNE_OUT | type},
                                       {&(int){3}, sizeof(int), LATUNE_VALUE},
                                       {NULL, 0, LATUNE_IN}};
  return latune_kernel_launch(context, kernel, arguments, COUNT_OF(arguments));
}

static void a_contradiction_launches_nothing_under_any_policy(void **state) {
  (void)state;
  const latune_policy policies[] = {LATUNE_POLICY_TUNE, LATUNE_POLICY_DEFAULT, LATUNE_POLICY_ERROR};
  const char *const described[] = {"out:double:1", "float:3", "in:byte:1", NULL};
  for (size_t i = 0; i < COUNT_OF(policies); i++) {
    latune_context *context;
    double y = 0;
    latune_kernel *kernel = create(policies[i], 0, NULL, &context);
    REFUSED(launch(context, kernel, &y, LATUNE_FLOATS),
            "points to double, and its argument holds float");
    latune_close(context);
    kernel = create(policies[i], 0, described, &context);
    REFUSED(launch(context, kernel, &y, 0), "has the type int32, and its argument float");
    latune_close(context);
    assert_true(y == 0);
  }
}

static void no_type_contradicts_none_and_a_flag_allows_any(void **state) {
  (void)state;
  const unsigned cases[][2] = {{0, 0}, {0, LATUNE_DOUBLES}, {LATUNE_ANY_TYPES, LATUNE_FLOATS}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    latune_context *context;
    double y = 0;
    latune_kernel *kernel = create(LATUNE_POLICY_DEFAULT, cases[i][0], NULL, &context);
    assert_ok(launch(context, kernel, &y, cases[i][1]));
    assert_true(y == 3);
    latune_close(context);
  }
}

static void a_program_can_ask_for_the_types(void **state) {
  (void)state;
  const char *const expected[] = {"double*", "int32", "", ""}, *type;
  latune_context *context;
  latune_kernel *kernel = create(LATUNE_POLICY_ERROR, 0, NULL, &context);
  for (size_t i = 0; i < COUNT_OF(expected); i++) {
    assert_ok(latune_kernel_parameter(context, kernel, i, &type));
    assert_string_equal(type, expected[i]);
  }
  REFUSED(latune_kernel_parameter(context, kernel, 0, NULL), "NULL");
  REFUSED(latune_kernel_parameter(context, NULL, 0, &type), "NULL");
  latune_close(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_contradiction_launches_nothing_under_any_policy),
      SCRATCH_TEST(no_type_contradicts_none_and_a_flag_allows_any),
      SCRATCH_TEST(a_program_can_ask_for_the_types)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
