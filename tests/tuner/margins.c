/* A margin on the CPU device, in which the test plays the allocator. */
#include "tests/support/support.h"
#include "tuner/check/margin.h"

enum { WORDS = 64, FAR = 40 };

/* Changes a link far from the edge, and the word at the edge. */
static bool is_overrun(bool upwards, uint64_t at_edge) {
  static uint64_t words[WORDS];
  uint64_t *edge = &words[upwards ? 0 : WORDS - 1], *far = &words[upwards ? FAR : WORDS - FAR];
  const struct guarded_range range = {.memory = (char *)words,
                                      .bytes = sizeof words,
                                      .place = upwards ? PLACE_AFTER : PLACE_BEFORE};
  struct margin margin;
  bool overrun;
  *edge = 0x91, *far = 0;
  assert_ok(margin_open(device, &range, &margin));
  assert_ok(margin_watch(&margin));
  *edge = at_edge, *far = (uintptr_t)words;
  assert_ok(margin_read(&margin));
  assert_ok(margin_check(&margin, false, &overrun));
  assert_true(*far == (uintptr_t)words && *edge == (overrun ? 0x91 : at_edge));
  margin_close(&margin);
  return overrun;
}

static void the_allocator_at_work_hides_no_overrun_and_is_not_undone(void **state) {
  (void)state;
  for (int upwards = 0; upwards < 2; upwards++) {
    assert_true(is_overrun(upwards, 0x3f80000040000000));
    assert_true(is_overrun(upwards, 0x410000003f));
    assert_false(is_overrun(upwards, 0x90));
    assert_false(is_overrun(upwards, 0x91));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_allocator_at_work_hides_no_overrun_and_is_not_undone)};
  open_test_device(2, (char *[]){"", "cpu"});
  return close_test_device(cmocka_run_group_tests(tests, NULL, NULL));
}
