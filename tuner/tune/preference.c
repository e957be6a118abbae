#include "tuner/tune/preference.h"

#include <math.h>

/* Each outweighs all that follow it. */
enum { OTHER_SETTING = 1 << 16, ODD_BLOCK = 1 << 12, PARTIAL_GRID = 1 << 8, PLAINEST_BLOCK = 256 };

int preference_of(const struct space *space, size_t point, size_t default_point) {
  int cost = 1;
  double threads = 1;
  if (point == default_point) return 0;
  for (size_t k = 0; k < space->knob_count; k++) {
    const double number = space_value(space, point, k)->number;
    if (space->knobs[k].role == KNOB_BLOCK)
      threads *= fmin(fmax(number, 1), 1024);
    else if (space->knobs[k].role == KNOB_GRID)
      cost += isnan(number) ? 0 : PARTIAL_GRID;
    else if (space_point(space, point)[k] != space_point(space, default_point)[k])
      cost += OTHER_SETTING;
  }
  /* An SM has four schedulers, which a block of 128 threads loads evenly. */
  return cost + (fmod(threads, 128) > 0 ? ODD_BLOCK : 0) +
         (int)(8 * fabs(log2(threads / PLAINEST_BLOCK)));
}
