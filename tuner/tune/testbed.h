/* Where a user's kernel is tried: in a worker on copies of its data where that is possible, and
 * else in this process, in place. */
#pragma once

#include "core/base/words.h"
#include "tuner/code/user_kernel.h"
#include "tuner/measure/local_runner.h"
#include "tuner/worker/runner.h"

struct testbed_request {
  struct worker *worker;
  /* A program's arguments; NULL to make the described ones. */
  const latune_argument *arguments;
  const struct argument_list *list; /* what is known of either */
  bool movable;                     /* whether copies of a program's arguments would do */
  uint64_t seed;
  struct session_settings settings;
  const struct words *counters; /* may be NULL */
};

/* It must not move. Zero is a valid one to close. */
struct testbed {
  struct runner *runner; /* one of the two below */
  struct image image;
  struct worker_runner remote;
  struct private_buffers buffers;
  struct binding binding;
  struct timer timer;
  struct counters counters;
  struct local_runner local;
  double copy_gbytes_per_s;
};

/* Opens a runner, which takes the reference. Whatever the result, testbed_close must follow. */
latune_status testbed_open(struct user_kernel *kernel, const struct testbed_request *request,
                           struct testbed *testbed);

/* Closes the runner too. Returns `status`, or else that of closing it. */
latune_status testbed_close(struct testbed *testbed, latune_status status);
