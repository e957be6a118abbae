/* What may be changed in a captured launch. Passing one check is not enough for that: a kernel that
 * ignores its block or grid can pass on an input that leaves most threads idle. */
#pragma once

#include "advise/replay.h"
#include "advise/space.h"

enum block_finding {
  BLOCK_IS_FREE,     /* along some axes at least */
  BLOCK_MATTERS,     /* other blocks gave another output */
  BLOCK_HAS_SHARED,  /* it has shared memory or a cluster, so no other block was tried */
  BLOCK_IS_UNPROVEN, /* the output shows too little */
};

/* Zero allows no other shape. */
struct freedom {
  enum block_finding finding;
  struct latitude may;
};

/* Gives a problem that has a capture's launch the knobs that freedom_find needs. */
latune_status freedom_add_probes(const struct capture *capture, int processors,
                                 struct problem *problem);

/* Runs a few launches of other shapes, in an open replay with those knobs. */
latune_status freedom_find(struct replay *replay, struct freedom *freedom);
