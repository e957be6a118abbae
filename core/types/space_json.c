#include "core/types/space_json.h"

#include "core/base/parsing.h"
#include "core/base/text.h"

#include <json.h>

#define HINTS_OPENING "\"" HINTS_NAME "\":\""

static const char *const role_names[] = {"block", "grid", "shared", "carveout", "code", "user"};

const char *knob_role_name(enum knob_role role) { return role_names[role]; }

latune_status knob_role_parse(const char *name, enum knob_role *role) {
  size_t row;
  TRY(name_find(NAME_TABLE(role_names), "role", name, &row));
  *role = (enum knob_role)row;
  return LATUNE_OK;
}

const char *json_text(struct json_object *value) {
  const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
  return text ? text : "null";
}

latune_status space_params(const struct space *space, size_t point, char **params) {
  const struct hints hints = space_hints(space, point);
  char text[HINTS_TEXT_BYTES];
  size_t order[MAX_KNOBS], bytes = sizeof "{," HINTS_OPENING "\"}" + sizeof text;
  for (size_t i = 0; i < space->knob_count; i++) {
    size_t at = i;
    for (; at && strcmp(space->knobs[order[at - 1]].name, space->knobs[i].name) > 0; at--)
      order[at] = order[at - 1];
    order[at] = i;
    bytes += strlen(space->knobs[i].name_json) + strlen(space_value(space, point, i)->json) + 2;
  }
  TRY(NEW(*params, bytes));
  char *end = stpcpy(*params, "{");
  for (size_t i = 0; i < space->knob_count; i++) {
    end = stpcpy(stpcpy(end, i ? "," : ""), space->knobs[order[i]].name_json);
    end = stpcpy(stpcpy(end, ":"), space_value(space, point, order[i])->json);
  }
  if (has_hints(hints))
    end += sprintf(end, "%s" HINTS_OPENING "%s\"", space->knob_count ? "," : "",
                   hints_format(hints, text));
  *end = '}';
  return LATUNE_OK;
}

/* Removes the hints from parsed parameters, unless a knob has their name. */
static latune_status take_hints(const struct space *space, json_object *parsed,
                                struct hints *hints) {
  const char *text = json_object_get_string(json_object_object_get(parsed, HINTS_NAME));
  *hints = (struct hints){0};
  if (!text || space_find_knob(space, HINTS_NAME) != NO_INDEX) return LATUNE_OK;
  TRY(hints_parse(text, hints));
  json_object_object_del(parsed, HINTS_NAME);
  return LATUNE_OK;
}

latune_status params_split(const struct space *space, const char *params, char **plain,
                           struct hints *hints) {
  json_object *parsed = strstr(params, HINTS_OPENING) ? json_tokener_parse(params) : NULL;
  latune_status status = take_hints(space, parsed, hints);
  if (status == LATUNE_OK && plain)
    status = text_format(plain, "%s", has_hints(*hints) ? json_text(parsed) : params);
  json_object_put(parsed);
  return status;
}

/* With a `fallback` of NO_INDEX the settings must be exactly the space's knobs. */
static latune_status adopt(struct space *space, const char *params, size_t fallback,
                           size_t *point) {
  latune_status status = LATUNE_OK;
  uint16_t indices[MAX_KNOBS];
  json_object *parsed = json_tokener_parse(params), *value;
  struct hints hints;
  size_t found = 0;
  CHECK(take_hints(space, parsed, &hints));
  for (size_t i = 0; i < space->knob_count; i++)
    found += json_object_object_get_ex(parsed, space->knobs[i].name, NULL) != 0;
  if (!json_object_is_type(parsed, json_type_object) ||
      (fallback == NO_INDEX
           ? found != space->knob_count || found != (size_t)json_object_object_length(parsed)
           : !found))
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "the settings %.200s are for other knobs", params));
  for (size_t i = 0; i < space->knob_count; i++)
    if (json_object_object_get_ex(parsed, space->knobs[i].name, &value))
      CHECK(knob_intern(&space->knobs[i], json_text(value), &indices[i]));
    else
      indices[i] = space_point(space, fallback)[i];
  CHECK(space_intern_point(space, indices, 0, point));
  CHECK(space_intern_hinted(space, *point, hints, point));
