#include "core/problem/knobs.h"

#include "core/base/parsing.h"
#include "core/base/words.h"
#include "core/types/space_json.h"

#include <ctype.h>
#include <json.h>
#include <math.h>
#include <strings.h>

enum { LONGEST_NAME = 63 };

const char *const block_names[3] = {"BLOCK_X", "BLOCK_Y", "BLOCK_Z"};
const char *const kernel_tuner_block_names[3] = {"block_size_x", "block_size_y", "block_size_z"};

struct problem_knob *problem_find_knob(const struct problem *problem, const char *name) {
  for (size_t k = 0; k < problem->knob_count; k++)
    if (strcmp(problem->knobs[k].name, name) == 0) return &problem->knobs[k];
  return NULL;
}

latune_status problem_add_knob(struct problem *problem, const char *name,
                               struct problem_knob **knob) {
  if (!*name || name[identifier_length(name)] || strlen(name) > LONGEST_NAME)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "'%.100s' is not a knob's name, which is a C identifier of at most %d letters",
                name, LONGEST_NAME);
  if ((*knob = problem_find_knob(problem, name))) {
    words_free(&(*knob)->values);
    return text_set(&(*knob)->present, NULL);
  }
  if (problem->knob_count == MAX_KNOBS)
    return FAIL(LATUNE_ERROR_ARGUMENT, "there are more than %d knobs, which is the limit",
                MAX_KNOBS);
  TRY(GROW(problem->knobs, problem->knob_count));
  *knob = &problem->knobs[problem->knob_count];
  (*knob)->role = KNOB_USER;
  TRY(text_set(&(*knob)->name, name));
  problem->knob_count++;
  return LATUNE_OK;
}

/* The fewest digits that read back the same, with a point so that it stays a real. */
static latune_status real_json(double real, char **json) {
  char text[40];
  if (!isfinite(real)) return FAIL(LATUNE_ERROR_ARGUMENT, "a knob's value is not finite");
  for (int digits = 15; digits <= 17; digits++) {
    snprintf(text, sizeof text, "%.*g", digits, real);
    if (strtod(text, NULL) == real) break;
  }
  return text_format(json, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

latune_status value_json(struct value value, char **json) {
  if (value.kind == VALUE_INTEGER && !fits_64_bits(value.integer))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a knob's value of %g needs more than 64 bits, which is the limit",
                value_real(value));
  if (value.kind == VALUE_INTEGER) return text_format(json, "%lld", (long long)value.integer);
  if (value.kind == VALUE_BOOLEAN) return text_format(json, value.integer ? "true" : "false");
  if (value.kind == VALUE_REAL) return real_json(value.real, json);
  if (value.kind == VALUE_LIST || strpbrk(value.text, "\r\n"))
    return FAIL(LATUNE_ERROR_ARGUMENT, "a knob's value cannot be a list, or hold a line break");
  json_object *string = json_object_new_string(value.text);
  TRY(ALLOCATED(string));
  const latune_status status = text_format(json, "%s", json_text(string));
  json_object_put(string);
  return status;
}

latune_status problem_knob_add(struct problem_knob *knob, struct value value) {
  latune_status status = LATUNE_OK;
  char *json;
  TRY(value_json(value, &json));
  if (words_find(&knob->values, json) < knob->values.count) goto done;
  if (knob->values.count == MAX_LISTED_VALUES)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "the knob %s has more than %d values, which is the limit",
               knob->name, MAX_LISTED_VALUES));
  CHECK(words_add(&knob->values, json));
done:
  free(json);
  return status;
}

static latune_status add_number(struct problem_knob *knob, const char *item) {
  char *end;
  struct range range;
  const double real = strtod(item, &end);
  if (strpbrk(item, ".eE") && !strpbrk(item, "xX") && (!*end || strcasecmp(end, "f") == 0))
    return problem_knob_add(knob, *end ? TEXT_VALUE(item) : REAL_VALUE(real));
  if (strpbrk(item, "xX") && !*end && fabs(real) < 0x1p53)
    return problem_knob_add(knob, INTEGER_VALUE(real));
  TRY(parse_range(item, knob->name, INT64_MIN / 2, INT64_MAX / 2, 1, &range));
  for (long long value = range.first; value <= range.last; value += range.step)
    TRY(problem_knob_add(knob, INTEGER_VALUE(value)));
  return LATUNE_OK;
}

