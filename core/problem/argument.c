#include "core/problem/argument.h"

#include "core/base/parsing.h"
#include "core/base/words.h"

#include <strings.h>

/* Outputs start as zeros and are restored like inputs, so a histogram or a counter needs no more.
 */
static const struct buffer_role {
  const char *name;
  unsigned role;
  bool random;
  enum comparison comparison;
} buffer_roles[] = {{"in", LATUNE_IN, true, COMPARE_NUMBERS},
                    {"out", LATUNE_INOUT, false, COMPARE_NUMBERS},
                    {"inout", LATUNE_INOUT, true, COMPARE_NUMBERS},
                    {"append", LATUNE_INOUT, false, COMPARE_ANY_ORDER},
                    {"sum", LATUNE_INOUT, false, COMPARE_SUM},
                    {"scratch", LATUNE_INOUT, false, COMPARE_NOTHING},
                    {"in-or-out", LATUNE_INOUT, true, COMPARE_NUMBERS},
                    {"in-or-scratch", LATUNE_INOUT, true, COMPARE_NOTHING},
                    {"symbol", LATUNE_IN, true, COMPARE_NUMBERS}};

enum setting {
  BELOW,
  FILL,
  FILE_NAME,
  EXPECT,
  EXPECT_FILL,
  ABSOLUTE,
  RELATIVE,
  TOTAL,
  DOMAIN,
  SYMBOL,
  FIRST_OF_MAP,
  SETTINGS = FIRST_OF_MAP + MAP_SETTINGS
};
static const char *const settings[SETTINGS] = {
    "below=",      "fill=",   "file=",   "expect=", "expect-fill=", "atol=", "rtol=",
    "total-atol=", "domain=", "symbol=", "shape=",  "strides=",     "box=",  "swizzle="};

static enum setting setting_of(const char *text) {
  enum setting setting = BELOW;
  while (setting < SETTINGS && !text_starts_with(text, settings[setting])) setting++;
  return setting;
}

static bool read_bound(const char *text, size_t length, double *bound) {
  char copy[64], *end;
  snprintf(copy, sizeof copy, "%.*s", (int)length, text);
  if (!length) return true;
  *bound = strtod(copy, &end);
  return !*end;
}

latune_status domain_parse(const char *text, struct domain *domain) {
  const char *dots = strstr(text, "..");
  *domain = (struct domain){true, -INFINITY, INFINITY};
  if (dots && read_bound(text, (size_t)(dots - text), &domain->least) &&
      read_bound(dots + 2, strlen(dots + 2), &domain->most) && domain->least <= domain->most)
    return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "'%.100s' is not a domain; write LEAST..MOST, such as 0..1 or 0..", text);
}

static latune_status apply_setting(struct argument *argument, const char *text) {
  const enum setting setting = setting_of(text);
  const char *value = text + (setting < SETTINGS ? strlen(settings[setting]) : 0);
  struct content *content =
      setting == EXPECT || setting == EXPECT_FILL ? &argument->expected : &argument->initial;
  if ((content == &argument->expected || setting == ABSOLUTE || setting == RELATIVE ||
       setting == TOTAL) &&
      (!(argument->role & LATUNE_OUT) || argument->comparison == COMPARE_NOTHING))
    return FAIL(LATUNE_ERROR_ARGUMENT, "'%.100s' is for a buffer that is written and compared",
                text);
  if (setting >= FIRST_OF_MAP && setting < SETTINGS)
    return text_set(&argument->map.expressions[setting - FIRST_OF_MAP], value);
  if (setting == DOMAIN) return domain_parse(value, &argument->domain);
  argument->bounds_total |= setting == TOTAL;
  if (setting == ABSOLUTE || setting == TOTAL)
    return parse_number(value, "atol", 0, &argument->absolute_tolerance);
  if (setting == RELATIVE) return parse_number(value, "rtol", 0, &argument->relative_tolerance);
  if (setting == SYMBOL) return text_set(&argument->symbol, value);
  if (content->text)
    return FAIL(LATUNE_ERROR_ARGUMENT, "'%.100s' is a second content for it; give one", text);
  content->kind = setting == BELOW                            ? CONTENT_RANDOM
                  : setting == FILL || setting == EXPECT_FILL ? CONTENT_FORMULA
                                                              : CONTENT_FILE;
  return text_set(&content->text, value);
}

/* A file's name or a formula may hold colons, so a setting ends only where another begins. */
static latune_status apply_settings(struct argument *argument, char *text) {
  for (char *at = text; (at = strchr(at, ':')); at++) {
    if (setting_of(at + 1) == SETTINGS) continue;
    *at = '\0';
    TRY(apply_setting(argument, text));
    text = at + 1;
  }
  return apply_setting(argument, text);
}

/* Cuts the next field off `*rest`, which is NULL after the last. */
static char *next_field(char **rest) {
  char *field = *rest, *end = field ? field + length_outside_brackets(field, ':') : NULL;
  *rest = end && *end ? end + 1 : NULL;
  if (end) *end = '\0';
  return field;
}

static latune_status parse_buffer(struct argument *argument, const char *role_name, char *rest) {
  size_t row;
  TRY(name_find(NAME_TABLE(buffer_roles), "buffer role", role_name, &row));
  argument->role = buffer_roles[row].role;
  argument->comparison = buffer_roles[row].comparison;
  argument->initial.kind = buffer_roles[row].random ? CONTENT_RANDOM : CONTENT_NONE;
  argument->may_be_input = text_starts_with(buffer_roles[row].name, "in-or-");
  argument->is_parameter = strcasecmp(role_name, "symbol") != 0;
  if (!argument->is_parameter) TRY(text_set(&argument->symbol, next_field(&rest)));
  const char *type = next_field(&rest), *count = next_field(&rest);
  if (!count) return FAIL(LATUNE_ERROR_ARGUMENT, "write symbol:NAME:TYPE:COUNT");
  TRY(element_parse(type, &argument->element, &argument->lanes));
  TRY(text_set(&argument->expression, count));
  return rest ? apply_settings(argument, rest) : LATUNE_OK;
}

static latune_status parse_fields(struct argument *argument, char *rest) {
  const size_t length = strlen(rest);
  if (*rest == '{' && rest[length - 1] == '}') {
    argument->lanes = 0;
    return text_format(&argument->expression, "%.*s", (int)length - 2, rest + 1);
  }
  const char *first = next_field(&rest);
  if (!rest)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "write TYPE:VALUE, or a role such as in, out or inout and then :TYPE:COUNT");
  if (rest[length_outside_brackets(rest, ':')]) return parse_buffer(argument, first, rest);
  TRY(element_parse(first, &argument->element, &argument->lanes));
  return text_set(&argument->expression, rest);
}

latune_status argument_parse(const char *description, struct argument *argument) {
  char *copy = strdup(description);
  TRY(ALLOCATED(copy));
  const latune_status status = parse_fields(argument, copy);
  free(copy);
  return status;
}
