/* Which launches are captured. What the times so far show to matter always is. But the program runs
 * once and a launch may never come again, so others are captured too, while that costs little.
 * Only the thread that may capture calls these. */
#pragma once

#include "advise/capture/library/tally.h"

enum motive {
  MOTIVE_NONE,
  MOTIVE_NEED,    /* it has a main shape of a main kernel, which has no such capture */
  MOTIVE_GUESS,   /* it may turn out to have */
  MOTIVE_RENEWAL, /* its shape has a capture, but a first launch often meets zeros */
  MOTIVE_LOOK     /* the GPU is only waited for, to learn the times */
};

/* Counts a launch, and gives whether the GPU should first be waited for, so that the choice has the
 * times of the launches before. `seconds` is how long the process has run, here and below. */
bool choice_count_launch(struct launch_shape *shape, double seconds);

/* Decides on the launch that was just counted. */
enum motive choice_make(struct launch_shape *shape, double seconds);

/* Counts time for which the program was held up. */
void choice_charge(enum motive motive, double seconds);
