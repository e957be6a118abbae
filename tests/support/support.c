#include "tests/support/support.h"

struct device *device;
const latune_precision all_precisions[3] = {LATUNE_DOUBLE, LATUNE_SINGLE, LATUNE_HALF};

void open_test_device(int argc, char **argv) {
  const bool gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
  bool switched;
  if (gpu && cuda_device_count() == 0) {
    printf("skipped: %s\n", error_message());
    exit(EXIT_SKIPPED);
  }
  if (device_open(gpu ? 0 : LATUNE_DEVICE_CPU, NULL, &device) != LATUNE_OK ||
      device->backend->enter(device, &switched) != LATUNE_OK) {
    fprintf(stderr, "%s\n", error_message());
    exit(EXIT_FAILURE);
  }
  if (argc > 2) cmocka_set_test_filter(argv[2]);
}

int close_test_device(int failures) {
  device_close(device);
  return failures != 0;
}

static char alone_mark;

struct CMUnitTest alone(struct CMUnitTest test) {
  test.initial_state = &alone_mark;
  return test;
}

/* Copies the tests of `part` to `chosen`, and counts them. */
static size_t choose(const char *part, const struct CMUnitTest *tests, size_t count,
                     struct CMUnitTest *chosen) {
  char *rest;
  const size_t number = strtoul(part, &rest, 10);
  const size_t parts = *rest == '/' ? strtoul(rest + 1, NULL, 10) : 0;
  size_t taken = 0, sharing = 0;
  for (size_t i = 0; i < count; i++)
    if (tests[i].initial_state == &alone_mark ? strcmp(part, "alone") == 0
                                              : parts && sharing++ % parts + 1 == number)
      chosen[taken++] = tests[i];
  return taken;
}

int run_on_device(int argc, char **argv, const struct CMUnitTest *tests, size_t count) {
  const char *part = getenv("TEST_PART");
  open_test_device(argc, argv);
  struct CMUnitTest *chosen = test_array(count, sizeof *chosen);
  if (part) count = choose(part, tests, count, chosen), tests = chosen;
  if (!count) fprintf(stderr, "part %s has no tests\n", part);
  const bool failed = !count || _cmocka_run_group_tests("tests", tests, count, NULL, NULL);
  free(chosen);
  return close_test_device(failed);
}

void stop_test(const char *file, int line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  _fail(file, line);
  abort();
}

void check_near(double got, double expected, double tolerance, const char *file, int line) {
  if (!(fabs(got - expected) <= tolerance))
    stop_test(file, line, "%.17g is not within %g of %.17g", got, tolerance, expected);
}

void *test_array(size_t count, size_t element_bytes) {
  void *array = calloc(MAX(count, 1), element_bytes);
  require(array, "out of memory");
  return array;
}

struct lattice test_lattice(const char *volume) {
  struct lattice lattice;
  assert_ok(lattice_parse(volume, &lattice));
  return lattice;
}

struct latune_field *test_field(const char *volume, latune_precision precision, latune_spin spin,
                                latune_parity parity) {
  struct latune_field *field;
  assert_ok(field_create(device,
                         &(struct field_shape){test_lattice(volume), precision, spin, parity, 0}, 1,
                         NULL, &field));
  return field;
}

uint64_t field_checksum(const struct latune_field *field) {
  char *bytes = test_array(field->storage.bytes, 1);
  assert_ok(
      device_copy_now(field->device, bytes, field->storage.records.data, field->storage.bytes));
  const uint64_t hash = hash_bytes(HASH_START, bytes, field->storage.bytes);
  free(bytes);
  return hash;
}

struct case_list test_cases(const char *kernel_list, const char *volumes, const char *variants) {
  struct selection selection = {0};
  struct case_list cases = {0};
  assert_ok(selection_add_operations(&selection, kernel_list));
  assert_ok(selection_add_volumes(&selection, volumes));
  if (*variants) assert_ok(selection_add_variants(&selection, variants));
  selection_widen(&selection);
  assert_ok(selection_expand(&selection, &cases));
  selection_free(&selection);
  require(cases.count, "no cases");
  return cases;
}
