/* What each message carries, in order. A reply starts with an outcome, unless it says otherwise.
 *
 * - COMPILE: a limit on memory, and a recipe. The reply has no outcome, but whether it compiled
 *   anything, a problem with the cache, and a binary.
 * - OPEN_DEVICE: a device's index, and on the CPU its threads. There is no reply.
 * - BEGIN: a session_settings, the counters' names, a problem and the default's value indices, with
 *   the image's file. The reply is a session_facts.
 * - TRIAL: a trial_request, and the point's value indices. The reply is a trial, its detail, a
 *   time, whether it passed its deadline, and the latest energy.
 * - COUNT: a count, and each point's value indices. The reply is the counters' values, as a blob.
 * - END: nothing. The reply is as for BEGIN.
 *
 * The worker sends these:
 *
 * - LOG: a level and a text. There is no reply.
 * - NEED_BINARY: whether it is the reference's, and if not, value indices. The reply is a binary.
 * - COMPARE: an argument's index, what a candidate gave, and what was expected. The reply has no
 *   outcome, but whether they agree.
 */
#pragma once

#include "tuner/measure/runner.h"
#include "tuner/worker/channel.h"

struct session_settings {
  bool cold, host_snapshot;
  bool wants_bandwidth;
  double deadline_seconds; /* of the reference's launches; 0 for none */
};

struct session_facts {
  double reference_us, copy_gbytes_per_s;
  bool has_counters;
};

struct trial_request {
  enum trial_step step;
  struct pacing pacing;
};

static inline void packet_indices(struct packet *packet, const struct space *space,
                                  const uint16_t *indices) {
  packet_bytes(packet, (uint16_t *)indices, space->knob_count * sizeof *indices);
}
