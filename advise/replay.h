/* A captured launch, run again in a worker. */
#pragma once

#include "advise/image.h"
#include "tuner/tune/testbed.h"

/* How often an opened replay has run the launch and compared its output. */
enum { REPLAYS = 4 };

/* It must not move. Set the first five members, and leave the rest zero. */
struct replay {
  struct capture *capture;
  struct device *device;
  struct worker *worker;
  struct replay_image *image;
  double deadline_seconds; /* of each launch */
  bool is_steady; /* it is known to give the program's bits each time, so opening repeats nothing */
  struct user_kernel kernel;
  struct testbed testbed;
};

/* Takes over a problem that the capture has filled and that has its knobs. Whatever the result,
 * replay_close must follow, after which it can be used again. */
latune_status replay_take(struct replay *replay, struct problem *problem);
void replay_close(struct replay *replay);

/* Runs the present launch. This is LATUNE_ERROR_CHECK unless it gives the program's output
 * every time, and LATUNE_ERROR_LAUNCH if it faults. */
latune_status replay_open(struct replay *replay);

/* What timing adds to each time of an open replay. */
latune_status replay_overhead(struct replay *replay, double *time_us);

/* Checks and times a point. The trial has no detail. */
latune_status replay_try(struct replay *replay, size_t point, struct trial *trial);
