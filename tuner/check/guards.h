/* Watching the memory that a launch must leave alone: its inputs, and the bands beside its buffers.
 */
#pragma once

#include "tuner/check/margin.h"
#include "tuner/check/rig.h"

/* Zero guards nothing. */
struct guards {
  const struct rig *rig;
  struct guard {
    uint64_t checksum;
    char *saved; /* on the host, unless the range has an original there */
    struct margin margin;
  } * each; /* for each of the rig's guarded ranges */
  bool watching;
};

/* Notes what the ranges hold now. Whatever the result, guards_close must follow. */
latune_status guards_open(const struct rig *rig, struct guards *guards);
void guards_close(struct guards *guards);

/* Goes before a candidate's launches. */
latune_status guards_watch(struct guards *guards);

/* Goes after they have ended, and repairs whatever they changed. A change is then
 * LATUNE_ERROR_CHECK, with the argument named. */
latune_status guards_check(struct guards *guards, bool by_default);
