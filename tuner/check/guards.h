/* Watching the memory that a launch must leave alone: its inputs, the bands beside its buffers, and
 * the parts of large outputs that the default does not write. */
#pragma once

#include "tuner/check/stage.h"

/* Zero guards nothing. */
struct guards {
  struct stage *stage;
  struct guard {
    char *memory;
    size_t bytes;
    const struct rig_buffer *buffer;
    uint64_t checksum;
    bool is_breached; /* by the latest launch */
  } * each;
  size_t count;
  /* In place there are no bands, so the nearest bytes of the program's own memory are watched. */
  struct edge {
    char *memory;
    size_t bytes, argument;
    bool is_after;
    uint64_t before;
  } * edges;
  size_t edge_count;
  int input; /* of which the checksums are; -1 before the first */
};

enum breach {
  BREACH_NONE,
  BREACH_INSIDE,  /* of the kernel's buffers, and repaired */
  BREACH_OUTSIDE, /* of them all; it is repaired unless it is in place */
  BREACH_FOR_GOOD /* the program's own input has changed */
};

/* Whatever the result, guards_close must follow. */
latune_status guards_open(struct stage *stage, struct guards *guards);
void guards_close(struct guards *guards);

/* Goes before a launch on a stage that has not been moved. */
latune_status guards_watch(struct guards *guards);

/* Goes after it has ended. The error message then names a breach. */
latune_status guards_check(struct guards *guards, bool by_default, enum breach *breach);

/* Whether the latest check found that buffer of the stage changed. */
bool guards_saw_write(const struct guards *guards, const struct rig_buffer *buffer);
