/* A worker's trials of the candidates that it is sent, on private copies of their buffers. */
#pragma once

#include "core/base/words.h"
#include "tuner/worker/protocol.h"

/* Zero is a session with no device yet. It must not move. */
struct session {
  struct device *device;
  latune_status device_status;
  char *device_error;
  struct words counter_names;
  struct counters counters;

  bool is_open;
  char *name;
  struct argument_list arguments;
  struct image image;
  struct copies copies;
  struct binding binding;
  struct timer timer;
  struct tester tester;
  /* Those of the request under way. */
  struct candidate candidates[COUNTED_AT_ONCE];
  struct binary binaries[COUNTED_AT_ONCE];
  size_t candidate_count;
};

/* Serves any request but MESSAGE_COMPILE. It fails only if the channel does. */
latune_status session_serve(struct session *session, enum message message, struct packet *request,
                            int file);
