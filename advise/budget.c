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

static double after_preparing(double seconds, double launch_seconds) {
  return fmax(seconds - PREPARING_LAUNCHES * launch_seconds, launch_seconds);
}

latune_status budget_of_limit(double given_seconds, double launch_seconds, struct budget *budget) {
  if (LEAST_LAUNCHES * launch_seconds > 2 * given_seconds)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a launch takes %.2g s, and tuning needs about %.0f of them; raise --seconds",
                launch_seconds, LEAST_LAUNCHES);
  const double left = after_preparing(given_seconds, launch_seconds);
  const bool tries_code = given_seconds >= LAUNCHES_FOR_CODE * launch_seconds;
  *budget = (struct budget){left, tries_code ? fmax(left / 4, LEAST_ASSEMBLY_SECONDS) : 0, left / 4,
                            left, given_seconds >= LAUNCHES_FOR_COUNTERS * launch_seconds};
  return LATUNE_OK;
}

latune_status budget_of_allowance(struct allowance allowance, double launch_seconds,
                                  struct budget *budget) {
  if (LEAST_LAUNCHES * launch_seconds >= allowance.most_seconds)
    return FAIL(LATUNE_ERROR_ARGUMENT, "longer kernels have used up the time for tuning; choose it "
                                       "with --kernel, or give each kernel --seconds");
  const double left = after_preparing(allowance.search_seconds, launch_seconds);
  const double search =
      fmin(fmax(SEARCH_LAUNCHES * launch_seconds, LEAST_SECONDS), fmin(left, MOST_SECONDS));
  const double assembly = fmin(fmax(left / 2, LEAST_ASSEMBLY_SECONDS), ASSEMBLY_SECONDS);
  const bool has_time = allowance.search_seconds >= LAUNCHES_FOR_CODE * launch_seconds;
  *budget = (struct budget){search, has_time ? assembly : 0, fmin(search / 2, left / 4), left,
                            has_time && !allowance.is_least};
  return LATUNE_OK;
}

/* The launch knobs keep half of the limit at least. */
void budget_spend(struct budget *budget, double seconds) {
  const double limit = budget->limit_seconds;
  budget->search_seconds = fmin(budget->search_seconds, fmax(limit - seconds, limit / 2));
}
