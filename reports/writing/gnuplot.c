/* Running gnuplot: with no shell, and on file names of our own making. */
#include "core/base/files.h"
#include "core/base/words.h"
#include "reports/writing/plot.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <omp.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Starting gnuplot costs more than a plot does, so one process draws several. */
enum { PLOTS_PER_PROCESS = 24, MAX_PROCESSES = 16, PATIENCE_MILLISECONDS = 2 };

/* gnuplot enters the plots' directory through an open file, so that its name needs no quoting. */
enum { DIRECTORY_FILE = 3 };
#define ENTER_DIRECTORY "cd '/proc/self/fd/3'"

static latune_status start(const struct plots *plots, size_t first, const char *log_path,
                           pid_t *process) {
  enum { OPTIONS = 4 };
  char names[PLOTS_PER_PROCESS][PLOT_NAME_BYTES + 4],
      *arguments[OPTIONS + PLOTS_PER_PROCESS + 1] = {"gnuplot", "--default-settings", "-e",
                                                     ENTER_DIRECTORY};
  for (size_t i = 0; i < PLOTS_PER_PROCESS && first + i < plots->names.count; i++) {
    snprintf(names[i], sizeof names[i], "%s.gp", plots->names.items[first + i]);
    arguments[OPTIONS + i] = names[i];
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int result =
      posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log_path, O_WRONLY | O_APPEND, 0);
  if (!result)
    result = posix_spawn_file_actions_addopen(&actions, DIRECTORY_FILE, plots->directory,
                                              O_RDONLY | O_DIRECTORY, 0);
  if (!result) result = posix_spawnp(process, "gnuplot", &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (!result) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_UNAVAILABLE,
              "cannot run gnuplot: %s; a report needs it: `apt-get install gnuplot-nox`, `dnf "
              "install gnuplot`, or without root `conda install -c conda-forge gnuplot`",
              strerror(result));
}

static bool succeeds(pid_t process, struct progress progress) {
  int result = 1;
  while (waitpid(process, &result, WNOHANG) == 0) {
    if (progress_poll(progress) != LATUNE_OK) kill(process, SIGKILL);
    poll(NULL, 0, PATIENCE_MILLISECONDS);
  }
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

static latune_status run_all(const struct plots *plots, const char *log_path,
                             struct progress progress, bool *succeeded) {
  latune_status status = LATUNE_OK;
  const int cores = omp_get_num_procs();
  const size_t most = (size_t)cores < MAX_PROCESSES && cores > 0 ? (size_t)cores : MAX_PROCESSES;
  pid_t processes[MAX_PROCESSES];
  size_t started = 0, ended = 0;
  *succeeded = true;
  for (size_t first = 0; first < plots->names.count && *succeeded && status == LATUNE_OK;
       first += PLOTS_PER_PROCESS) {
    if (started - ended == most) *succeeded = succeeds(processes[ended++ % most], progress);
    status = start(plots, first, log_path, &processes[started % most]);
    started += status == LATUNE_OK;
  }
  while (ended < started) *succeeded &= succeeds(processes[ended++ % most], progress);
  TRY(progress_poll(progress));
  return status;
}

static bool is_whole(const char *path, const char *ending) {
  char tail[16];
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool has_tail = lseek(file, -(off_t)sizeof tail, SEEK_END) >= 0 &&
                        read(file, tail, sizeof tail) == (ssize_t)sizeof tail;
  close(file);
  return has_tail && memmem(tail, sizeof tail, ending, strlen(ending));
}

/* gnuplot does not notice a failed write. Adding to a plot that it cut short gives the cause. */
static latune_status check_plots(const struct plots *plots, bool *whole) {
  static const char filler[1 << 14];
  char path[PATH_MAX];
  *whole = true;
  for (size_t i = 0; i < plots->names.count && *whole; i++) {
    snprintf(path, sizeof path, "%s/%s.%s", plots->directory, plots->names.items[i],
             plots->format->name);
    *whole = is_whole(path, plots->format->ending);
  }
  return *whole ? LATUNE_OK : file_append(path, filler, sizeof filler);
}

latune_status plots_draw(const struct plots *plots, struct progress progress) {
  latune_status status;
  char log_path[PATH_MAX];
  bool succeeded, whole;
  snprintf(log_path, sizeof log_path, "%s/gnuplot.log", plots->directory);
  CHECK(file_append(log_path, "", 0));
  CHECK(run_all(plots, log_path, progress, &succeeded));
  CHECK(check_plots(plots, &whole));
  if (!succeeded) CHECK(explain_failure(log_path));
  if (!whole)
    CHECK(FAIL(LATUNE_ERROR_FILE, "gnuplot cut a plot short in %s; check the disk and its quota",
               plots->directory));
done:
  remove(log_path);
  return status;
}
