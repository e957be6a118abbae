#include "core/types/work.h"

#include "core/base/words.h"

latune_status work_knobs_add(struct work_knobs *work, const struct space *space,
                             const char *names) {
  latune_status status;
  struct words words = {0};
  CHECK(words_split(&words, names ? names : "", ", "));
  for (size_t i = 0; i < words.count; i++) {
    const size_t knob = space_find_knob(space, words.items[i]);
    if (knob == NO_INDEX)
      CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "'%.100s' is said to set the work, but is no knob",
                 words.items[i]));
    work->has[knob] = true;
  }
done:
  words_free(&words);
  return status;
}

bool work_is_equal(const struct work_knobs *work, const struct space *space, size_t a, size_t b) {
  for (size_t k = 0; work->kind && k < space->knob_count; k++)
    if (work->has[k] && space_point(space, a)[k] != space_point(space, b)[k]) return false;
  return true;
}
