/* Starting a search from what the database knows of the same kernel elsewhere. */
#pragma once

#include "db/tunings.h"
#include "tuner/search/search.h"

/* The runs that a key learns from. Zero is none. */
struct sources {
  struct run runs[8];
  double weights[8];
  size_t count;
};

/* Loads the current runs of the key's kernel, precision and variant on other devices or volumes,
 * those closest in volume first. The caller frees them, whatever the result. */
latune_status sources_load(struct db *db, const struct key *key, struct sources *sources);
void sources_free(struct sources *sources);

/* Makes them a search's prior. `sources` may be NULL. */
latune_status sources_teach(const struct sources *sources, struct search_space *search);
