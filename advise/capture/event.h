/* The members of a journal's event. One that is missing, or of another type, reads as 0 or "". */
#pragma once

#include "core/base/basics.h"

#include <json.h>

static inline const char *event_text(json_object *event, const char *name) {
  json_object *value = json_object_object_get(event, name);
  return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}

/* It is under 2^56, so that sums of a few cannot wrap. */
static inline size_t event_count(json_object *event, const char *name) {
  return (size_t)json_object_get_int64(json_object_object_get(event, name)) &
         (((size_t)1 << 56) - 1);
}

static inline size_t event_length(json_object *event, const char *name) {
  json_object *list = json_object_object_get(event, name);
  return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

static inline json_object *event_item(json_object *event, const char *name, size_t index) {
  return index < event_length(event, name)
             ? json_object_array_get_idx(json_object_object_get(event, name), index)
             : NULL;
}

static inline void event_extents(json_object *event, const char *name, unsigned extents[3]) {
  for (size_t d = 0; d < 3; d++)
    extents[d] = (unsigned)json_object_get_int(event_item(event, name, d));
}
