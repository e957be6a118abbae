/* What each message carries, in order. A reply starts with an outcome, unless it says otherwise.
 *
 *   COMPILE      a limit on memory, a recipe
 *     reply      no outcome; whether it compiled anything, a problem with the cache, a binary
 *   OPEN_DEVICE  a device's index, and on the CPU its threads
 *   BEGIN        a session_settings, the counters' names, a problem, the default's value indices;
 * and the image's file reply      a session_facts TRIAL        a trial_request, the point's value
 * indices reply      a trial, its detail, a time, whether it passed its deadline COUNT        a
 * count, and each point's value indices reply      the counters' values, as a blob END nothing
 *     reply      as for BEGIN
 *   LOG          a level, a text
 *   NEED_BINARY  whether it is the reference's; if not, it is for the value indices that follow
 *     reply      a binary
 *   COMPARE      an argument's index, what a candidate gave, what was expected
 *     reply      no outcome; whether they agree
 */
#pragma once

#include "tuner/measure/runner.h"
#include "tuner/worker/channel.h"

struct session_settings {
  bool cold, host_snapshot;
  bool wants_bandwidth;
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
