/* What each part of a piece of advice gains, on top of the parts before it. */
#pragma once

#include "advise/gain.h"
#include "advise/replay.h"
#include "advise/variants.h"

enum part { PART_LAUNCH, PART_REBUILD, PART_READ_ONLY, PART_REGISTERS, PART_COUNT };

/* Zero has no parts. */
struct parts {
  struct ptx_edit edit;
  bool has[PART_COUNT];
  /* Their product is the whole gain. One is NaN if it could not be timed without the next, whose
   * gain then includes it. */
  double gains[PART_COUNT];
};

static inline bool parts_change_code(const struct parts *parts) {
  return parts->has[PART_REBUILD] || parts->has[PART_READ_ONLY] || parts->has[PART_REGISTERS];
}

/* Finds the parts in which a run's winner differs from its default. */
void parts_find(const struct run *run, const struct variants *variants, struct parts *parts);

/* Fills in their gains. That takes a few launches if there are several parts, in an open replay
 * that has the run's knobs and its winner at the point `winner`. Other code that adds next to
 * nothing to another launch is left out, and its share comes off the gain. */
latune_status parts_weigh(struct replay *replay, const struct variants *variants, size_t winner,
                          struct gain *gain, struct parts *parts);
