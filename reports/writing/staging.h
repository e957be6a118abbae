/* A report is built aside and then moved into place, so that a failure costs nothing. */
#pragma once

#include "core/base/basics.h"

#define ASSETS_FOLDER "latune-report"

struct staging {
  const char *directory;
  bool created; /* `directory` did not exist */
  char *root;   /* a hidden folder in it, which holds: */
  char *index, *assets;
};

/* Refuses a directory whose index.html is not a report's. staging_end must follow in any case. */
latune_status staging_begin(const char *directory, struct staging *staging);
latune_status staging_publish(const struct staging *staging);

/* Deletes what is left aside: the new report after a failure, and else the old one. */
void staging_end(struct staging *staging);
