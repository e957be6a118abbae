/* Launching on the CPU in a forked copy of this process, where a crash, a hang or a stray write
 * costs the program nothing. */
#pragma once

#include "tuner/check/staged.h"

struct apart_job {
  latune_status (*run)(void *context);
  void *context;
  void *findings; /* what `run` fills in */
  size_t findings_bytes;
  double deadline_seconds;
};

/* Gives the job's status and error message. Its findings and the stage's written buffers are then
 * as it left them, and nothing else has changed. If it crashed, was too slow or could not be
 * started, this is LATUNE_ERROR_LAUNCH. */
latune_status run_apart(const struct stage *stage, struct apart_job job);
