/* A stored winner is found by its problem's hash and its source's, so neither may change. The
 * values are those of release 0.2.0. tests/cli/test_hashes.py pins those of the command's problems.
 */
#include "tests/support/contexts.h"

#include <sqlite3.h>

enum { COUNT = 64, BYTES = COUNT * sizeof(float) };

/* The compiler's major version is part of a source's hash, so the source states one. */
static const char source[] =
    "void k(float *y, const float *x, int n, float a) {\n"
    "  for (int i = 0; i < n; i++) y[i] = a * x[i];\n"
    "}\n"
    "void plain(float *y, const float *x, int n, float a) { k(y, x, n, a); }\n"
    "#undef __clang__\n#undef __GNUC__\n#define __GNUC__ 12\n";

static int scale(const latune_launch *launch) {
  float *y = (float *)launch->arguments[0].data;
  const float *x = launch->arguments[1].data;
  for (int i = 0; i < COUNT; i++) y[i] = 2 * x[i];
  return 0;
}

static const char *generate(const char *params, void *user_data) {
  (void)params, (void)user_data;
  return source;
}

static int agree(size_t argument, const void *got, const void *expected, size_t bytes,
                 void *user_data) {
  (void)argument, (void)user_data;
  return memcmp(got, expected, bytes) != 0;
}

/* A program's call, which each test varies. */
static struct {
  latune_context *context;
  latune_kernel_options options;
  latune_tune_options tuning;
  latune_argument arguments[5];
  size_t count; /* 0 to tune on described arguments */
  float *memory;
} call;

static void reset_call(void) {
  static const int count = COUNT;
  static const float factor = 2;
  call.options = (latune_kernel_options)LATUNE_KERNEL_OPTIONS_INIT;
  call.options.name = "k", call.options.problem[0] = COUNT, call.options.knobs = "U=1,2";
  call.options.source_text = source;
  call.tuning = (latune_tune_options)LATUNE_TUNE_OPTIONS_INIT;
  call.tuning.budget = 1, call.tuning.samples = 1;
  call.arguments[0] = (latune_argument){call.memory, BYTES, LATUNE_OUT | LATUNE_FLOATS};
  call.arguments[1] = (latune_argument){call.memory + 512, BYTES, LATUNE_IN};
  call.arguments[2] = (latune_argument){&count, sizeof count, LATUNE_VALUE};
  call.arguments[3] = (latune_argument){&factor, sizeof factor, LATUNE_VALUE | LATUNE_FLOATS};
  call.count = 4;
}

static void use_callback(const char *version) {
  call.options.source_text = NULL, call.options.launcher = scale, call.options.version = version;
  call.options.knobs = "U=1,2 BLOCK_X=256";
}

static int open_call(void **state) {
  latune_options options = LATUNE_OPTIONS_INIT;
  options.device = LATUNE_DEVICE_CPU, options.database = test_database, options.tuning_seconds = 60;
  if (new_database(state) || latune_open(&options, &call.context) ||
      latune_memory_allocate(call.context, 1024 * sizeof(float), (void **)&call.memory))
    return -1;
  for (int i = 0; i < 1024; i++) call.memory[i] = (float)(i + 1);
  reset_call();
  return 0;
}

static int close_call(void **state) {
  latune_memory_release(call.context, call.memory);
  latune_close(call.context);
  return remove_database(state);
}

static int keep_text(void *text, int count, char **values, char **names) {
  (void)count, (void)names;
  snprintf(text, 128, "%s", values[0]);
  return 0;
}

/* Tunes the call, by a miss or by latune_tune. The run must have this variant and source hash. */
static void expect(bool by_miss, const char *pinned) {
  latune_kernel *kernel;
  sqlite3 *connection;
  char stored[128] = "";
  call.tuning.arguments = call.count ? call.arguments : NULL;
  call.tuning.argument_count = call.count;
  call.tuning.flags |= LATUNE_RETUNE;
  if (latune_kernel_create(call.context, &call.options, &kernel) ||
      (by_miss ? latune_kernel_prepare(call.context, kernel, call.arguments, call.count)
               : latune_tune(call.context, kernel, &call.tuning, NULL)))
    fail_msg("%s", latune_error_message());
  sqlite3_open(test_database, &connection);
  sqlite3_exec(connection,
               "SELECT printf('%s %016x', variant, source_hash) FROM run "
               "JOIN tuning_key k ON k.id = key_id ORDER BY run.id DESC LIMIT 1",
               keep_text, stored, NULL);
  sqlite3_close(connection);
  assert_string_equal(stored, pinned);
  reset_call();
}

/* A call with nothing to compare is never tuned, but the policy `error` names its problem. */
static void expect_refusal(const char *pinned) {
  latune_options options = LATUNE_OPTIONS_INIT;
  latune_context *context;
  latune_kernel *kernel;
  options.device = LATUNE_DEVICE_CPU, options.database = "", options.policy = LATUNE_POLICY_ERROR;
  assert_ok(latune_open(&options, &context));
  assert_ok(latune_kernel_create(context, &call.options, &kernel));
  assert_fails(latune_kernel_prepare(context, kernel, call.arguments, call.count),
               LATUNE_ERROR_NOT_TUNED, pinned);
  latune_close(context);
  reset_call();
}

#define MISSED(pinned) expect(true, pinned)
#define TUNED(pinned) expect(false, pinned)

