/* Running a program with the capture library loaded. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"

/* Zero is a valid one to end. */
struct program_run {
  char *directory; /* private, and deleted when the run is ended, or this process is killed */
  int lifeline;    /* to the process that sees to that */
  double seconds;
  int wait_status;      /* as waitpid gives it */
  bool was_told_to_end; /* this process was, and passed that on */
};

struct capture_settings {
  size_t limit_bytes; /* 0 to follow the free disk */
  struct words clues; /* as signature_add_clue gives them; none for every kernel */
};

/* Whether this build has the library. */
bool can_capture(void);

/* Runs the command, whose list ends with NULL, and waits. Call it before any thread is started. If
 * the program cannot be started this is LATUNE_ERROR_LAUNCH, and the status is what a shell would
 * give. Whatever the result, program_run_end must follow. */
latune_status program_run(char *const *command, const struct capture_settings *settings,
                          struct program_run *run);
void program_run_end(struct program_run *run);
