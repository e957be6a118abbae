/* The launch that a program has chosen for some kind of call. */
#pragma once

#include "core/types/space_json.h"
#include "core/types/tunable.h"

struct choice {
  latune_origin origin;
  size_t point;
  struct candidate candidate; /* of the point, loaded */
  bool settled; /* false if it stands in for a tuning or check that had to be put off */
};

/* What outlives the tunable that it was chosen from. Zero is no plan yet. */
struct plan {
  struct launch launch;
  latune_origin origin;
  bool settled;
  char *params;
  bool watches_values; /* a change of a real or varying value calls for a check */
  bool watches_data;   /* and so do data of another sign or size */
};

/* Makes a choice the plan's. On failure the plan is as it was. */
static inline latune_status plan_adopt(struct plan *plan, const struct choice *choice,
                                       const struct space *space) {
  char *params;
  TRY(space_params(space, choice->point, &params));
  free(plan->params);
  *plan =
      (struct plan){choice->candidate.launch, choice->origin, choice->settled, .params = params};
  return LATUNE_OK;
}

/* Makes the next launch look for a stored tuning again, unless it has its own key's. */
static inline void plan_reconsider(struct plan *plan) {
  plan->settled &= plan->origin == LATUNE_ORIGIN_EXACT;
}
