/* A report is built aside and then moved into place, so that a failure costs nothing. */
#pragma once

#include "core/base/basics.h"
#include "core/base/log.h"

#define ASSETS_FOLDER "latune-report"
#define KEPT_FOLDER "latune-kept-"

struct staging {
  const char *directory;
  bool created; /* `directory` did not exist */
  char *root;   /* a hidden folder in it, which holds: */
  char *index, *assets;
};

/* Refuses a directory whose index.html is not a report's. staging_end must follow in any case. */
latune_status staging_begin(const char *directory, struct staging *staging);

/* Puts the report in the place of an earlier one, and with its modes. It deletes only files that
 * are as latune wrote them. Others stay, or if they are in the way, go to a new KEPT_FOLDER with a
 * warning. */
latune_status staging_publish(const struct staging *staging, const struct logger *logger);

/* Deletes what is left aside, which after a failure is the new report. */
void staging_end(struct staging *staging);
