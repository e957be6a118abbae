/* What the C tests share. */
#pragma once

#include "kernels/fields/transfer.h"
#include "kernels/selection.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { EXIT_SKIPPED = 77 };

/* The device of a test that uses RUN_ON_DEVICE. */
extern struct device *device;

/* Opens the device that the program's argument names, "cpu" or "gpu"; skips if there is no GPU. */
void open_test_device(int argc, char **argv);
int close_test_device(int failures);

/* Runs on that device the tests that $TEST_PART picks, as tests/CMakeLists.txt describes, and gives
 * the exit status. */
#define RUN_ON_DEVICE(tests) run_on_device(argc, argv, tests, COUNT_OF(tests))
int run_on_device(int argc, char **argv, const struct CMUnitTest *tests, size_t count);

/* Marks a test that another process on the same card could make fail. */
#define ALONE(test) alone((struct CMUnitTest)test) /* NOLINT(bugprone-macro-parentheses) */
struct CMUnitTest alone(struct CMUnitTest test);

/* Ends the test, in a way that static analysis can see. */
_Noreturn void stop_test(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define require(condition, ...) ((condition) ? (void)0 : stop_test(__FILE__, __LINE__, __VA_ARGS__))
#define assert_ok(call) require((call) == LATUNE_OK, "%s failed: %s", #call, error_message())

/* The call must fail with `status`, and a message that contains `part`. */
#define assert_fails(call, status, part)                                                           \
  require((call) == (status) && strstr(error_message(), part), "%s gave: %s", #call,               \
          error_message())
#define REFUSED(call, part) assert_fails(call, LATUNE_ERROR_ARGUMENT, part)

#define assert_near(got, expected, tolerance)                                                      \
  check_near(got, expected, tolerance, __FILE__, __LINE__)
void check_near(double got, double expected, double tolerance, const char *file, int line);

/* These abort the test where they fail. */
void *test_array(size_t count, size_t element_bytes);
struct lattice test_lattice(const char *volume);
struct latune_field *test_field(const char *volume, latune_precision precision, latune_spin spin,
                                latune_parity parity);
uint64_t field_checksum(const struct latune_field *field);

/* Every variant of the kernels on the volumes, but for those that `variants` fixes. */
struct case_list test_cases(const char *kernel_list, const char *volumes, const char *variants);

extern const latune_precision all_precisions[3];
