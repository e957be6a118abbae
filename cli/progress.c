#include "cli/progress.h"

#include "cli/table.h"

#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static volatile sig_atomic_t stop_requested;

static void request_stop(int signal) {
  (void)signal;
  stop_requested = 1;
}

const char *format_duration(double seconds, char text[24]) {
  if (seconds < 100)
    snprintf(text, 24, "%.*f s", seconds < 10, seconds);
  else if (seconds < 6000)
    snprintf(text, 24, "%.0f min", seconds / 60);
  else
    snprintf(text, 24, "%.1f h", seconds / 3600);
  return text;
}

void progress_begin(struct progress_bar *bar, double total) {
  const struct sigaction action = {.sa_handler = request_stop,
                                   .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  *bar = (struct progress_bar){
      .on_terminal = isatty(STDERR_FILENO), .started_at = clock_seconds(), .total = total};
}

void progress_start_job(struct progress_bar *bar, const char *label, double seconds) {
  snprintf(bar->label, sizeof bar->label, "%s", label);
  bar->current = seconds;
  bar->drawn_at = 0;
}

void progress_clear(struct progress_bar *bar) {
  if (bar->drawn) fputs("\r\033[K", stderr);
  bar->drawn = false;
}

void progress_end_run(struct progress_bar *bar, const struct run *run) {
  size_t counts[TRIAL_WRONG + 1] = {0};
  progress_clear(bar);
  fprintf(stderr, "%s: %.2f us, from %zu candidates in %.1f s", bar->label,
          run->trials[run->winner].time_us, run->trial_count, run->tuning_seconds);
  for (size_t i = 0; i < run->trial_count; i++) counts[MIN(run->trials[i].status, TRIAL_WRONG)]++;
  for (enum trial_status status = TRIAL_COMPILE_FAILED; status <= TRIAL_WRONG; status++)
    if (counts[status]) fprintf(stderr, "; %zu %s", counts[status], trial_status_name(status));
  fputs(run->disturbed ? " (disturbed: the default's time drifted)\n" : "\n", stderr);
  bar->finished += bar->current;
}

static void draw(struct progress_bar *bar, double done, double elapsed) {
  enum { WIDTH = 20 };
  const double share = done / bar->total, prior = 0.02 * bar->total; /* the estimate's own weight */
  const int filled = (int)(share * WIDTH);
  struct winsize window = {0};
  char line[256], left[24];
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  snprintf(line, sizeof line, "[%.*s%*s] %3.0f%%, %s left  %s", filled, "####################",
           WIDTH - filled, "", 100 * share,
           format_duration(MAX(bar->total - done, 0) * (elapsed + prior) / (done + prior), left),
           bar->label);
  fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79, line);
  bar->drawn = true;
}

bool progress_update(void *context, double fraction) {
  struct progress_bar *bar = context;
  const double now = clock_seconds();
  if (bar->on_terminal && now - bar->drawn_at > 0.1) {
    draw(bar, bar->finished + fraction * bar->current, now - bar->started_at);
    bar->drawn_at = now;
  }
  return !stop_requested;
}

void progress_log(latune_log_level level, const char *message, void *bar) {
  progress_clear(bar);
  if (level == LATUNE_LOG_WARNING)
    print_warning("%s", message);
  else
    fprintf(stderr, "%s\n", message);
}
