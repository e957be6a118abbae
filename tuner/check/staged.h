/* What is known of a rig's buffers while candidates are tried on them. */
#pragma once

#include "tuner/check/passes.h"
#include "tuner/check/rig.h"

struct staged {
  /* Of a large output this covers only what the default writes, once the stage has been narrowed.
   */
  struct rig_buffer buffer;
  size_t skipped_bytes; /* before that part */
  struct room saved;
  bool starts_at_zero;
  bool is_constant; /* an input of one small integer, as for a warm-up */
  struct survey
      survey; /* of its own data, if it is an input; of their start, if they are integers */
};

enum safety {
  SAFETY_NONE,
  SAFETY_VOUCHED, /* no real in a buffer can make them fault */
  SAFETY_APART    /* each is made in a forked process */
};

/* Zero is a valid one to close. */
struct stage {
  const struct rig *rig;
  struct staged *each; /* for each of the rig's buffers */
  int input;           /* an enum input */
  int move;            /* which moving of the inputs' last digits they have had; 0 for none */
  bool
      spares_whole; /* whole numbers are not moved, since the kernel depends on their being whole */
  bool spares_outputs; /* they keep their own data on any input */
  bool is_surveyed;
  enum safety safety; /* of the launches that are compared on other inputs */
};
