#include "formats/t1/field.h"

#include "core/problem/scope.h"

#include <strings.h>
#include <unistd.h>

struct t1_field field_member(struct t1_field object, const char *name) {
  struct t1_field member = {0};
  snprintf(member.name, sizeof member.name, "%.80s%s%.40s", object.name, *object.name ? "." : "",
           name);
  if (!json_object_is_type(object.value, json_type_object)) return member;
  json_object_object_foreach(object.value, key, value) {
    if (strcasecmp(key, name) == 0) member.value = value;
  }
  return member;
}

size_t field_length(struct t1_field list) {
  return json_object_is_type(list.value, json_type_array) ? json_object_array_length(list.value)
                                                          : list.value != NULL;
}

struct t1_field field_item(struct t1_field list, size_t index) {
  if (!json_object_is_type(list.value, json_type_array)) return index ? (struct t1_field){0} : list;
  struct t1_field item = {json_object_array_get_idx(list.value, index), ""};
  snprintf(item.name, sizeof item.name, "%.100s[%zu]", list.name, index);
  return item;
}

latune_status field_blame(struct t1_field field, latune_status status) {
  return status == LATUNE_OK || status == LATUNE_ERROR_MEMORY
             ? status
             : FAIL(LATUNE_ERROR_FILE, "%s: %s", field.name, error_message());
}

static latune_status check_member(struct t1_reader *reader, struct t1_field object,
                                  const char *name, struct members members, struct words *seen) {
  latune_status status;
  const struct t1_field member = field_member(object, name);
  struct words known = {0}, idle = {0};
  size_t unused;
  CHECK(words_split(&known, members.known, " "));
  CHECK(words_split(&idle, members.idle ? members.idle : "", " "));
  if (words_contain(&known, name)) {
    if (words_contain(seen, name))
      CHECK(FIELD_FAIL(member, "%s", "is there twice, in different letter cases"));
    CHECK(words_add(seen, name));
  } else if (member.value && members.strict && !words_contain(&idle, name)) {
    CHECK(
        field_blame(member, name_find((struct name_table){known.items, known.count, sizeof(char *)},
                                      "field", name, &unused)));
  } else if (member.value) {
    struct words *noted = words_contain(&idle, name) ? &reader->unused : &reader->unknown;
    if (!words_contain(noted, name) && noted->count < 20) CHECK(words_format(noted, "%.40s", name));
  }
done:
  words_free(&idle);
  words_free(&known);
  return status;
}

latune_status field_check_object(struct t1_reader *reader, struct t1_field object,
                                 struct members members) {
  latune_status status = LATUNE_OK;
  struct words seen = {0};
  if (!object.value) return members.required ? FIELD_FAIL(object, "%s", "is missing") : LATUNE_OK;
  if (!json_object_is_type(object.value, json_type_object))
    return FIELD_FAIL(object, "%s", "must be an object");
  if (json_object_object_length(object.value) > 1000)
    return FIELD_FAIL(object, "%s", "has more than 1000 members");
  json_object_object_foreach(object.value, name, value) {
    (void)value;
    if (status == LATUNE_OK) status = check_member(reader, object, name, members, &seen);
  }
  words_free(&seen);
  return status;
}

latune_status field_text(struct t1_field field, bool required, const char **text) {
  const json_type type = json_object_get_type(field.value);
  *text = json_object_get_string(field.value);
  if (!field.value) return required ? FIELD_FAIL(field, "%s", "is missing") : LATUNE_OK;
  if (type == json_type_object || type == json_type_array)
    return FIELD_FAIL(field, "%s", "must be a string or a number");
  return type == json_type_string &&
                 strlen(*text) != (size_t)json_object_get_string_len(field.value)
             ? FIELD_FAIL(field, "%s", "holds a zero character")
             : LATUNE_OK;
}

latune_status field_number(struct t1_field field, double least, double *number) {
  const char *text;
  TRY(field_text(field, false, &text));
  return text ? field_blame(field, parse_number(text, "the number", least, number)) : LATUNE_OK;
}

latune_status field_flag(struct t1_field field, bool *flag) {
  static const char *const words[] = {"false", "true", "0", "1"};
  size_t row = *flag;
  TRY(field_choice(field, NAME_TABLE(words), &row));
  *flag = row % 2;
  return LATUNE_OK;
}

latune_status field_choice(struct t1_field field, struct name_table choices, size_t *row) {
  const char *text;
  TRY(field_text(field, false, &text));
  return text ? field_blame(field, name_find(choices, "value", text, row)) : LATUNE_OK;
}

latune_status field_expression(const struct t1_reader *reader, struct t1_field field,
                               char **expression) {
  latune_status status;
  struct scope scope = {0};
  struct expression *parsed = NULL;
  const char *text;
  *expression = NULL;
  TRY(field_text(field, false, &text));
  if (!text || !text[strspn(text, " \t\r\n")]) return LATUNE_OK;
  CHECK(text_format(expression, PYTHON_PREFIX "%s", text));
  CHECK(scope_open(reader->problem, &scope));
  CHECK(field_blame(field, expression_parse(*expression, scope.variables, scope.count, &parsed)));
done:
  if (status != LATUNE_OK) text_set(expression, NULL);
  expression_free(parsed);
  scope_close(&scope);
  return status;
}

latune_status t1_find_file(const struct t1_reader *reader, const char *name, char **found) {
  const char *slash = strrchr(reader->path, '/');
  const int folder = slash && *name != '/' ? (int)(slash - reader->path) + 1 : 0;
  for (int place = 0;; place++) {
    TRY(place == 1 ? problem_path(reader->problem, name, found)
                   : text_format(found, "%.*s%s%s", folder, reader->path,
                                 place == 2 && *name != '/' ? "../" : "", name));
    if (place == 3 || access(*found, F_OK) == 0) return LATUNE_OK;
    free(*found);
  }
}