static latune_status add_item(struct problem_knob *knob, char *item) {
  const size_t length = strlen(item);
  if (length > 1 && *item == '"' && item[length - 1] == '"') {
    item[length - 1] = '\0';
    return problem_knob_add(knob, TEXT_VALUE(item + 1));
  }
  if (strcasecmp(item, "true") == 0 || strcasecmp(item, "false") == 0)
    return problem_knob_add(knob, BOOLEAN_VALUE(strcasecmp(item, "true") == 0));
  return isdigit((unsigned char)item[strspn(item, "+-.") == 1])
             ? add_number(knob, item)
             : problem_knob_add(knob, TEXT_VALUE(item));
}

static latune_status add_items(struct problem_knob *knob, const char *list) {
  latune_status status;
  struct words items = {0};
  if (*list == '[')
    return FAIL(LATUNE_ERROR_ARGUMENT, "write the values of %s with no brackets, as 1,2,4",
                knob->name);
  CHECK(words_split_outside_brackets(&items, list, ','));
  for (size_t i = 0; i < items.count; i++) CHECK(add_item(knob, items.items[i]));
  if (!knob->values.count)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "the knob %s has no values; write %s=1,2,4", knob->name,
               knob->name));
done:
  words_free(&items);
  return status;
}

#define SEPARATORS " \t\r\n;"

/* A value may hold spaces, as `unsigned int` does, so a setting ends only where NAME= follows. */
static size_t setting_length(const char *text) {
  for (size_t at = 0;; at++) {
    const char *next = text + at + strspn(text + at, SEPARATORS);
    const size_t name = identifier_length(next);
    if (!*next || text[at] == ';' || (next > text + at && name && next[name] == '=')) return at;
  }
}

static latune_status parse_setting(struct problem *problem, char *setting, struct words *seen) {
  struct problem_knob *knob;
  const size_t length = identifier_length(setting);
  const char *name = setting;
  if (!length || setting[length] != '=')
    return FAIL(LATUNE_ERROR_ARGUMENT, "'%.100s' is not a knob; write NAME=1,2,4", setting);
  setting[length] = '\0';
  for (size_t d = 0; d < 3 && !(problem->flags & LATUNE_KERNEL_TUNER); d++)
    if (strcasecmp(setting, block_names[d]) == 0) name = block_names[d];
  if (words_find(seen, name) < seen->count)
    return FAIL(LATUNE_ERROR_ARGUMENT, "two knobs are called '%s'; list all its values in one",
                name);
  TRY(words_add(seen, name));
  TRY(problem_add_knob(problem, name, &knob));
  return add_items(knob, setting + length + 1);
}

latune_status problem_parse_knobs(struct problem *problem, const char *text) {
  latune_status status = LATUNE_OK;
  struct words settings = {0}, seen = {0};
  for (; *(text += strspn(text, SEPARATORS)); text += setting_length(text))
    CHECK(words_add_part(&settings, text, setting_length(text)));
  for (size_t i = 0; i < settings.count; i++)
    CHECK(parse_setting(problem, settings.items[i], &seen));
done:
  words_free(&seen);
  words_free(&settings);
  return status;
}

latune_status problem_set_carveouts(struct problem *problem, const char *list) {
  struct problem_knob *knob;
  long long percent;
  TRY(problem_add_knob(problem, "carveout", &knob));
  knob->role = KNOB_CARVEOUT;
  TRY(add_items(knob, list));
  for (size_t i = 0; i < knob->values.count; i++)
    if (strcmp(knob->values.items[i], "\"auto\"") != 0)
      TRY(parse_integer(knob->values.items[i], "the carve-out", 0, 100, &percent));
  return text_set(&knob->present, "\"auto\"");
}
