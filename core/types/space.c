#include "core/types/space.h"

#include <json.h>
#include <math.h>

latune_status space_add_knob(struct space *space, const char *name, enum knob_role role) {
  if (space->knob_count == MAX_KNOBS)
    return FAIL(LATUNE_ERROR_ARGUMENT, "there are more than %d knobs, which is the limit",
                MAX_KNOBS);
  if (space_find_knob(space, name) != NO_INDEX)
    return FAIL(LATUNE_ERROR_ARGUMENT, "two knobs are called '%.100s'; rename one", name);
  TRY(GROW(space->knobs, space->knob_count));
  struct knob *knob = &space->knobs[space->knob_count];
  json_object *string = json_object_new_string(name);
  const char *quoted =
      string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
  *knob = (struct knob){
      .name = strdup(name), .name_json = quoted ? strdup(quoted) : NULL, .role = role};
  json_object_put(string);
  space->knob_count++;
  return ALLOCATED(knob->name && knob->name_json);
}

size_t space_find_role(const struct space *space, enum knob_role role) {
  for (size_t i = 0; i < space->knob_count; i++)
    if (space->knobs[i].role == role) return i;
  return NO_INDEX;
}

size_t space_find_knob(const struct space *space, const char *name) {
  for (size_t i = 0; i < space->knob_count; i++)
    if (strcmp(space->knobs[i].name, name) == 0) return i;
  return NO_INDEX;
}

static size_t find_value(const struct knob *knob, const char *json) {
  for (size_t i = 0; i < knob->count; i++)
    if (strcmp(knob->values[i].json, json) == 0) return i;
  return NO_INDEX;
}

/* Most values are small whole numbers or plain words, which cost less than json-c's parser does to
 * set up. Returns whether it was one. */
static bool read_plain_value(const char *json, struct knob_value *value) {
  const size_t length = strlen(json);
  const bool is_word = length > 1 && *json == '"' && strcspn(json + 1, "\"\\") == length - 2 &&
                       json[length - 1] == '"';
  if (!is_word && !(length && length < 16 && strspn(json, "0123456789") == length)) return false;
  value->label = is_word ? strndup(json + 1, length - 2) : strdup(json);
  value->number = is_word ? NAN : (double)strtoll(json, NULL, 10);
  return true;
}

static void read_value(const char *json, struct knob_value *value) {
  json_object *parsed = json_tokener_parse(json);
  const json_type type = json_object_get_type(parsed);
  value->label = strdup(type == json_type_string ? json_object_get_string(parsed) : json);
  value->number =
      type == json_type_int || type == json_type_double ? json_object_get_double(parsed) : NAN;
  json_object_put(parsed);
}

static latune_status add_value(struct knob *knob, const char *json) {
  if (knob->count == MAX_KNOB_VALUES)
    return FAIL(LATUNE_ERROR_ARGUMENT, "knob '%.100s' has more than %d values, which is the limit",
                knob->name, MAX_LISTED_VALUES);
  TRY(GROW(knob->values, knob->count));
  struct knob_value *value = &knob->values[knob->count++];
  value->json = strdup(json);
  if (!read_plain_value(json, value)) read_value(json, value);
  return ALLOCATED(value->json && value->label);
}

latune_status knob_intern(struct knob *knob, const char *json, uint16_t *index) {
  const size_t found = find_value(knob, json);
  *index = (uint16_t)(found == NO_INDEX ? knob->count : found);
  return found == NO_INDEX ? add_value(knob, json) : LATUNE_OK;
}

static int by_value(const void *a, const void *b, void *values) {
  const struct knob_value *first = (struct knob_value *)values + *(const uint16_t *)a,
                          *second = (struct knob_value *)values + *(const uint16_t *)b;
  const int order = COMPARE(isnan(first->number) ? INFINITY : first->number,
                            isnan(second->number) ? INFINITY : second->number);
  return order ? order : strcmp(first->json, second->json);
}

void knob_order(const struct knob *knob, uint16_t order[MAX_KNOB_VALUES]) {
  for (size_t i = 0; i < knob->count; i++) order[i] = (uint16_t)i;
  qsort_r(order, knob->count, sizeof *order, by_value, knob->values);
}

latune_status space_add_point(struct space *space, const uint16_t *indices) {
  const size_t bytes = space->knob_count * sizeof *indices;
  TRY(array_grow(&space->points, space->point_count, MAX(bytes, 1)));
  memcpy(space->points + space->point_count++ * space->knob_count, indices, bytes);
  return LATUNE_OK;
}

latune_status space_intern_point(struct space *space, const uint16_t *indices, size_t first,
                                 size_t *point) {
  for (*point = first; *point < space->point_count; ++*point)
    if (memcmp(space_point(space, *point), indices, space->knob_count * sizeof *indices) == 0)
      return LATUNE_OK;
  return space_add_point(space, indices);
}

struct hints space_hints(const struct space *space, size_t point) {
  for (size_t i = 0; i < space->hinted_count; i++)
    if (space->hinted[i].point == point) return space->hinted[i].hints;
  return (struct hints){0};
}

