#include "advise/gain.h"

#include <math.h>

/* A smaller gain may not outlast a move to another process, and is not worth an edit. */
static const double LEAST_RATIO = 1.03, LEAST_SAVING_US = 0.3;

/* Even an empty kernel takes more of its sample than this leaves. */
static const double MOST_OVERHEAD = 0.75;

/* Of the trial's median, as a fraction of `time_us`. */
static double standard_error(const struct trial *trial, double time_us) {
  return 1.2533 * trial->spread_us / sqrt(trial->samples) / time_us;
}

static bool is_worthwhile(struct gain gain) {
  return gain.ratio >= LEAST_RATIO && gain.present_us - gain.best_us >= LEAST_SAVING_US &&
         !(gain.ratio - gain.uncertainty <= 1);
}

struct gain gain_between(const struct trial *present, const struct trial *best,
                         double overhead_us) {
  overhead_us = fmin(overhead_us, MOST_OVERHEAD * best->time_us);
  struct gain gain = {.present_us = present->time_us - overhead_us,
                      .best_us = best->time_us - overhead_us,
                      .overhead_us = overhead_us};
  gain.ratio = gain.present_us / gain.best_us;
  if (best != present)
    gain.uncertainty =
        2 * gain.ratio *
        hypot(standard_error(present, gain.present_us), standard_error(best, gain.best_us));
  gain.is_worthwhile = is_worthwhile(gain);
  return gain;
}

/* Its few samples cannot show that it beats the winner of a race. */
bool gain_settle_for(struct gain *gain, double plainer_us) {
  struct gain plainer = *gain;
  plainer.best_us = fmax(plainer_us, gain->best_us);
  plainer.ratio = plainer.present_us / plainer.best_us;
  if (plainer.best_us >= LEAST_RATIO * gain->best_us || !is_worthwhile(plainer)) return false;
  *gain = plainer;
  return true;
}
