#include "formats/common/json_cursor.h"

#include "core/base/text.h"

#include <ctype.h>

/* Generous bounds on what json-c allocates: in any case, and for each part of a text. */
enum { FIXED_COST = 1 << 16, BYTE_COST = 8, VALUE_COST = 256, CONTAINER_COST = 1024 };

latune_status json_check_memory(const char *text, size_t bytes) {
  size_t cost = FIXED_COST + BYTE_COST * bytes;
  for (size_t i = 0; i < bytes; i++)
    cost += text[i] == ',' ? VALUE_COST : text[i] == '{' || text[i] == '[' ? CONTAINER_COST : 0;
  void *volatile room = malloc(cost); /* or the compiler would leave the allocation out */
  const bool available = room != NULL;
  free(room);
  return ALLOCATED(available);
}

latune_status json_refuse(const struct json_cursor *cursor, const char *why) {
  return FAIL(LATUNE_ERROR_FILE, "line %zu is not valid JSON (%s)",
              line_number(cursor->text, MIN(cursor->at, cursor->end - 1)), why);
}

char json_peek(struct json_cursor *cursor) {
  while (cursor->at < cursor->end && isspace((unsigned char)*cursor->at)) cursor->at++;
  if (cursor->at < cursor->end) return *cursor->at;
  cursor->ended = true;
  return '\0';
}

/* The place after the closing quote of the string that starts at `at`, or `end`. */
static const char *string_end(const char *at, const char *end) {
  for (at++; at < end; at++) {
    if (*at == '"') return at + 1;
    at += *at == '\\' && at + 1 < end;
  }
  return end;
}

/* The place after the value that starts at `at`, or `end`. A number or a word takes the character
 * after it along, from which json-c learns that it is whole. */
static const char *value_end(const char *at, const char *end) {
  size_t depth = 0;
  while (at < end) {
    const char c = *at;
    at = c == '"' ? string_end(at, end) : at + 1;
    depth += c == '{' || c == '[';
    depth -= depth && (c == '}' || c == ']');
    if (!depth && (c == '"' || c == '}' || c == ']' || c == ',')) break;
  }
  return at;
}

latune_status json_take(struct json_cursor *cursor, json_object **value) {
  *value = NULL;
  json_peek(cursor);
  const char *start = cursor->at, *end = value_end(start, cursor->end);
  TRY(json_check_memory(start, (size_t)(end - start)));
  json_tokener *tokener = json_tokener_new();
  TRY(ALLOCATED(tokener));
  *value = json_tokener_parse_ex(tokener, start, (int)(end - start));
  const enum json_tokener_error error = json_tokener_get_error(tokener);
  cursor->at += MIN((size_t)tokener->char_offset, (size_t)(end - start));
  json_tokener_free(tokener);
  if (error == json_tokener_continue && end == cursor->end) {
    cursor->at = end, cursor->cut = start, cursor->ended = true;
    return LATUNE_OK;
  }
  if (error == json_tokener_success) return LATUNE_OK;
  return json_refuse(cursor, error == json_tokener_continue ? "a quote or bracket is not closed"
                                                            : json_tokener_error_desc(error));
}

/* A value that no comma follows may be cut or damaged, and only parsing it tells which. */
latune_status json_skip(struct json_cursor *cursor) {
  json_object *value;
  json_peek(cursor);
  const char *end = value_end(cursor->at, cursor->end);
  if (end < cursor->end && *end == ',' && end[-1] == '}') {
    cursor->at = end;
    return LATUNE_OK;
  }
  const latune_status status = json_take(cursor, &value);
  json_object_put(value);
  return status;
}

static latune_status visit_member(struct json_cursor *cursor, json_visitor *visit, void *context) {
  latune_status status;
  const char *start = cursor->at;
  json_object *name = NULL;
  if (*start != '"') return json_refuse(cursor, "a name in double quotes is expected");
  CHECK(json_take(cursor, &name));
  if (json_peek(cursor) == ':')
    cursor->at++;
  else if (!cursor->ended)
    CHECK(json_refuse(cursor, "':' is expected"));
  if (json_peek(cursor))
    CHECK(visit(context, json_object_get_string(name), cursor));
  else
    cursor->cut = start;
done:
  json_object_put(name);
  return status;
}

latune_status json_each(struct json_cursor *cursor, json_visitor *visit, void *context) {
  const char closer = *cursor->at++ == '{' ? '}' : ']';
  while (json_peek(cursor) != closer && !cursor->ended) {
    TRY(closer == '}' ? visit_member(cursor, visit, context) : visit(context, NULL, cursor));
    const char next = json_peek(cursor);
    if (next == ',')
      cursor->at++;
    else if (next && next != closer)
      return json_refuse(cursor, "',' is expected");
  }
  cursor->at += !cursor->ended;
  return LATUNE_OK;
}
