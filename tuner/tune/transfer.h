/* Starting a search from what the database knows of the same kernel elsewhere. */
#pragma once

#include "db/tunings.h"
#include "tuner/search/search.h"

/* The runs that a key learns from. Zero is none. */
struct donors {
  struct run runs[8];
  double weights[8];
  size_t count;
};

/* Loads the current runs of the key's kernel, precision and variant on other devices or volumes,
 * those closest in volume first. The caller frees them, whatever the result. */
latune_status donors_load(struct db *db, const struct key *key, struct donors *donors);
void donors_free(struct donors *donors);

/* Makes them a search's prior. `donors` may be NULL. */
latune_status donors_teach(const struct donors *donors, struct search_space *search);
