/* A knob as an axis of a plot. */
#pragma once

#include "core/types/run.h"

/* The values of a knob that some runs have timed, in order. */
struct axis {
  struct space values; /* with that one knob */
  uint16_t order[MAX_KNOB_VALUES], place[MAX_KNOB_VALUES];
  size_t count;
};

/* Whatever the result, the caller frees `axis->values`. */
latune_status axis_make(const char *name, const struct run *runs, size_t count, struct axis *axis);

/* Gives the place on the axis of a trial's value; NO_INDEX if the trial has no time. */
latune_status axis_place(struct axis *axis, const struct run *run, const struct trial *trial,
                         size_t *place);

const struct knob_value *axis_value(const struct axis *axis, size_t place);

/* The label of a place; NULL at most places of a long axis. */
const char *axis_tick(const struct axis *axis, size_t place);

/* A knob's name, with its unit if it is a launch rule. */
const char *axis_label(const struct run *run, const struct knob *knob);
