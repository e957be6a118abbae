/* What the parts of a report share. */
#pragma once

#include "db/tunings.h"
#include "reports/plot.h"

struct report {
  struct db *db;
  struct tuning_list tunings;
  struct {
    const struct tuning *sample; /* any one of its tunings */
  } * devices;                   /* oldest architecture first; the index is the colour */
  size_t device_count;
  struct plots plots;
};

/* Neighbouring tunings: those of a kernel and variant, or those of one key on each device. */
struct span {
  const struct tuning *tunings;
  size_t count;
};

size_t report_device(const struct report *report, const struct tuning *tuning);

latune_status write_index(struct report *report, const char *path);

/* Bandwidth against volume, for a kernel and variant. */
latune_status plot_bandwidth(struct report *report, struct span kernel, FILE *page);

/* Time against block size, and each device's block-by-grid map, for a key. */
latune_status plot_key(struct report *report, struct span key, FILE *page);
