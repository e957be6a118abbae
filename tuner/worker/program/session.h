/* A worker's trials of one problem, on private copies of its buffers. */
#pragma once

#include "core/base/words.h"
#include "tuner/measure/local_runner.h"
#include "tuner/measure/private_buffers.h"
#include "tuner/problem/binding.h"
#include "tuner/worker/protocol.h"

/* Zero is a session with no device yet. It must not move. */
struct session {
  struct device *device;
  latune_status device_status;
  char *device_error;

  bool is_open;
  struct problem problem;
  struct image image;
  struct binding binding;
  struct private_buffers buffers;
  struct words counter_names;
  struct counters counters;
  struct timer timer;
  struct local_runner runner;
  /* The functions of the latest points, by the point's index; they are asked for as needed. */
  const struct function **functions;
  size_t function_count;
};

/* Serves any request but MESSAGE_COMPILE. It fails only if the channel does. */
latune_status session_serve(struct session *session, enum message message, struct packet *request,
                            int file);
