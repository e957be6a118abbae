/* Messages between latune and a worker, over a socket. Both ends are of the same build. */
#pragma once

#include "core/base/packet.h"

/* The worker's end of the socket. */
enum { CHANNEL_FILE = 3 };

/* A worker that has nothing open leaves after this long, so that it holds no memory for a program
 * that has finished tuning. Its parent does not count on one that has been idle half as long. */
enum { IDLE_MILLISECONDS = 4000 };

enum message {
  /* A limit on memory, and a recipe. The reply says whether anything was compiled, and has a
     problem with the cache and a binary. */
  MESSAGE_COMPILE,
  /* The other requests. tuner/worker/protocol.h says what each carries. */
  MESSAGE_OPEN_DEVICE, /* has no reply */
  MESSAGE_BEGIN,
  MESSAGE_TRIAL,
  MESSAGE_COUNT,
  MESSAGE_END,
  /* What a worker may send before its reply. */
  MESSAGE_LOG, /* has no reply */

  MESSAGE_COMPARE,
  MESSAGE_REPLY
};

/* Sends a packet and frees it. `file` is one to pass along, or -1. If the other end has gone, these
 * fail with LATUNE_ERROR_DEVICE. */
latune_status channel_send(int channel, enum message message, struct packet *packet, int file);

/* Waits for a packet, which the caller frees whatever the result. `file` may be NULL. */
latune_status channel_receive(int channel, enum message *message, struct packet *packet, int *file);

/* Passes a status with the thread's error message. Reading sets that message. */
void packet_outcome(struct packet *packet, latune_status *status);
