/* Where a user's kernel is tried: in a worker on copies of its data where that is possible, and
 * else in this process, in place. */
#pragma once

#include "core/base/words.h"
#include "tuner/measure/local_runner.h"
#include "tuner/problem/worker_runner.h"

struct testbed_request {
  struct worker *worker;
  /* A program's arguments, which the problem has taken; NULL to make the described ones. */
  const latune_argument *arguments;
  bool movable; /* whether copies of a program's arguments would do */
  uint64_t seed;
  struct session_settings settings;
  const struct words *counters; /* may be NULL */
};

/* It must not move. Zero is a valid one to close. */
struct testbed {
  struct runner *runner; /* one of the two below, open; NULL once it has been closed */
  struct image image;
  struct worker_runner remote;
  struct private_buffers buffers;
  struct timer timer;
  struct counters counters;
  struct local_runner local;
  double copy_gbytes_per_s;
};

/* Opens a runner, which takes the reference. Whatever the result, testbed_close must follow. */
latune_status testbed_open(struct user_kernel *kernel, const struct testbed_request *request,
                           struct testbed *testbed);

/* Hands the runner to something that will close it. */
static inline struct runner *testbed_take_runner(struct testbed *testbed) {
  struct runner *runner = testbed->runner;
  testbed->runner = NULL;
  return runner;
}

/* Closes the runner too, unless `runner` is NULL. Returns `status`, or else that of closing it. */
latune_status testbed_close(struct testbed *testbed, latune_status status);
