#include "cli/common/progress.h"

#include "cli/common/messages.h"
#include "cli/common/signals.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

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
  signals_ask_to_stop();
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

void progress_end_job(struct progress_bar *bar) {
  progress_clear(bar);
  bar->finished += bar->current;
}

static void draw(struct progress_bar *bar, double done, double elapsed, double best_us) {
  enum { WIDTH = 20 };
  const double share = done / bar->total, prior = 0.02 * bar->total; /* the estimate's own weight */
  const int filled = (int)(share * WIDTH);
  struct winsize window = {0};
  char line[320], left[24], best[40] = "";
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  if (best_us > 0) snprintf(best, sizeof best, ", best %.2f us", best_us);
  snprintf(line, sizeof line, "[%.*s%*s] %3.0f%%, %s left%s  %s", filled, "####################",
           WIDTH - filled, "", 100 * share,
           format_duration(MAX(bar->total - done, 0) * (elapsed + prior) / (done + prior), left),
           best, bar->label);
  fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79, line);
  bar->drawn = true;
}

bool progress_update(void *context, const struct progress_state *state) {
  struct progress_bar *bar = context;
  const double now = clock_seconds();
  if (state && bar->on_terminal && now - bar->drawn_at > 0.1) {
    draw(bar, bar->finished + state->fraction * bar->current, now - bar->started_at,
         state->best_us);
    bar->drawn_at = now;
  }
  return !signals_want_stop();
}

void progress_log(latune_log_level level, const char *message, void *bar) {
  progress_clear(bar);
  if (level == LATUNE_LOG_WARNING)
    print_warning("%s", message);
  else
    fprintf(stderr, "%s\n", message);
}
