/* Where a user's kernel is tried: on private copies of all that it can reach, and in a worker if
 * its candidates can be sent there. It is tried in place only where there is no room for copies, or
 * where a callback pays no heed to them. */
#pragma once

#include "core/base/words.h"
#include "core/data/pointers.h"
#include "tuner/code/user_kernel.h"
#include "tuner/measure/local_runner.h"
#include "tuner/tune/awkward.h"
#include "tuner/worker/runner.h"

struct testbed_request {
  struct worker *worker;
  /* A program's arguments; NULL to make the described ones. */
  const latune_argument *arguments;
  const struct argument_list *list; /* what is known of either */
  bool stays_here; /* only launches that have run before will be tried, so no worker is worth
                      starting */
  uint64_t seed;
  struct session_settings settings;
  const struct words *counters; /* may be NULL */
};

/* It must not move. Zero is a valid one to close. */
struct testbed {
  struct runner *runner; /* one of the two below */
  struct image image;
  struct worker_runner remote;
  struct awkward awkward;
  struct argument_list typed; /* the request's, with the compiler's types */
  struct parameter_type result;
  struct reach reach;
  struct copies copies;
  struct binding binding;
  struct timer timer;
  struct counters counters;
  struct local_runner local;
  double copy_gbytes_per_s;
  enum refusal refusal;  /* if opening fails with LATUNE_ERROR_CHECK */
  struct device *device; /* once functions may have been loaded here */
};

/* Opens a runner, which takes the reference. Whatever the result, testbed_close must follow. */
latune_status testbed_open(struct user_kernel *kernel, const struct testbed_request *request,
                           struct testbed *testbed);

/* Closes the runner too. Returns `status`, or else that of closing it. */
latune_status testbed_close(struct testbed *testbed, latune_status status);