static void the_hashes_of_a_call_of_source(void **state) {
  (void)state;
  MISSED("problem=6f4c2cc4d114 726571f31373feeb");
  TUNED("problem=6f4c2cc4d114 726571f31373feeb");
  call.arguments[0].kind = LATUNE_INOUT;
  TUNED("problem=2f2a40a21ca8 726571f31373feeb");
  call.arguments[0].kind = LATUNE_OUT | LATUNE_DOUBLES, call.options.flags = LATUNE_ANY_TYPES;
  TUNED("problem=d22d512347e1 726571f31373feeb");
  call.arguments[0].kind = LATUNE_OUT | LATUNE_ANY_ORDER;
  TUNED("problem=126491f7430b 726571f31373feeb");
  call.arguments[0].kind = LATUNE_OUT | LATUNE_SCRATCH;
  expect_refusal("problem=17b362b49abf");
  call.arguments[2].kind = LATUNE_VARYING, call.arguments[3].kind = LATUNE_VALUE;
  TUNED("problem=d4b1c9c083ca 726571f31373feeb");
}

static void the_hashes_of_buffers_that_overlap_or_are_misaligned(void **state) {
  (void)state;
  call.arguments[0].data = call.memory + 1, call.arguments[1].data = call.memory + 514;
  MISSED("problem=f300033ae837 726571f31373feeb");
  call.arguments[1].data = call.memory;
  TUNED("problem=828aac5d6b4a 726571f31373feeb");
  call.arguments[1].data = call.memory + 3;
  TUNED("problem=c37316a0b880 726571f31373feeb");
  call.arguments[0].data = call.memory + 504;
  TUNED("problem=3833ae71952b 726571f31373feeb");
}

static void the_hashes_of_a_callback(void **state) {
  (void)state;
  const struct {
    const float *pointer;
    int64_t numbers[2];
  } holder = {call.memory + 512, {-1, 7}};
  const short negative = -3;
  use_callback("1");
  MISSED("problem=204cbdb3ab79 460be71818a7465c");
  use_callback("2"), call.options.flags = LATUNE_NO_MARGINS | LATUNE_REPEATABLE;
  call.arguments[2] = (latune_argument){&negative, sizeof negative, LATUNE_VALUE};
  call.arguments[3] = (latune_argument){&holder, sizeof holder, LATUNE_VALUE};
  call.arguments[call.count++] = (latune_argument){NULL, 0, LATUNE_IN};
  MISSED("problem=f2df42ba475b 60085818275f425d");
  use_callback("1"), call.options.comparer = agree;
  call.arguments[0].data = call.memory + 509;
  TUNED("problem=2e38c46525a9 460be71818a7465c");
  use_callback("1"), call.options.flags = LATUNE_GRID_STRIDE, call.options.knobs = NULL;
  call.options.problem[1] = 4, call.options.block[0] = 32, call.options.block[1] = 2;
  call.options.shared_bytes = "4 * BLOCK_X";
  TUNED("problem=6eb64ebd6013 460be71818a7465c");
}

static void the_hashes_of_the_ways_to_check(void **state) {
  (void)state;
  call.options.tolerance = 1e-3;
  TUNED("problem=159dc32e9666 726571f31373feeb");
  call.options.reference = "plain";
  TUNED("problem=58b4b02c8449 c3c368574d5a6f14");
  call.options.comparer = agree;
  TUNED("problem=3b3ca4541621 726571f31373feeb");
  call.options.comparer = agree, call.options.version = "3";
  call.options.flags = LATUNE_ALWAYS_COMPARE;
  TUNED("problem=cd97e77eda4a 726571f31373feeb");
  call.options.arguments =
      (const char *[]){"out:float:64:atol=0.5", "in:float:64:fill=i", "int:1", "float:1", NULL};
  TUNED("problem=f5fb3324c05e 726571f31373feeb");
}

static void the_hashes_of_the_ways_to_build(void **state) {
  (void)state;
  call.options.flags = LATUNE_KERNEL_TUNER, call.options.knobs = "U=1,2 block_size_x=32,64";
  TUNED("problem=2c04b37cbbab 4ffb66b16270f0fd");
  call.options.compiler_options = (const char *[]){"-I", "nowhere", "-DV={U}", "-O1", NULL};
  TUNED("problem=7296e0ce631c c14acc6dbc8b7f83");
  call.options.source_text = NULL, call.options.generator = generate;
  TUNED("problem=6f4c2cc4d114 a8c6eed624efee00");
  call.options.objective = "time * U", call.tuning.flags = LATUNE_COLD_CACHE;
  TUNED("cache=cold,objective=time*U,problem=6f4c2cc4d114 726571f31373feeb");
}

static void the_hashes_of_described_arguments(void **state) {
  (void)state;
  const char *const described[] = {"out:float:64", "in:float:64", "int:64", "float:1", NULL};
  call.options.arguments = described, call.count = 0;
  TUNED("problem=48f8bf64f870 726571f31373feeb");
  call.options.arguments = described, call.count = 0;
  call.tuning.contents = (latune_content[4]){{NULL, call.memory}, {call.memory, NULL}};
  TUNED("problem=43e91e27a7ba 726571f31373feeb");
}

#define CALL_TEST(test) cmocka_unit_test_setup_teardown(test, open_call, close_call)

int main(void) {
  const struct CMUnitTest tests[] = {
      CALL_TEST(the_hashes_of_a_call_of_source),
      CALL_TEST(the_hashes_of_buffers_that_overlap_or_are_misaligned),
      CALL_TEST(the_hashes_of_a_callback),
      CALL_TEST(the_hashes_of_the_ways_to_check),
      CALL_TEST(the_hashes_of_the_ways_to_build),
      CALL_TEST(the_hashes_of_described_arguments)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
