/* A sweep's progress on standard error: a bar on a terminal, and plain lines otherwise. */
#pragma once

#include "core/base/progress.h"

/* Work is counted in estimated seconds, which the time so far then corrects. */
struct progress_bar {
  bool on_terminal, drawn;
  double started_at, drawn_at;
  double total, finished, current;
  char label[160];
};

/* Also makes SIGINT and SIGTERM ask for a stop; a second one ends the process. */
void progress_begin(struct progress_bar *bar, double total);

void progress_start_job(struct progress_bar *bar, const char *label, double seconds);
void progress_end_job(struct progress_bar *bar);

/* Removes the bar, so that something else can be printed. */
void progress_clear(struct progress_bar *bar);

/* A progress_callback and a latune_log_callback, whose context is the bar. */
bool progress_update(void *bar, const struct progress_state *state);
void progress_log(latune_log_level level, const char *message, void *bar);

/* Writes "45 s", "12 min" or "3.5 h", and returns `text`. */
const char *format_duration(double seconds, char text[24]);
