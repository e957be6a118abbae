#include "api/reporter.h"

static bool report(void *context, const struct progress_state *state) {
  struct reporter *reporter = context;
  if (state)
    reporter->latest =
        (latune_progress){sizeof reporter->latest, state->fraction, state->tried, state->best_us};
  return !reporter->callback(&reporter->latest, reporter->user_data);
}

struct progress reporter_start(latune_progress_callback callback, void *user_data,
                               struct reporter *reporter) {
  *reporter = (struct reporter){callback, user_data, {sizeof reporter->latest, 0, 0, NAN}};
  return (struct progress){callback ? report : NULL, reporter};
}
