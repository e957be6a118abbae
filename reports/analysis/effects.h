/* How much of the variation in a run's times each knob explains, and each pair beyond that.
 *
 * The logarithm of the time is fitted by a sum of one term for each knob. Knobs join the fit one by
 * one, the most telling first, so one that merely goes along with another, through a constraint or
 * a search's choices, gets no credit. A pair's share is what its cells explain of the remainder. */
#pragma once

#include "core/types/run.h"

enum { MOST_PAIRS = 5 };

/* Shares are of the variance of the logarithm. One that chance could give, or one below 0.1 %, is
 * 0. Pairs may overlap, so theirs do not add up. */
struct effects {
  size_t trials; /* that were fitted; 0 if the run has too few */
  double shares[MAX_KNOBS];
  /* The best time with a knob's worst value over that with its best, as in its plot. A search tries
   * too few slow points to give every such knob a share. */
  double factors[MAX_KNOBS];
  struct knob_pair {
    size_t knobs[2];
    double share;
  } pairs[MOST_PAIRS]; /* the largest first */
};

latune_status effects_of(const struct run *run, struct effects *effects);

/* A knob of a key, which may be in the runs of several devices. */
struct ranked_knob {
  const struct run *run; /* the first in which it varies */
  const struct knob *knob;
  double share;  /* summed over the runs, with half of each pair that it is in */
  double factor; /* the largest in any run */
};

/* Lists the knobs that have several values, the most telling first. The caller frees the list,
 * whatever the result. */
latune_status effects_rank(const struct run *runs, const struct effects *effects, size_t count,
                           struct ranked_knob **ranked, size_t *ranked_count);
