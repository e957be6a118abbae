/* Running gnuplot: with no shell, and on file names of our own making. */
#include "core/base/files.h"
#include "reports/plot.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <omp.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Starting gnuplot costs more than a plot does, so one process draws several. */
enum { PLOTS_PER_PROCESS = 24, MAX_PROCESSES = 16 };
#define LOG_NAME "gnuplot.log"

static latune_status start(const struct plots *plots, size_t first, pid_t *process) {
  char names[PLOTS_PER_PROCESS][24],
      *arguments[PLOTS_PER_PROCESS + 3] = {"gnuplot", "--default-settings"};
  for (size_t i = 0; i < PLOTS_PER_PROCESS && first + i <= plots->count; i++) {
    snprintf(names[i], sizeof names[i], "%zu.gp", first + i);
    arguments[2 + i] = names[i];
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int result = posix_spawn_file_actions_addchdir_np(&actions, plots->directory);
  if (!result)
    result = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, LOG_NAME,
                                              O_WRONLY | O_CREAT | O_APPEND, 0666);
  if (!result) result = posix_spawnp(process, "gnuplot", &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (!result) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_UNAVAILABLE,
              "cannot run gnuplot: %s; install it (Debian and Ubuntu: apt-get install gnuplot-nox)",
              strerror(result));
}

static bool succeeds(pid_t process) {
  int result = 1;
  while (waitpid(process, &result, 0) < 0 && errno == EINTR) continue;
  return result == 0;
}

static latune_status explain_failure(const char *log_path) {
  struct words lines = {0};
  char *log = NULL;
  size_t bytes;
  if (file_read(log_path, 1 << 20, &log, &bytes) == LATUNE_OK) words_split(&lines, log, "\n");
  error_format("gnuplot failed: %.300s; version 5.4 or later is needed",
               lines.count ? lines.items[lines.count - 1] : "it gave no reason");
  words_free(&lines);
  free(log);
  return LATUNE_ERROR_UNAVAILABLE;
}

latune_status plots_draw(const struct plots *plots) {
  latune_status status = LATUNE_OK;
  const int cores = omp_get_num_procs();
  const size_t most = (size_t)cores < MAX_PROCESSES && cores > 0 ? (size_t)cores : MAX_PROCESSES;
  pid_t processes[MAX_PROCESSES];
  size_t started = 0, ended = 0;
  bool drawn = true;
  for (size_t first = 1; first <= plots->count && drawn && status == LATUNE_OK;
       first += PLOTS_PER_PROCESS) {
    if (started - ended == most) drawn = succeeds(processes[ended++ % most]);
    status = start(plots, first, &processes[started % most]);
    started += status == LATUNE_OK;
  }
  while (ended < started) drawn &= succeeds(processes[ended++ % most]);
  char log_path[PATH_MAX];
  snprintf(log_path, sizeof log_path, "%s/" LOG_NAME, plots->directory);
  if (status == LATUNE_OK && !drawn) status = explain_failure(log_path);
  remove(log_path);
  return status;
}
