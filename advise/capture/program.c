#include "advise/capture/program.h"

#include "advise/capture/journal.h"
#include "advise/capture/limit.h"
#include "advise/capture/sweeper.h"
#include "core/base/temporaries.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* From advise/capture/carried.S. */
extern const char capture_library[], capture_library_end[];

#define INJECTION_VARIABLE "CUDA_INJECTION64_PATH"

enum { EXIT_NOT_RUNNABLE = 126, EXIT_NOT_FOUND = 127 };

bool can_capture(void) { return (uintptr_t)capture_library_end > (uintptr_t)capture_library; }

static latune_status system_failure(void) {
  return FAIL(LATUNE_ERROR_UNAVAILABLE, "cannot prepare to capture: %s", strerror(errno));
}

/* The library is loaded from this process's memory, since temporary folders often forbid running
 * code. A file past the limit on sizes would get the program a signal. */
static latune_status set_variables(const struct capture_settings *settings, const char *directory,
                                   int library) {
  const size_t bytes = (uintptr_t)capture_library_end - (uintptr_t)capture_library;
  const size_t limit_bytes =
      settings->limit_bytes ? settings->limit_bytes : usual_limit_bytes(directory);
  struct rlimit largest_file = {RLIM_INFINITY, RLIM_INFINITY};
  char path[64], limit[32], *clues;
  if (library < 0 || write(library, capture_library, bytes) != (ssize_t)bytes)
    return system_failure();
  getrlimit(RLIMIT_FSIZE, &largest_file);
  snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), library);
  snprintf(limit, sizeof limit, "%zu", MIN(limit_bytes, (size_t)largest_file.rlim_cur));
  TRY(words_join(&settings->clues, ",", &clues));
  const bool failed = (bytes && setenv(INJECTION_VARIABLE, path, 1)) ||
                      setenv(DIRECTORY_VARIABLE, directory, 1) ||
                      setenv(LIMIT_VARIABLE, limit, 1) || setenv(KERNELS_VARIABLE, clues, 1);
  free(clues);
  return failed ? system_failure() : LATUNE_OK;
}

/* The terminal sends its signals to the program too. One that another process sends is passed on.
 */
static void await(pid_t program, const sigset_t *awaited, struct program_run *run) {
  siginfo_t signal;
  while (waitpid(program, &run->wait_status, WNOHANG) == 0) {
    if (sigwaitinfo(awaited, &signal) < 0 || signal.si_signo == SIGCHLD) continue;
    if (signal.si_code == SI_USER) kill(program, signal.si_signo);
    run->was_told_to_end |= signal.si_signo == SIGTERM || signal.si_signo == SIGHUP;
  }
}

static latune_status spawn_and_wait(char *const *command, struct program_run *run) {
  static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
  struct sigaction action;
  posix_spawnattr_t attributes;
  sigset_t awaited, earlier;
  pid_t program;
  signal(SIGCHLD, SIG_DFL);
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&awaited, numbers[i]);
  sigprocmask(SIG_BLOCK, &awaited, &earlier);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &earlier);
  const double start = clock_seconds();
  const int error = posix_spawnp(&program, command[0], NULL, &attributes, command, environ);
  posix_spawnattr_destroy(&attributes);
  if (!error) await(program, &awaited, run);
  run->seconds = clock_seconds() - start;
  sigprocmask(SIG_SETMASK, &earlier, NULL);
  if (!error) return LATUNE_OK;
  run->wait_status = W_EXITCODE(error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE, 0);
  return FAIL(LATUNE_ERROR_LAUNCH, "cannot run %.200s: %s", command[0], strerror(error));
}

latune_status program_run(char *const *command, const struct capture_settings *settings,
                          struct program_run *run) {
  latune_status status;
  *run = (struct program_run){.lifeline = -1};
  TRY(temporary_directory(&run->directory));
  TRY(sweeper_start(run->directory, &run->lifeline));
  const int library = memfd_create("latune-capture", MFD_CLOEXEC);
  CHECK(set_variables(settings, run->directory, library));
  CHECK(spawn_and_wait(command, run));
done:
  unsetenv(INJECTION_VARIABLE); /* or latune's workers would be watched too */
  if (library >= 0) close(library);
  return status;
}

void program_run_end(struct program_run *run) {
  if (!run->directory) return;
  sweeper_finish(run->directory, run->lifeline);
  free(run->directory);
  run->directory = NULL;
}