latune_status space_set_hints(struct space *space, size_t point, struct hints hints) {
  if (!has_hints(hints)) return LATUNE_OK;
  TRY(GROW(space->hinted, space->hinted_count));
  space->hinted[space->hinted_count++] = (struct hinted_point){point, hints};
  return LATUNE_OK;
}

size_t space_find_hinted(const struct space *space, size_t plain, struct hints hints) {
  for (size_t i = 0; i < space->hinted_count; i++)
    if (hints_equal(space->hinted[i].hints, hints) &&
        !space_distance(space, space->hinted[i].point, plain))
      return space->hinted[i].point;
  return has_hints(hints) ? NO_INDEX : plain;
}

latune_status space_intern_hinted(struct space *space, size_t plain, struct hints hints,
                                  size_t *point) {
  uint16_t indices[MAX_KNOBS]; /* a copy, since the points may move */
  *point = space_find_hinted(space, plain, hints);
  if (*point != NO_INDEX) return LATUNE_OK;
  memcpy(indices, space_point(space, plain), space->knob_count * sizeof *indices);
  TRY(space_add_point(space, indices));
  *point = space->point_count - 1;
  return space_set_hints(space, *point, hints);
}

size_t space_distance(const struct space *space, size_t a, size_t b) {
  size_t distance = 0;
  for (size_t i = 0; i < space->knob_count; i++)
    distance += space_point(space, a)[i] != space_point(space, b)[i];
  return distance;
}

double space_remoteness(const struct space *space, size_t a, size_t b) {
  double steps = 0;
  for (size_t k = 0; k < space->knob_count; k++) {
    const double from = space_value(space, a, k)->number, to = space_value(space, b, k)->number;
    if (isfinite(from) && isfinite(to)) steps += fabs(to - from) / (fabs(to) + fabs(from) + 1);
  }
  return (double)space_distance(space, a, b) + steps / (double)space->knob_count;
}

bool space_includes(const struct space *wide, const struct space *narrow) {
  for (size_t i = 0; i < narrow->knob_count; i++) {
    const struct knob *knob = &narrow->knobs[i];
    const size_t match = space_find_knob(wide, knob->name);
    if (match == NO_INDEX) return false;
    for (size_t v = 0; v < knob->searched; v++)
      if (find_value(&wide->knobs[match], knob->values[v].json) >= wide->knobs[match].searched)
        return false;
  }
  return true;
}

latune_status space_copy_knobs(const struct space *from, struct space *to) {
  *to = (struct space){0};
  for (size_t i = 0; i < from->knob_count; i++) {
    const struct knob *knob = &from->knobs[i];
    TRY(space_add_knob(to, knob->name, knob->role));
    for (size_t v = 0; v < knob->count; v++) TRY(add_value(&to->knobs[i], knob->values[v].json));
    to->knobs[i].searched = knob->searched;
  }
  return LATUNE_OK;
}

/* Writes the indices that a point of `from` would have in `to`. Returns whether it has any. */
static bool translate(const struct space *from, size_t point, const struct space *to,
                      uint16_t *indices) {
  for (size_t k = 0; k < to->knob_count; k++) {
    const size_t theirs = space_find_knob(from, to->knobs[k].name);
    const size_t index = theirs == NO_INDEX
                             ? NO_INDEX
                             : find_value(&to->knobs[k], space_value(from, point, theirs)->json);
    if (index == NO_INDEX) return false;
    indices[k] = (uint16_t)index;
  }
  return from->knob_count == to->knob_count;
}

/* The points of `from`, which are few, go in a hash table, and those of `to` are read once. */
latune_status space_match(const struct space *from, const struct space *to, size_t *matches) {
  latune_status status;
  const size_t width = to->knob_count, bytes = width * sizeof *to->points;
  const size_t slots = 2 * from->point_count + 1;
  uint16_t *rows = NULL;
  size_t *table = NULL; /* one more than a point of `from`, or 0 */
  CHECK(NEW(rows, from->point_count * width));
  CHECK(NEW(table, slots));
  for (size_t point = 0; point < from->point_count; point++) {
    matches[point] = NO_INDEX;
    if (!translate(from, point, to, rows + point * width)) continue;
    size_t slot = hash_bytes(HASH_START, rows + point * width, bytes) % slots;
    while (table[slot]) slot = (slot + 1) % slots;
    table[slot] = point + 1;
  }
  for (size_t point = 0; point < to->point_count; point++)
    for (size_t slot = hash_bytes(HASH_START, space_point(to, point), bytes) % slots; table[slot];
         slot = (slot + 1) % slots)
      if (memcmp(rows + (table[slot] - 1) * width, space_point(to, point), bytes) == 0)
        matches[table[slot] - 1] = MIN(matches[table[slot] - 1], point);
done:
  free(table);
  free(rows);
  return status;
}

void space_free(struct space *space) {
  for (size_t i = 0; i < space->knob_count; i++) {
    struct knob *knob = &space->knobs[i];
    for (size_t v = 0; v < knob->count; v++) {
      free(knob->values[v].json);
      free(knob->values[v].label);
    }
    free(knob->values);
    free(knob->name);
    free(knob->name_json);
  }
  free(space->knobs);
  free(space->points);
  free(space->hinted);
  *space = (struct space){0};
}
