/* A band of the program's own memory beside a buffer that is tuned in place.
 *
 * Others may be using it: a callback's counters, the allocator, another thread. Undoing their
 * writes would do harm, so bytes that change while the default runs count as theirs. In a margin
 * with such bytes, a change is an overrun only if it touches the buffer's edge. */
#pragma once

#include "tuner/check/rig.h"

enum { MARGIN_BYTES = 16384 };

/* Zero is a margin of no bytes, which all of these functions allow. */
struct margin {
  struct device *device;
  char *memory;
  size_t bytes;
  bool upwards;
  char *copies;       /* mapped memory, for its content before and after a launch */
  size_t quiet_bytes; /* from the edge to the first byte that is somebody else's */
};

/* Takes as much of the range as can be reached. Whatever the result, margin_close must follow. */
latune_status margin_open(struct device *device, const struct guarded_range *range,
                          struct margin *margin);
void margin_close(struct margin *margin);

/* These copy it before a candidate's launches, and after them. */
latune_status margin_watch(struct margin *margin);
latune_status margin_read(struct margin *margin);

/* Compares the two copies, and undoes an overrun. */
latune_status margin_check(struct margin *margin, bool by_default, bool *overrun);
