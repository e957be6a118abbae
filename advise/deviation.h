/* How far replays are from the program's output. The check cannot tell that, since what varies by
 * itself is part of the noise that it measures. */
#pragma once

#include "advise/replay.h"

struct deviation {
  double relative; /* the largest error of a real; 0 if all bits were equal */
  bool is_gross;   /* something other than a real differs, or a real in half its digits */
  bool varies;     /* the replays differ among themselves */
};

/* A launch to replay after the present one, and what to do then in the open replay, where the
 * launch is at `point`. */
struct other_launch {
  const char *params;
  latune_status (*then)(void *context, size_t point);
  void *context;
};

/* Takes over a problem as replay_take does, replays the present launch and then any `other`,
 * and closes the replay. A region of no known type whose reals differ gets their type. */
latune_status deviation_measure(struct replay *replay, struct problem *problem,
                                const struct other_launch *other, struct deviation *deviation);
