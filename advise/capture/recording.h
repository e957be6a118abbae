/* One run of a program, as its journal tells it. */
#pragma once

#include "core/device/signature.h"

struct json_object;

struct timed_shape {
  unsigned grid[3], block[3], shared_bytes;
  double launches, seconds;
  double overlapped_seconds; /* of those, in which other launches ran too */
};

struct recorded_kernel {
  char *symbol;
  struct signature signature;
  double launches, graph_launches, seconds;
  bool is_main;               /* it took enough of the time to be tuned unasked */
  struct timed_shape *shapes; /* the one that took longest first */
  size_t shape_count;
  struct json_object **captures; /* their events, by the time that their shapes took */
  size_t capture_count;
  char *refusal; /* the latest reason why a launch was not captured; or NULL */
};

/* Zero is a valid one to free. */
struct recording {
  const char *directory;
  struct recorded_kernel *kernels; /* the one that took longest first */
  size_t kernel_count;
  double launches, seconds;
  size_t processes, ended; /* that used CUDA, and that exited in good order */
  char *failure;           /* why a process could not be watched; or NULL */
};

/* The directory must outlast the recording. Lines that a crash has cut short are passed over.
 * Whatever the result, recording_free must follow. */
latune_status recording_read(const char *directory, struct recording *recording);
void recording_free(struct recording *recording);

/* The launches and time of a kernel's shape with that block, and unless `grid` is NULL that grid.
 */
struct timed_shape recorded_total(const struct recorded_kernel *kernel, const unsigned *grid,
                                  const unsigned block[3]);
