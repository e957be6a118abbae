/* What a context keeps for stencils on a split lattice. */
#pragma once

#include "kernels/case.h"

/* How halos travel. They always arrive in device memory. */
enum halo_route {
  ROUTE_PINNED, /* copied through pinned memory */
  ROUTE_MAPPED, /* the same, but packed straight into it */
  ROUTE_DEVICE, /* given to the exchange where they are */
  ROUTE_COUNT
};

struct way {
  bool overlaps;
  enum halo_route route;
};

struct way_plan {
  struct operation_case c; /* neither daggered nor fused, which change nothing here */
  struct way way;
  bool is_chosen;
};

/* Zero is the empty state. */
struct halo_state {
  bool must_stage; /* some rank's exchange takes no device memory */
  struct halo_buffers {
    char *sent, *received;
  } on_device, pinned;
  size_t bytes; /* of each of those */
  void *stream; /* which used them last */
  struct way_plan *plans;
  size_t plan_count;
};

/* Makes the buffers hold `bytes`, and be free for the device's stream. A lone rank packs straight
 * into what it receives. */
latune_status halos_reserve(struct device *device, bool is_alone, size_t bytes,
                            struct halo_state *state);

/* The plan of a case, which is added if it is new. It lasts until the next is added. */
latune_status halos_find_plan(struct halo_state *state, const struct operation_case *c,
                              struct way_plan **plan);

/* The device must be current and idle. */
void halos_free(struct device *device, struct halo_state *state);
