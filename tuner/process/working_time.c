#include "tuner/process/working_time.h"

#include <stdio.h>

/* Asking the system costs some tens of microseconds, and a busy pool reads far more often. */
static const double LEAST_GAP_SECONDS = 0.04;

/* A compiler's driver runs its stages as children, perhaps under a wrapper or two. */
enum { GENERATIONS = 6 };

static bool read_line(const char *name, long process, char *line, int bytes) {
  char path[96];
  snprintf(path, sizeof path, "/proc/%ld/task/%ld/%s", process, process, name);
  FILE *file = fopen(path, "re");
  const bool found = file && fgets(line, bytes, file);
  if (file) fclose(file);
  return found;
}

/* The state follows the name, which is in brackets. It is t under a debugger. */
static bool is_suspended(long process, int generations) {
  char line[256];
  const char *name_end = read_line("stat", process, line, sizeof line) ? strrchr(line, ')') : NULL;
  if (name_end && name_end[1] && (name_end[2] == 'T' || name_end[2] == 't')) return true;
  if (!generations || !read_line("children", process, line, sizeof line)) return false;
  char *next = line;
  for (long child; (child = strtol(next, &next, 10)) > 0;)
    if (is_suspended(child, generations - 1)) return true;
  return false;
}

struct stopwatch working_time_start(void) {
  return stopwatch_start(1.5e-3 * READING_MILLISECONDS);
}

double working_time_read(struct stopwatch *watch, const struct worker *worker) {
  if (clock_seconds() - watch->read_at < LEAST_GAP_SECONDS) return watch->seconds;
  if (is_suspended(worker->process, GENERATIONS)) stopwatch_skip(watch);
  return stopwatch_read(watch);
}
