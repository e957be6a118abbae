/* latune-worker: compiles users' source and runs their candidates, so that a crash or a hang costs
 * only this process. It serves the library that started it, and is of no use by hand. */
#include "core/base/temporaries.h"
#include "tuner/compile/compilers/compilers.h"
#include "tuner/compile/compilers/scratch.h"
#include "tuner/worker/session.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
/* A candidate that crashes is to die of its signal, as it does in any other build. */
const char *__asan_default_options(void);
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
  return "handle_segv=0:handle_sigfpe=0:handle_sigbus=0";
}
#endif

static _Noreturn void leave(void) {
  scratch_remove(SCRATCH_OF_BUILD);
  scratch_remove(SCRATCH_OF_WORKER);
  temporaries_delete();
  kill(0, SIGKILL); /* this process, and any compiler that it has started */
  _exit(EXIT_FAILURE);
}

/* The main thread may be stuck in a candidate when the parent stops it, or is killed. */
static void *await_parents_end(void *unused) {
  struct pollfd end = {.fd = CHANNEL_FILE, .events = POLLRDHUP};
  (void)unused;
  while (poll(&end, 1, -1) <= 0) {
  }
  leave();
}

/* Compilers yield to the process that times, and are the first to go when memory runs out. A
 * sanitizer's shadow memory would count against the limit. */
static void become_compiler(size_t limit_bytes) {
  FILE *score = fopen("/proc/self/oom_score_adj", "we");
  if (score) fputs("1000", score), fclose(score);
  setpriority(PRIO_PROCESS, 0, 10);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  setrlimit(RLIMIT_DATA, &(struct rlimit){limit_bytes, limit_bytes});
#else
  (void)limit_bytes;
#endif
}

static latune_status serve_compile(struct packet *request) {
  struct recipe recipe = {0};
  struct binary binary = {0};
  struct packet reply = {0};
  size_t limit_bytes;
  char *cache_problem = NULL;
  bool compiled = false;
  PACKET_VALUE(request, limit_bytes);
  recipe_pack(request, &recipe);
  TRY(packet_status(request));
  become_compiler(limit_bytes);
  build_recipe(&recipe, &binary, &compiled, &cache_problem);
  PACKET_VALUE(&reply, compiled);
  packet_text(&reply, &cache_problem);
  binary_pack(&reply, &binary);
  free(cache_problem);
  binary_free(&binary);
  recipe_free(&recipe);
  return channel_send(CHANNEL_FILE, MESSAGE_REPLY, &reply, -1);
}

static bool has_request(const struct session *session) {
  struct pollfd channel = {.fd = CHANNEL_FILE, .events = POLLIN};
  return poll(&channel, 1, session->is_open ? -1 : IDLE_MILLISECONDS) != 0;
}

int main(void) {
  static struct session session;
  pthread_t watcher;
  if (getpgrp() != getpid() || fcntl(CHANNEL_FILE, F_SETFD, FD_CLOEXEC) != 0) {
    fputs("latune-worker is started by latune itself\n", stderr);
    return EXIT_FAILURE;
  }
  prctl(PR_SET_NAME, "latune-worker");
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  /* A scheduler signals every process of a job, and it is the parent that decides when to stop. */
  signal(SIGTERM, SIG_IGN);
  signal(SIGINT, SIG_IGN);
  signal(SIGTTOU, SIG_IGN);
  /* If its parent is killed while it is paused, it still has to clear up. */
  signal(SIGHUP, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGCONT);
  latune_status status =
      pthread_create(&watcher, NULL, await_parents_end, NULL) ? LATUNE_ERROR_MEMORY : LATUNE_OK;
  while (status == LATUNE_OK && has_request(&session)) {
    struct packet request;
    enum message message;
    int file;
    status = channel_receive(CHANNEL_FILE, &message, &request, &file);
    if (status == LATUNE_OK)
      status = message == MESSAGE_COMPILE ? serve_compile(&request)
                                          : session_serve(&session, message, &request, file);
    packet_free(&request);
  }
  leave();
}
