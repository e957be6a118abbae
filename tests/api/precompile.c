/* What is compiled ahead, as seen by a synthetic device that has nothing compiled yet. */
#include "api/context.h"
#include "tests/support/contexts.h"

#include <omp.h>

static char compiled[1024];

static bool never(struct device *on, const struct program *program) {
  (void)on, (void)program;
  return false;
}

static void note(struct device *on, const struct program *programs, size_t count) {
  (void)on;
  for (size_t i = 0, at = strlen(compiled); i < count && at < sizeof compiled; i++)
    at += (size_t)snprintf(compiled + at, sizeof compiled - at, "%s ",
                           strrchr(programs[i].files[0], '/') + 1);
}

static latune_context *open_cold(void) {
  static struct device_backend backend;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  backend = *context->device->backend;
  backend.is_compiled = never, backend.precompile = note;
  context->device->backend = &backend;
  *compiled = '\0';
  return context;
}

static void named_kernels_are_compiled_with_those_that_fill_their_fields(void **state) {
  (void)state;
  latune_context *context = open_cold();
  assert_ok(latune_precompile(
      context, "norm2 4^4 half\r\n\r\nWilson_dslash 4^4 half fused\nwilson_dslash 8^4 half"));
  assert_string_equal(compiled, "wilson_dslash.h norm2.h spinor_transfer.h random_spinor.h "
                                "link_transfer.h random_link.h checksum.h ");
  REFUSED(latune_precompile(context, "norm2 4^4 half\naxpy 4^4 half sources=65"),
          "line 2: sources");
  REFUSED(latune_precompile(context, NULL), "NULL");
  latune_close(context);
}

static void assert_that_a_first_call_compiles_its_lattice(void) {
  double sum;
  omp_set_num_threads(2);
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  assert_ok(latune_norm2(context, random_field(context, 2, 1), &sum));
  assert_ok(latune_ax(context, 2, random_field(context, 2, 1)));
  assert_ok(latune_zero(context, random_field(context, 4, 1)));
  latune_close(context);
  context = open_cold();
  assert_ok(latune_ax(context, 2, random_field(context, 2, 1)));
  require(strstr(compiled, "ax.h") && strstr(compiled, "norm2.h") && !strstr(compiled, "zero.h"),
          "%s", compiled);
  latune_close(context);
}

static void a_first_call_compiles_all_that_is_tuned_on_its_lattice(void **state) {
  assert_that_a_first_call_compiles_its_lattice();
  remove_database(state);
  setenv("LATUNE_OBJECTIVE", "2*time", 1);
  assert_that_a_first_call_compiles_its_lattice();
  unsetenv("LATUNE_OBJECTIVE");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      DATABASE_TEST(named_kernels_are_compiled_with_those_that_fill_their_fields),
      DATABASE_TEST(a_first_call_compiles_all_that_is_tuned_on_its_lattice)};
  return RUN_ON_DEVICE(tests);
}
