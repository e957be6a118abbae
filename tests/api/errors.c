/* Bad options, and the failures that a program is meant to get past. */
#include "api/context.h"
#include "tests/support/contexts.h"

static latune_options usual_options(void) {
  latune_options options = LATUNE_OPTIONS_INIT;
  options.device = device->index, options.database = test_database;
  return options;
}

#define OPTION_REFUSED(member, value, part)                                                        \
  do {                                                                                             \
    latune_options options = usual_options();                                                      \
    latune_context *context;                                                                       \
    options.member = value;                                                                        \
    REFUSED(latune_open(&options, &context), part);                                                \
    assert_null(context);                                                                          \
  } while (0)

static void a_bad_option_is_named(void **state) {
  (void)state;
  const latune_ranks beyond = {.size = sizeof beyond, .rank = 2, .count = 2},
                     mute = {.size = sizeof mute, .count = 2};
  OPTION_REFUSED(policy, (latune_policy)9, "policy");
  OPTION_REFUSED(tuning_seconds, NAN, "tuning_seconds");
  OPTION_REFUSED(deadline_seconds, -1, "deadline_seconds");
  OPTION_REFUSED(ranks, &beyond, "no rank 2");
  OPTION_REFUSED(ranks, &mute, "callback");
  OPTION_REFUSED(size, sizeof(latune_options) + 8, "no older than the header");
}

static void a_shorter_struct_is_neither_read_nor_written_past_its_size(void **state) {
  (void)state;
  latune_options options = usual_options();
  latune_info info = {.size = offsetof(latune_info, trials), .trials = 77};
  latune_context *context;
  options.size = offsetof(latune_options, tuning_seconds), options.tuning_seconds = -1;
  assert_ok(latune_open(&options, &context));
  assert_ok(latune_get_info(context, &info));
  assert_string_equal(info.device, device->model.name);
  assert_int_equal(info.trials, 77);
  latune_close(context);
}

static void a_bad_gauge_field_is_named(void **state) {
  (void)state;
  static const struct {
    latune_gauge_options options;
    const char *cause;
  } cases[] = {{{.kind = (latune_link_kind)3, .recon = 18}, "links must be"},
               {{.recon = 13, .anisotropy = 1}, "not 13"},
               {{.kind = LATUNE_FAT_LINKS, .recon = 12, .anisotropy = 1}, "not unitary"},
               {{.recon = 8}, "anisotropy"},
               {{.kind = LATUNE_LONG_LINKS, .recon = 12, .anisotropy = 1}, "Naik"}};
  latune_context *context = open_context(LATUNE_POLICY_DEFAULT);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    latune_gauge_options options = cases[i].options;
    latune_gauge *gauge;
    options.size = sizeof options;
    REFUSED(
        latune_gauge_create(context, (latune_lattice){{2, 2, 2, 2}}, LATUNE_HALF, &options, &gauge),
        cases[i].cause);
  }
  latune_close(context);
}

static int fail_to_sum(int64_t *values, size_t count, void *user_data) {
  (void)user_data;
  memset(values, 0, count * sizeof *values);
  return 41;
}

static int fail_to_broadcast(void *bytes, size_t count, int root, void *user_data) {
  (void)bytes, (void)count, (void)root, (void)user_data;
  return 42;
}

static void a_failed_callback_gives_its_code(void **state) {
  (void)state;
  latune_options options = usual_options();
  latune_context *context;
  options.ranks =
      &(latune_ranks){sizeof(latune_ranks), 0, 2, fail_to_sum, .broadcast = fail_to_broadcast};
  assert_fails(latune_open(&options, &context), LATUNE_ERROR_RANK, "code 41");
}

static const struct device_backend *real;
static int refusals;

static latune_status refuse_some(struct device *own, const struct launch *launch,
                                 const void *arguments) {
  return refusals-- > 0 ? FAIL(LATUNE_ERROR_LAUNCH, "a synthetic refusal")
                        : real->launch(own, launch, arguments);
}

static void a_tuned_launch_that_is_refused_gives_way_to_the_default(void **state) {
  (void)state;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  struct device_backend fussy = *(real = context->device->backend);
  latune_field *x = random_field(context, 4, 1);
  double tuned, untuned;
  assert_ok(latune_norm2(context, x, &tuned));
  fussy.launch = refuse_some, context->device->backend = &fussy, refusals = 1;
  assert_ok(latune_norm2(context, x, &untuned));
  assert_memory_equal(&untuned, &tuned, sizeof tuned);
  assert_int_equal(info_of(context).origin, LATUNE_ORIGIN_DEFAULT);
  assert_non_null(strstr(last_warning, "synthetic refusal; using the default"));
  refusals = 1;
  assert_fails(latune_norm2(context, x, &untuned), LATUNE_ERROR_LAUNCH, "synthetic refusal");
  latune_close(context);
}

static void a_sum_is_right_whatever_a_failed_tuning_left_in_its_buffer(void **state) {
  (void)state;
  latune_context *context = open_context(LATUNE_POLICY_DEFAULT);
  latune_field *x = random_field(context, 4, 1);
  double before, after;
  assert_ok(latune_norm2(context, x, &before));
  memset(context->sums.sent, 0x3f, sizeof *context->sums.sent);
  assert_ok(latune_norm2(context, x, &after));
  assert_memory_equal(&after, &before, sizeof before);
  latune_close(context);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      DATABASE_TEST(a_sum_is_right_whatever_a_failed_tuning_left_in_its_buffer),
      DATABASE_TEST(a_bad_option_is_named),
      DATABASE_TEST(a_shorter_struct_is_neither_read_nor_written_past_its_size),
      DATABASE_TEST(a_bad_gauge_field_is_named),
      DATABASE_TEST(a_failed_callback_gives_its_code),
      DATABASE_TEST(a_tuned_launch_that_is_refused_gives_way_to_the_default)};
  return RUN_ON_DEVICE(tests);
}
