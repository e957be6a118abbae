/* The time that launches spend beside others. */
#include "advise/capture/library/overlaps.h"
#include "core/portable/random.h"
#include "tests/support/scratch.h"

enum { COUNT = 12 };

static bool has_company(const struct timed_launch *launches, const struct timed_launch *launch,
                        unsigned long long moment) {
  for (const struct timed_launch *other = launches; other < launches + COUNT; other++)
    if (other != launch && other->device == launch->device && other->start <= moment &&
        moment < other->end)
      return true;
  return false;
}

static void it_is_the_count_of_moments_with_another_launch_on_the_device(void **state) {
  uint64_t seed = 1;
  (void)state;
  for (int round = 0; round < 500; round++) {
    struct timed_launch launches[COUNT] = {0};
    for (struct timed_launch *launch = launches; launch < launches + COUNT; launch++) {
      launch->device = (unsigned)(random_next(&seed) % 2), launch->start = random_next(&seed) % 100;
      launch->end = launch->start + 1 + random_next(&seed) % 30;
    }
    find_overlaps(launches, COUNT);
    for (const struct timed_launch *launch = launches; launch < launches + COUNT; launch++) {
      unsigned long long moments = 0;
      for (unsigned long long moment = launch->start; moment < launch->end; moment++)
        moments += has_company(launches, launch, moment);
      assert_int_equal(launch->overlapped_nanoseconds, moments);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_is_the_count_of_moments_with_another_launch_on_the_device)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
