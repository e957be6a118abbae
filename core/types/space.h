/* Named knobs, their values, and the allowed combinations: plain data, stored with each run. */
#pragma once

#include "core/types/hints.h"

/* A knob has room for its default's value besides those that are listed. */
enum { MAX_KNOBS = 128, MAX_LISTED_VALUES = 4096, MAX_KNOB_VALUES = MAX_LISTED_VALUES + 1 };
#define NO_INDEX SIZE_MAX

enum knob_role { KNOB_BLOCK, KNOB_GRID, KNOB_SHARED, KNOB_CARVEOUT, KNOB_CODE, KNOB_USER };

struct knob_value {
  char *json;    /* the value as JSON, which identifies it */
  char *label;   /* the same for people: a string has no quotes */
  double number; /* NaN if it is not one */
};

/* The first `searched` values were asked for. Later ones came with extra points. */
struct knob {
  char *name, *name_json;
  enum knob_role role;
  struct knob_value *values;
  size_t count, searched;
};

/* A point is an index into `points`, which holds a value index for each knob. Strategies choose
 * among the first `searched`; later ones are extras, such as a default outside a narrowed sweep.
 * An extra may have hints for the compiler. It then follows the plain point with the same indices,
 * which is the one that a search by indices finds.
 * Zero is the empty space. Add all knobs before any point. */
struct space {
  struct knob *knobs;
  size_t knob_count;
  uint16_t *points;
  size_t point_count, searched;
  struct hinted_point {
    size_t point;
    struct hints hints;
  } * hinted;
  size_t hinted_count;
};

static inline const uint16_t *space_point(const struct space *space, size_t point) {
  return space->points + point * space->knob_count;
}

static inline const struct knob_value *space_value(const struct space *space, size_t point,
                                                   size_t knob) {
  return &space->knobs[knob].values[space_point(space, point)[knob]];
}

latune_status space_add_knob(struct space *space, const char *name, enum knob_role role);

/* The first knob with that role or name, or NO_INDEX. */
size_t space_find_role(const struct space *space, enum knob_role role);
size_t space_find_knob(const struct space *space, const char *name);

/* Gives the index of the value with this JSON text, which is added if it is new. */
latune_status knob_intern(struct knob *knob, const char *json, uint16_t *index);

/* Lists a knob's value indices: numbers in ascending order, and then words in the alphabet's. */
void knob_order(const struct knob *knob, uint16_t order[MAX_KNOB_VALUES]);

/* Appends a point, without looking for an equal one. */
latune_status space_add_point(struct space *space, const uint16_t *indices);

/* Gives the point with these indices, which is added unless one from `first` on equals it. */
latune_status space_intern_point(struct space *space, const uint16_t *indices, size_t first,
                                 size_t *point);

/* A point's hints; zero for a plain one. */
struct hints space_hints(const struct space *space, size_t point);

/* Gives hints, which may be none, to a point that has none yet. */
latune_status space_set_hints(struct space *space, size_t point, struct hints hints);

/* The point that is a plain one with these hints, or NO_INDEX. With no hints, it is that one. */
size_t space_find_hinted(const struct space *space, size_t plain, struct hints hints);

/* The same, but it is added if it is new. */
latune_status space_intern_hinted(struct space *space, size_t plain, struct hints hints,
                                  size_t *point);

/* The number of knobs in which two points differ. */
size_t space_distance(const struct space *space, size_t a, size_t b);

/* The same, plus a fraction that grows with how much their values differ. */
double space_remoteness(const struct space *space, size_t a, size_t b);

/* Whether every value that `narrow` searches is one that `wide` searches. */
bool space_includes(const struct space *wide, const struct space *narrow);

/* For each point of `from`, finds the plain one of `to` with the same settings of the knobs, or
 * gives NO_INDEX. */
latune_status space_match(const struct space *from, const struct space *to, size_t *matches);

/* Makes a space with the same knobs and no points. The caller frees it, whatever the result. */
latune_status space_copy_knobs(const struct space *from, struct space *to);
void space_free(struct space *space);
