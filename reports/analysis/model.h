/* What a report is about: tunings, grouped by kernel and by key, and the devices. */
#pragma once

#include "reports/analysis/effects.h"
#include "reports/analysis/request.h"
#include "reports/writing/html.h"
#include "reports/writing/plot.h"

#include <math.h>

/* Neighbouring tunings. */
struct span {
  const struct tuning *tunings;
  size_t count;
};

#define EACH_TUNING(name, span)                                                                    \
  for (const struct tuning *name = (span).tunings; name < (span).tunings + (span).count; name++)

/* One key, on each device that has it. */
struct key_group {
  struct span span;
  const char *page; /* the name of its kernel's page; that kernel's keys share the pointer */
  /* [a * count + b]: the time of a's winner on b over that of b's own. NaN if it was not measured
   * there, and infinity if it failed. */
  double *slowdowns;
  char *compromise; /* the configuration whose worst slowdown is least; NULL if none ran on all */
  double compromise_slowdown;
  /* These are there only while its section is being written. */
  struct effects *effects; /* of each tuning's run */
  struct ranked_knob *knobs;
  size_t knob_count;
};

struct report {
  struct db *db;
  const struct report_request *request;
  struct tuning_list tunings;
  struct key_group *keys;
  size_t key_count;
  const struct tuning **devices; /* each one's newest, from a sweep if any; oldest card first */
  size_t device_count;
  struct words pages;
  struct plots plots;
};

/* Where plots and figures are going. */
struct page {
  struct report *report;
  FILE *file;
};

static inline struct span all_tunings(const struct report *report) {
  return (struct span){report->tunings.items, report->tunings.count};
}

/* Groups the report's tunings, and lists the devices. */
latune_status report_group(struct report *report);

/* The index of a tuning's device, which is also its colour. */
size_t report_device(const struct report *report, const struct tuning *tuning);

/* A key's tuning on a device, or NULL. */
const struct tuning *tuning_on(const struct report *report, struct span key, size_t device);

/* Fills in a group's slowdowns and compromise, from the run of each of its tunings. */
latune_status portability_of(struct key_group *key, const struct run *runs);
