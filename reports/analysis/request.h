/* What a report is asked to show. */
#pragma once

#include "core/base/log.h"
#include "core/base/progress.h"
#include "db/filter.h"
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
  struct progress progress; /* is only asked whether to stop */
  struct logger logger;
};
