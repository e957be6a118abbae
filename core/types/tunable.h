/* All that the tuner knows of a kernel: a key, a space, and a way to make a candidate of each
 * point. */
#pragma once

#include "core/types/candidate.h"
#include "core/types/key.h"
#include "core/types/usage.h"
#include "core/types/work.h"

struct tunable;

/* How a tuning's candidates stand to its default. */
struct ballot {
  size_t quorum;  /* how many have to agree with it, itself too; 0 for half of them */
  size_t support; /* how many did */
  size_t dissenters[3], dissenter_count; /* points that did not, if it missed its quorum */
  char difference[256];                  /* how the first of those differed */
};

/* Each kind of kernel has one of these tables: source, a callback, a captured launch, a built-in
 * kernel. */
struct code_methods {
  /* Settles the default point and the source hash, which may take a compile. */
  latune_status (*find_default)(struct tunable *);
  /* Lists the points to search, unless that has been done. Other points' indices are then invalid.
   */
  latune_status (*list_points)(struct tunable *);
  /* Says that a point's candidate will be wanted soon. NULL if nothing is compiled ahead. */
  latune_status (*anticipate)(struct tunable *, size_t point);
  /* Fills in the code and launch of a zeroed candidate. Its binary lasts until the next is made,
   * and is there too if it failed to compile. LATUNE_ERROR_COMPILE and LATUNE_ERROR_LAUNCH cost
   * only that point. */
  latune_status (*make)(struct tunable *, size_t point, struct candidate *);
  /* Fills in how to make a point's launch without latune. NULL if that cannot be done. */
  latune_status (*usage)(struct tunable *, size_t point, struct usage *);
  /* Fills in the files that a point is compiled from. NULL if it has no source. */
  latune_status (*trace)(struct tunable *, size_t point, struct provenance *);
  bool is_portable;            /* its candidates are binaries, which another process can run */
  struct launch_traits traits; /* those that follow from the kind */
  /* Whether an anticipated point can be made with no wait. NULL if that cannot be told. */
  bool (*is_ready)(struct tunable *, size_t point);
  /* With that: lets the compilers work until one ends, or for a moment. */
  latune_status (*compile_on)(struct tunable *);
  /* And this gives up whatever has been anticipated and is not ready. */
  void (*abandon)(struct tunable *);
};

struct tunable {
  const struct code_methods *methods;
  struct device *device;
  struct key key;
  struct space space;
  size_t default_point;
  bool narrowed; /* the space is less than the kernel's standard one */
  uint64_t source_hash;
  char compiler[48];                    /* if it is not the device's own; else empty */
  char *description;                    /* of a user's problem, as JSON; else NULL */
  const char *objective;                /* as in objective.h; it is borrowed */
  double flops, bytes, footprint_bytes; /* of one launch; `bytes` is its least traffic */
  /* Any candidate may be wrong, and so may the reference: each is checked before it is timed, and a
   * stored winner before it is used for another problem. If not, only the leaders are. */
  bool untrusted;
  bool offers_best;          /* a script takes the best figure, which need not be the winner's */
  bool constrains_sizes;     /* so its points at one size are not those at another */
  bool weighs_cold;          /* the winner is to be good on a hot cache and on a cold one */
  bool default_is_unvouched; /* it stands in for the stated one, and is the only reference */
  bool is_unchecked;         /* its outputs cannot be compared, so its candidates are only timed */
  bool only_times;           /* likewise, and it keeps no winner */
  struct ballot
      *ballot; /* if the default is the reference only while the others bear it out; else NULL */
  bool has_reference_kernel; /* at REFERENCE_POINT */
  struct work_knobs work;
  struct hint_kinds allowed_hints; /* for its present arguments; no others are compiled */
};

/* Makes the candidate of a point, or of REFERENCE_POINT. */
static inline latune_status tunable_candidate(struct tunable *tunable, size_t point,
                                              struct candidate *candidate) {
  *candidate = (struct candidate){.is_default = point == tunable->default_point};
  return tunable->methods->make(tunable, point, candidate);
}
