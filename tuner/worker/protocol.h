/* What each message for a worker that runs candidates carries, in order. A reply starts with an
 * outcome, unless it says otherwise.
 *
 * - OPEN_DEVICE: a device's index, and on the CPU its threads. There is no reply.
 * - BEGIN: a session_settings, trial_terms, the kernel's name, the counters' names, the arguments
 * and candidates, with the image's file. The first candidate is the default, and a second one the
 *   reference kernel. The reply is a session_facts.
 * - TRIAL: a trial_request and one candidate. The reply is a trial_reply, and the trial's detail.
 * - COUNT: candidates. The reply is the counters' values, as a blob.
 * - END: nothing. The reply is as for BEGIN.
 *
 * Candidates are a candidate_heading, and then each with its binary. A binary that the worker has
 * loaded comes without its code.
 *
 * The worker sends these:
 *
 * - LOG: a level and a text. There is no reply.
 * - COMPARE: an argument's index, what a candidate gave, and what was expected. The reply has no
 *   outcome, but the comparer's answer.
 */
#pragma once

#include "tuner/check/binding.h"
#include "tuner/measure/tester.h"
#include "tuner/process/channel.h"

struct session_settings {
  bool cold, host_snapshot;
  bool defers_counters; /* they have opened before, which takes long, so that waits until they are
                           read */
  bool wants_bandwidth, image_is_on_device;
  double deadline_seconds; /* of the reference's launches; 0 for none */
};

struct session_facts {
  double reference_us, copy_gbytes_per_s;
  bool has_counters;
  enum refusal refusal;
};

struct trial_request {
  enum trial_step step;
  struct pacing pacing;
  struct trial trial;
};

struct trial_reply {
  struct trial trial;
  double time_us, loading_seconds;
  struct energy energy;
  bool overdue, is_ungated;
};

struct candidate_heading {
  size_t count;
  bool unloads; /* all earlier code goes first, which bounds a long sweep's memory */
};

static inline void candidate_pack(struct packet *packet, struct candidate *candidate,
                                  struct binary *binary) {
  PACKET_VALUE(packet, candidate->is_default);
  PACKET_VALUE(packet, candidate->launch);
  PACKET_VALUE(packet, candidate->tiles);
  binary_pack(packet, binary);
}
