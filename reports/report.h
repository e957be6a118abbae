/* HTML reports with gnuplot's plots. */
#pragma once

#include "db/tunings.h"

/* A key that an application uses, on whatever device, and how often. */
struct workload_entry {
  struct key key;
  uint64_t calls;
};

struct report_request {
  const struct filter *filter;
  const char *directory;
  const char *format; /* of the plots: svg, png or pdf, in any letter case */
  const struct workload_entry *workload;
  size_t workload_count;
};

/* Writes `directory`/index.html and the folder latune-report beside it, and touches nothing else
 * there. A failure leaves an earlier report whole. */
latune_status report_write(struct db *db, const struct report_request *request);
