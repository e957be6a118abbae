/* Choosing a launch at run time, from the database or by the miss policy, for a tunable whose
 * launches all give the same bits. vetting.h does that for any other. */
#pragma once

#include "tuner/runtime/plan.h"
#include "tuner/runtime/runtime.h"

/* Needs only the tunable's key, source hash, knobs and `resolve`. There is no point or launch yet
 * if the origin is LATUNE_ORIGIN_DEFAULT, or LATUNE_ORIGIN_NONE, which asks the caller to tune. */
latune_status choose_known(struct runtime *runtime, struct tunable *tunable, bool capturing,
                           struct choice *choice);

/* Tunes within the time budget, and stores the run. `launches` is as in tune_settings. */
latune_status choose_by_tuning(struct runtime *runtime, struct tunable *tunable, int launches,
                               struct choice *choice);

/* Fills in the default's point and launch. */
latune_status choose_default(struct tunable *tunable, struct choice *choice);

/* The stored winners that the policy lets a tunable use, as winners_rank gives them. */
latune_status rank_usable(const struct runtime *runtime, const struct tunable *tunable,
                          bool capturing, const struct winner ***ranked, size_t *count);

/* Warns that a stored winner cannot be used, for the reason in the error message. */
void warn_of_passing_over(const struct tunable *tunable);

/* The failure of a miss under the policy `error`. */
latune_status refuse_miss(const struct tunable *tunable);

/* Whether a miss has to be tuned for time, since its objective needs a sweep. If so, this warns. */
latune_status settles_for_time(struct runtime *runtime, const struct tunable *tunable,
                               bool *settles);
