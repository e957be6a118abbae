/* Which keys a user has asked for. */
#pragma once

#include "core/base/words.h"
#include "core/types/key.h"

/* What the empty variant is called in a filter. */
#define NO_VARIANT "none"

/* An empty list lets everything through. Letter case is ignored. */
struct filter {
  struct words devices; /* parts of names */
  struct words kernels, volumes, precisions;
  struct words variants; /* name=value; values of one name are alternatives */
  const char *defaults;  /* of variants, as for variant_has; may be NULL if `variants` is empty */
};

/* Adds the names in a list with commas. Those inside a template's brackets belong to the name. */
latune_status filter_add_kernels(struct filter *filter, const char *list);

bool filter_allows(const struct filter *filter, const struct key *key);

void filter_free(struct filter *filter);
