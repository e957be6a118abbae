#include "tuner/check/apart.h"

#include "core/base/stopwatch.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 20, LIFELINE_FILE = 3, LEAST_STACK_BYTES = 64 << 20 };

/* It lies in memory that both processes share. */
struct report {
  bool is_whole;
  latune_status status;
  char message[ERROR_MESSAGE_BYTES];
  char contents[]; /* the findings, and then the written buffers */
};

struct child {
  const struct stage *stage;
  struct apart_job job;
  struct report *report;
  int threads;
};

static size_t move_part(char *contents, void *memory, size_t bytes, bool stores) {
  if (contents) memcpy(stores ? contents : memory, stores ? memory : contents, bytes);
  return bytes;
}

/* Gives the size of the contents, and moves them if there is a report yet. */
static size_t move_contents(const struct child *child, bool stores) {
  char *const contents = child->report ? child->report->contents : NULL;
  size_t bytes = move_part(contents, child->job.findings, child->job.findings_bytes, stores);
  for (size_t i = 0; i < child->stage->rig->count; i++) {
    const struct rig_buffer *buffer = &child->stage->each[i].buffer;
    if (buffer->role & LATUNE_OUT)
      bytes += move_part(contents ? contents + bytes : NULL, buffer->memory, buffer->bytes, stores);
  }
  return bytes;
}

/* A new thread gets a new team from OpenMP, where the one that forked would wait for the parent's.
 */
static void *work(void *context) {
  const struct child *child = context;
  omp_set_max_active_levels(1);
  omp_set_num_threads(child->threads);
  child->report->status = child->job.run(child->job.context);
  snprintf(child->report->message, sizeof child->report->message, "%s", error_message());
  move_contents(child, true);
  child->report->is_whole = true;
  _exit(0);
}

/* A launch that calls exit must not run the program's own handlers. */
static void leave_at_once(void) { _exit(1); }

/* The program's files and signal handlers are out of its reach, and a crash leaves no core. */
static _Noreturn void be_child(struct child *child, int lifeline) {
  pthread_attr_t attributes;
  pthread_t thread;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_DUMPABLE, 0);
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  dup2(lifeline, LIFELINE_FILE);
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int file = 0; file < LIFELINE_FILE; file++) dup2(nothing, file);
  if (syscall(SYS_close_range, LIFELINE_FILE + 1, ~0U, 0) != 0)
    for (int file = (int)sysconf(_SC_OPEN_MAX); file > LIFELINE_FILE; file--) close(file);
  atexit(leave_at_once);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, LEAST_STACK_BYTES);
  if (pthread_create(&thread, &attributes, work, child) == 0) pthread_join(thread, NULL);
  _exit(1);
}

/* The lifeline closes when the child ends. */
static void await_child(pid_t process, int lifeline, double seconds) {
  struct stopwatch watch = stopwatch_start(2e-3 * TICK_MILLISECONDS);
  struct pollfd end = {.fd = lifeline};
  while (poll(&end, 1, TICK_MILLISECONDS) <= 0)
    if (stopwatch_read(&watch) > seconds) {
      kill(process, SIGKILL);
      break;
    }
  while (waitpid(process, NULL, 0) < 0 && errno == EINTR) {
  }
}

latune_status run_apart(const struct stage *stage, struct apart_job job) {
  struct child child = {stage, job, .threads = omp_get_max_threads()};
  const size_t bytes = sizeof *child.report + move_contents(&child, false);
  int ends[2];
  child.report = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (child.report == MAP_FAILED) return FAIL(LATUNE_ERROR_LAUNCH, "there is no room to try it");
  if (pipe2(ends, O_CLOEXEC) == 0) {
    const pid_t process = fork();
    if (!process) be_child(&child, ends[1]);
    close(ends[1]);
    if (process > 0) await_child(process, ends[0], job.deadline_seconds);
    close(ends[0]);
  }
  const bool is_whole = child.report->is_whole;
  const latune_status status = is_whole ? child.report->status : LATUNE_ERROR_LAUNCH;
  if (is_whole) move_contents(&child, false);
  if (status != LATUNE_OK)
    error_format("%s", is_whole ? child.report->message : "it crashed or did not end");
  munmap(child.report, bytes);
  return status;
}
