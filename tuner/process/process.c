#include "tuner/process/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* From tuner/process/executable.S. It is empty if the worker lies beside this code's file. */
extern const char worker_executable[], worker_executable_end[];

/* How long a worker gets to remove its temporary files and leave by itself. */
enum { GRACE_MILLISECONDS = 2000 };

/* The child's own files take the low numbers. */
static int out_of_the_way(int file) {
  const int moved = file >= 0 ? fcntl(file, F_DUPFD_CLOEXEC, CHANNEL_FILE + 1) : -1;
  if (file >= 0) close(file);
  return moved;
}

static int executable_file(void) {
  const size_t bytes = (size_t)(worker_executable_end - worker_executable);
  const int file = out_of_the_way(memfd_create("latune-worker", MFD_CLOEXEC));
  if (file < 0 || write(file, worker_executable, bytes) == (ssize_t)bytes) return file;
  close(file);
  return -1;
}

/* In a process group of its own, a worker does not get the terminal's Ctrl-C, and can be ended with
 * its compilers. Returns 0 or an error number. */
static int spawn(const char *path, int channel, pid_t *process) {
  char *const arguments[] = {"latune-worker", NULL};
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  sigset_t none, all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawn_file_actions_init(&actions);
  int error = posix_spawn_file_actions_adddup2(&actions, channel, CHANNEL_FILE);
  if (!error)
    error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!error) error = posix_spawn(process, path, &actions, &attributes, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return error;
}

/* Gives the worker's file, which may be put in `path`, or NULL for the carried one. */
static const char *named_file(char path[PATH_MAX]) {
  const char *named = getenv("LATUNE_WORKER");
  struct link_map *own;
  char folder[PATH_MAX];
  Dl_info unused;
  if (named && *named) return named;
  if (worker_executable_end - worker_executable > 0 ||
      !dladdr1((void *)named_file, &unused, (void **)&own, RTLD_DL_LINKMAP) ||
      !realpath(*own->l_name ? own->l_name : "/proc/self/exe", folder))
    return NULL;
  snprintf(path, PATH_MAX, "%s/latune-worker", dirname(folder));
  return path;
}

static latune_status start(struct worker *worker) {
  char beside[PATH_MAX];
  const char *named = named_file(beside);
  const bool carried = !named;
  const int file = carried ? executable_file() : -1;
  int ends[2] = {-1, -1}, error = 0;
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  if ((carried && file < 0) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    error = errno;
  ends[1] = out_of_the_way(ends[1]);
  if (!error) error = spawn(carried ? path : named, ends[1], &worker->process);
  if (file >= 0) close(file);
  if (ends[1] >= 0) close(ends[1]);
  worker->channel = ends[0];
  worker->parent = getpid();
  if (!error) return LATUNE_OK;
  if (ends[0] >= 0) close(ends[0]);
  *worker = (struct worker){0};
  return FAIL(LATUNE_ERROR_UNAVAILABLE,
              "cannot start latune's worker process: %s; LATUNE_WORKER may name the installed "
              "libexec/latune/latune-worker",
              strerror(error));
}

/* The channel is left to close on exec, since a daemon may have given its number to another file.
 */
static void forget_if_inherited(struct worker *worker) {
  if (worker->process && worker->parent != getpid()) *worker = (struct worker){0};
}

latune_status worker_ensure(struct worker *worker, bool *fresh) {
  forget_if_inherited(worker);
  struct pollfd end = {.fd = worker->channel};
  if (worker->process && worker->idle_since > 0 &&
      (clock_seconds() - worker->idle_since > 0.5e-3 * IDLE_MILLISECONDS || poll(&end, 1, 0) > 0))
    worker_stop(worker);
  *fresh = !worker->process;
  worker->idle_since = 0;
  return *fresh ? start(worker) : LATUNE_OK;
}

/* A program may reap its children itself, so the number is used only while waitpid vouches for it.
 */
int worker_stop(struct worker *worker) {
  struct pollfd end = {.fd = worker->channel};
  int result = 0;
  forget_if_inherited(worker);
  if (!worker->process) return 0;
  shutdown(worker->channel, SHUT_WR);
  if (poll(&end, 1, GRACE_MILLISECONDS) <= 0 && waitpid(worker->process, &result, WNOHANG) == 0)
    kill(-worker->process, SIGKILL);
  while (waitpid(worker->process, &result, 0) < 0 && errno == EINTR) {
  }
  close(worker->channel);
  *worker = (struct worker){0};
  return result;
}

void worker_signal(struct worker *worker, int signal) {
  siginfo_t unused;
  forget_if_inherited(worker);
  if (worker->process &&
      waitid(P_PID, (id_t)worker->process, &unused, WEXITED | WNOHANG | WNOWAIT) == 0)
    kill(-worker->process, signal);
}

bool worker_explain_end(struct worker *worker, const char *what) {
  const int result = worker_stop(worker);
  if (WIFSIGNALED(result))
    error_format("%s was ended by signal %d (%s)", what, WTERMSIG(result),
                 strsignal(WTERMSIG(result)));
  else
    error_format("%s exited with status %d", what, WEXITSTATUS(result));
  return WIFSIGNALED(result) && WTERMSIG(result) == SIGALRM;
}
