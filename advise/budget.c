#include "advise/budget.h"

/* With no limit, a search gets the time of so many launches, within these bounds. */
static const double SEARCH_LAUNCHES = 600, LEAST_SECONDS = 1.2, MOST_SECONDS = 30;
static const double ASSEMBLY_SECONDS = 4, LEAST_ASSEMBLY_SECONDS = 0.5;

/* About how many launches it takes to reproduce a capture and probe it, and to do that and tune it
 * at all. */
static const double PREPARING_LAUNCHES = 14, LEAST_LAUNCHES = 24;

/* A limit has to allow so many for other code, and for the counters, which take several passes of
 * each finalist. */
static const double LAUNCHES_FOR_CODE = 50, LAUNCHES_FOR_COUNTERS = 200;

latune_status budget_plan(double given_seconds, double launch_seconds, struct budget *budget) {
  if (given_seconds == 0) {
    const double seconds =
        fmin(fmax(SEARCH_LAUNCHES * launch_seconds, LEAST_SECONDS), MOST_SECONDS);
    *budget = (struct budget){seconds, ASSEMBLY_SECONDS, seconds / 2, .reads_counters = true};
    return LATUNE_OK;
  }
  if (LEAST_LAUNCHES * launch_seconds > 2 * given_seconds)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a launch takes %.2g s, and tuning needs about %.0f of them; raise --seconds",
                launch_seconds, LEAST_LAUNCHES);
  const double left = fmax(given_seconds - PREPARING_LAUNCHES * launch_seconds, launch_seconds);
  const bool tries_code = given_seconds >= LAUNCHES_FOR_CODE * launch_seconds;
  *budget = (struct budget){left, tries_code ? fmax(left / 4, LEAST_ASSEMBLY_SECONDS) : 0, left / 4,
                            true, given_seconds >= LAUNCHES_FOR_COUNTERS * launch_seconds};
  return LATUNE_OK;
}

/* The launch knobs keep half of their time at least. */
void budget_spend(struct budget *budget, double seconds) {
  if (budget->is_limit) budget->search_seconds -= fmin(seconds, budget->search_seconds / 2);
}
