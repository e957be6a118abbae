/* The kernels and shapes that this process has launched, and their times so far. Any thread may
 * find them and add times. The other members are for the thread that may capture. */
#pragma once

#include "advise/capture/library/pieces.h"

#include <stdatomic.h>

struct extents {
  unsigned grid[3], block[3];
};

/* A capture that is kept, or might be. Zero is none. */
struct kept {
  struct stored_file marker; /* an empty file, which tells a reader that it was not withdrawn */
  struct holding holding;
  size_t changed_words;
};

/* They last as long as the process. */
struct launch_shape {
  struct kernel *kernel;
  struct extents extents;
  atomic_ullong nanoseconds, timed_launches;
  uint64_t launches, next_due, next_look;
  struct kept kept;
};

enum { MOST_KEPT_SHAPES = 3 };

struct kernel {
  char *symbol;
  bool is_wanted, was_put_off;
  atomic_ullong nanoseconds, heaviest_nanoseconds; /* of all its shapes, and of the longest */
  size_t known_shapes;                             /* launched or timed */
  size_t launched_shapes;
  double most_threads;
  struct launch_shape *kept[MOST_KEPT_SHAPES]; /* those that have a capture, the oldest first */
  size_t kept_count;
  struct kernel *next;
};

/* Reads which kernels are wanted. */
latune_status tally_open(void);

/* Finds or adds a shape. NULL if memory ran out, or if its kernel has thousands already. */
struct launch_shape *tally_find(const char *symbol, const struct extents *extents);

void tally_add_time(const char *symbol, const struct extents *extents, size_t launches,
                    unsigned long long nanoseconds);

/* The start of the list of all kernels. */
struct kernel *tally_kernels(void);

/* Whether the user has chosen kernels by name. */
bool tally_has_names(void);

/* Whether a kernel has had that share of the time so far, was chosen by name, or has no time yet.
 */
bool kernel_may_have(const struct kernel *kernel, double share);

/* Of the shapes that have a capture, the one with most time; or NULL. */
struct launch_shape *kernel_main_kept(const struct kernel *kernel);
