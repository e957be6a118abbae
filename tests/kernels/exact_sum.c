#include "kernels/site/exact_sum.h"
#include "core/portable/random.h"
#include "tests/support/support.h"

#include <float.h>

static double exact_sum(const double *terms, size_t count) {
  int64_t limbs[LIMBS] = {0};
  for (size_t i = 0; i < count; i++)
    for (int lane = 0; lane < LANES; lane++) {
      bool upper;
      const int64_t part = limb_part(terms[i], lane, &upper);
      limbs[lane + LANES * upper] += part;
    }
  return limbs_round(limbs);
}

#define SUM(...) exact_sum((const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

/* The processor rounds the sum of two doubles correctly, so it is an independent reference. */
static void two_terms_round_as_the_processor_does(void **state) {
  (void)state;
  uint64_t random = 1;
  for (int i = 0; i < 100000; i++) {
    const int exponent = (int)(random_next(&random) % 2100) - 1076;
    const double a = ldexp(random_signed(&random), exponent),
                 b = ldexp(random_signed(&random), exponent - (int)(random_next(&random) % 120));
    require(SUM(a, b) == a + b, "%a + %a gave %a", a, b, SUM(a, b));
  }
}

static void many_terms_match_wide_integers(void **state) {
  (void)state;
  uint64_t random = 2;
  for (int trial = 0; trial < 200; trial++) {
    double terms[300];
    __extension__ __int128 total = 0;
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
      terms[i] =
          ldexp((double)((int64_t)random_next(&random) >> 11), (int)(random_next(&random) % 60));
      total += (__typeof__(total))terms[i];
    }
    assert_true(exact_sum(terms, COUNT_OF(terms)) == (double)total);
  }
}

static void nothing_is_lost_at_the_ends_of_the_range(void **state) {
  (void)state;
  assert_true(SUM(DBL_MAX, DBL_TRUE_MIN, -DBL_MAX) == DBL_TRUE_MIN);
  assert_true(SUM(DBL_MAX, DBL_MAX, -DBL_MAX) == DBL_MAX);
  assert_true(SUM(-DBL_MAX, -DBL_MAX) == -INFINITY);
  assert_true(SUM(1, 0x1p-53) == 1);                      /* a tie goes to even, */
  assert_true(SUM(1, 0x1p-53, 0x1p-1000) == 1 + 0x1p-52); /* unless anything breaks it */
  assert_true(SUM(3, -3) == 0);
}

static void what_is_not_finite_stays_so(void **state) {
  (void)state;
  assert_true(SUM(1, INFINITY, INFINITY) == INFINITY);
  assert_true(SUM(1, -INFINITY) == -INFINITY);
  assert_true(isnan(SUM(INFINITY, -INFINITY)));
  assert_true(isnan(SUM(1, NAN)));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(two_terms_round_as_the_processor_does),
                                     cmocka_unit_test(many_terms_match_wide_integers),
                                     cmocka_unit_test(nothing_is_lost_at_the_ends_of_the_range),
                                     cmocka_unit_test(what_is_not_finite_stays_so)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
