#include "cli/sweep/saved.h"

#include "cli/common/messages.h"

#define REMEDY                                                                                     \
  "give the program's compiler flags with --compiler-option, and each knob's present value first"

/* Times of one code differ by less than both of these from one process to the next. */
static const double TELLING_RATIO = 1.15, TELLING_US = 1;

void warn_if_unlike_program(const struct saved_launch *saved, const struct run *run) {
  if (!(saved->time_us > 0) || run->default_trial >= run->trial_count ||
      strcmp(saved->device, run->key.device) != 0)
    return;
  const double time_us = run->trials[run->default_trial].time_us;
  const double longer = fmax(time_us, saved->time_us), shorter = fmin(time_us, saved->time_us);
  if (longer > TELLING_RATIO * shorter && longer > shorter + TELLING_US)
    print_warning("the default takes %.1f us, and the program's own code took %.1f us, so the gain "
                  "is not against that; " REMEDY,
                  time_us, saved->time_us);
}

void hint_at_programs_flags(const struct saved_launch *saved, latune_status status) {
  if (status == LATUNE_ERROR_CHECK && saved->time_us > 0)
    print_warning("the expected output is the program's; " REMEDY);
}
