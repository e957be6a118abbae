/* The hardware counters that latune knows by name. CUPTI accepts many more. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"

struct known_metric {
  const char *name, *description;
  bool by_default;
};

extern const struct known_metric known_metrics[];
extern const size_t known_metric_count;

/* Adds to `names` what a list of "none", "default", "full" and counter names stands for. */
latune_status metrics_parse(const char *list, struct words *names);

/* Fails, suggesting the nearest known name, unless `name` is a known one. */
latune_status metric_check_known(const char *name);

/* What a known counter means; for any other, its name. */
const char *metric_description(const char *name);
