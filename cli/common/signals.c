#include "cli/common/signals.h"

#include "core/base/temporaries.h"

#include <signal.h>
#include <stdatomic.h>

/* Any thread may run a handler. */
static atomic_int received;
static atomic_bool deferring;

/* The signal is blocked in its handler, so the process ends when that returns. */
static void end_process(int number) {
  temporaries_delete();
  signal(number, SIG_DFL);
  raise(number);
}

static void end_unless_deferring(int number) {
  if (deferring)
    received = number;
  else
    end_process(number);
}

static void end_if_repeated(int number) {
  if (atomic_exchange(&received, number)) end_process(number);
}

/* Unlike SIG_IGN, a handler is not handed down to the programs that a command runs. */
static void pass_over(int number) { (void)number; }

static void handle(int number, void (*handler)(int)) {
  sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

void signals_install(void) {
  static const int ending[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  struct sigaction present;
  for (size_t i = 0; i < COUNT_OF(ending); i++)
    if (sigaction(ending[i], NULL, &present) == 0 && present.sa_handler != SIG_IGN)
      handle(ending[i], end_unless_deferring);
  handle(SIGXFSZ, pass_over);
}

void signals_ask_to_stop(void) {
  handle(SIGINT, end_if_repeated);
  handle(SIGTERM, end_if_repeated);
}

void signals_defer(void) { deferring = true; }

void signals_resume(void) {
  deferring = false;
  if (received) end_process(received);
}

bool signals_want_stop(void) { return received != 0; }

bool signals_allow_going_on(void *unused, const struct progress_state *state) {
  (void)unused, (void)state;
  return !received;
}