done:
  json_object_put(parsed);
  return status;
}

latune_status space_adopt(struct space *space, const char *params, size_t *point) {
  return adopt(space, params, NO_INDEX, point);
}

latune_status space_adopt_loosely(struct space *space, const char *params, size_t fallback,
                                  size_t *point) {
  return adopt(space, params, fallback, point);
}

latune_status space_find(const struct space *space, const char *params, size_t *point) {
  latune_status status;
  struct space alone; /* with that point, after its plain one if it has hints */
  size_t matches[2];
  CHECK(space_copy_knobs(space, &alone));
  CHECK(space_adopt(&alone, params, point));
  CHECK(space_match(&alone, space, matches));
  *point = matches[0] == NO_INDEX
               ? NO_INDEX
               : space_find_hinted(space, matches[0], space_hints(&alone, *point));
done:
  space_free(&alone);
  if (status != LATUNE_OK) *point = NO_INDEX;
  return status == LATUNE_ERROR_ARGUMENT ? LATUNE_OK : status;
}

latune_status space_write_knobs(const struct space *space, char **text) {
  struct text_builder builder;
  TRY(builder_open(&builder));
  fputc('[', builder.file);
  for (size_t i = 0; i < space->knob_count; i++) {
    const struct knob *knob = &space->knobs[i];
    fprintf(builder.file, "%s{\"name\":%s,\"role\":\"%s\",\"searched\":%zu,\"values\":[",
            i ? "," : "", knob->name_json, role_names[knob->role], knob->searched);
    for (size_t v = 0; v < knob->count; v++)
      fprintf(builder.file, "%s%s", v ? "," : "", knob->values[v].json);
    fputs("]}", builder.file);
  }
  fputc(']', builder.file);
  return builder_finish(&builder, text);
}

static latune_status read_knob(json_object *entry, struct space *space) {
  const char *name = json_object_get_string(json_object_object_get(entry, "name"));
  const char *role_name = json_object_get_string(json_object_object_get(entry, "role"));
  json_object *values = json_object_object_get(entry, "values");
  enum knob_role role;
  if (!name || !role_name || !json_object_is_type(values, json_type_array))
    return FAIL(LATUNE_ERROR_ARGUMENT, "a knob lacks its name, role or values");
  TRY(knob_role_parse(role_name, &role));
  TRY(space_add_knob(space, name, role));
  struct knob *knob = &space->knobs[space->knob_count - 1];
  uint16_t index;
  for (size_t i = 0; i < json_object_array_length(values); i++)
    TRY(knob_intern(knob, json_text(json_object_array_get_idx(values, i)), &index));
  knob->searched =
      MIN(knob->count, (size_t)json_object_get_int64(json_object_object_get(entry, "searched")));
  return LATUNE_OK;
}

latune_status space_read_knobs(const char *text, struct space *space) {
  latune_status status = LATUNE_OK;
  json_object *parsed = json_tokener_parse(text);
  if (!json_object_is_type(parsed, json_type_array))
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "the knobs are not a JSON array"));
  for (size_t i = 0; i < json_object_array_length(parsed); i++)
    CHECK(read_knob(json_object_array_get_idx(parsed, i), space));
done:
  json_object_put(parsed);
  return status;
}

latune_status params_describe(const char *params, char **text) {
  struct text_builder builder;
  TRY(builder_open(&builder));
  json_object *parsed = json_tokener_parse(params);
  if (json_object_is_type(parsed, json_type_object))
    for (const struct lh_entry *entry = json_object_get_object(parsed)->head; entry;
         entry = entry->next) {
      json_object *value = lh_entry_v(entry);
      fprintf(builder.file, "%s%s=%s", entry->prev ? " " : "", (const char *)entry->k,
              json_object_is_type(value, json_type_string) ? json_object_get_string(value)
                                                           : json_text(value));
    }
  json_object_put(parsed);
  return builder_finish(&builder, text);
}
