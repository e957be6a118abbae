/* Winners as a C header, for programs that ship without latune. */
#pragma once

#include "formats/header/freshness.h"

/* The tunings that differ only in device, volume and problem. They share a table. */
struct header_group {
  struct key key;
  struct space knobs; /* with only the values that rows have */
  enum header_type { HEADER_INT, HEADER_LONG, HEADER_REAL, HEADER_TEXT } types[MAX_KNOBS];
  struct header_row {
    struct key key;
    uint16_t values[MAX_KNOBS]; /* one more than an index; 0 for a knob that its run lacks */
    bool suits_other_sizes;
  } * rows, *range_rows, fallback; /* a range's row borrows its run's key */
  size_t row_count, range_row_count;
  struct run_list runs; /* of a user's kernel */
  bool has_default;     /* if not, the fallback is the first winner */
};

/* Zero is the empty one. */
struct header {
  struct header_group *groups;
  size_t count;
  struct freshness freshness;
};

/* Adds a run's winner. It fails if its source has changed, or if the group has another for that
 * device and size. */
latune_status header_add(struct header *header, const struct run *run, const struct logger *logger);

/* Finds the ranges of sizes, once all runs have been added. */
latune_status header_finish(struct header *header);

latune_status header_write(const struct header *header, FILE *file);
void header_free(struct header *header);

/* Reads a volume such as 64x32 and gives its count of extents; 0 if it has another form. The other
 * extents are 1, or with another form all are 0. */
enum { HEADER_MOST_EXTENTS = 6 };
size_t header_extents(const char *volume, unsigned long long extents[HEADER_MOST_EXTENTS]);
