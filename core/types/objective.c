#include "core/types/objective.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <strings.h>

#define WITHIN "energy within "
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

static bool is_in_word(char c) { return c && strchr(WORD, c); }

/* Only a space between two words means anything. */
static void drop_spaces(char *text) {
  char *to = text;
  for (const char *from = text; *from; from++)
    if (!isspace((unsigned char)*from))
      *to++ = *from;
    else if (to > text && is_in_word(to[-1]) && is_in_word(from[1]))
      *to++ = ' ';
  *to = '\0';
}

static latune_status normalize_bound(char **text) {
  const char *number = *text + strlen("energy within");
  char *end;
  const double percent = strtod(number, &end);
  if (end == number || end[*end == '%'] || !(percent >= 0 && percent <= 1e6))
    return FAIL(LATUNE_ERROR_ARGUMENT, "'within' needs a percentage from 0 up, such as 5");
  free(*text);
  return text_format(text, WITHIN "%g%%", percent);
}

latune_status objective_normalize(const char *given, char **text) {
  static const char *const words[] = {"energy", "edp"};
  TRY(ALLOCATED(*text = strdup(given ? given : "")));
  drop_spaces(*text);
  if (!**text || strcasecmp(*text, "time") == 0) return text_set(text, NULL);
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (strcasecmp(*text, words[i]) == 0) return text_set(text, words[i]);
  return strncasecmp(*text, WITHIN, strlen(WITHIN) - 1) == 0 ? normalize_bound(text) : LATUNE_OK;
}

const char *objective_label(const char *text, char label[OBJECTIVE_LABEL_BYTES]) {
  if (!text) return NULL;
  if (text_starts_with(text, WITHIN))
    snprintf(label, OBJECTIVE_LABEL_BYTES, "energy-within-%g", strtod(text + strlen(WITHIN), NULL));
  else if (strlen(text) < OBJECTIVE_LABEL_BYTES && !text[strspn(text, WORD "*/+-()")])
    snprintf(label, OBJECTIVE_LABEL_BYTES, "%s", text);
  else
    snprintf(label, OBJECTIVE_LABEL_BYTES, "%012" PRIx64, hash_text(HASH_START, text) >> 16);
  return label;
}

/* CUPTI's names have the form unit__counter.rollup, and no knob's has a dot. */
latune_status objective_add_counters(const char *text, struct words *names) {
  for (const char *at = text ? text : ""; *at; at += MAX(strspn(at, WORD), 1)) {
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)MIN(strspn(at, WORD), sizeof name - 1), at);
    if (strstr(name, "__") && strchr(name, '.') && !words_contain(names, name))
      TRY(words_add(names, name));
  }
  return LATUNE_OK;
}

/* Numbers are reals, so that `time * (1 / STEPS)` means what it seems to. */
static struct value value_of(const struct knob_value *value) {
  if (strcmp(value->json, "true") == 0 || strcmp(value->json, "false") == 0)
    return BOOLEAN_VALUE(*value->json == 't');
  return *value->json == '"' ? TEXT_VALUE(value->label) : REAL_VALUE(value->number);
}

static latune_status name_knob(const struct knob *knob, struct variable *variable) {
  struct value *items;
  TRY(NEW(items, knob->count));
  for (size_t v = 0; v < knob->count; v++) items[v] = value_of(&knob->values[v]);
  *variable = (struct variable){.name = knob->name, .domain = LIST_VALUE(items, knob->count)};
  return LATUNE_OK;
}

latune_status objective_open(const char *text, const struct space *space,
                             struct objective *objective) {
  const size_t knobs = space->knob_count;
  *objective = (struct objective){.space = space};
  if (!text) return LATUNE_OK;
  objective->is_bounded = text_starts_with(text, WITHIN);
  if (objective->is_bounded)
    objective->most_slowdown = 1 + strtod(text + strlen(WITHIN), NULL) / 100;
  text = objective->is_bounded ? "energy" : strcmp(text, "edp") == 0 ? "energy*time" : text;
  TRY(objective_add_counters(text, &objective->counters));
  const size_t count = knobs + 2 + objective->counters.count;
  TRY(NEW(objective->variables, count));
  for (size_t k = 0; k < knobs; k++) TRY(name_knob(&space->knobs[k], &objective->variables[k]));
  objective->variables[knobs].name = "time", objective->variables[knobs + 1].name = "energy";
  for (size_t i = knobs + 2; i < count; i++)
    objective->variables[i].name = objective->counters.items[i - knobs - 2];
  struct expression *expression;
  const latune_status status = expression_parse(text, objective->variables, count, &expression);
  if (status != LATUNE_OK)
    return FAIL(status,
                "the objective must be time, energy, edp or an expression over time, energy, knobs "
                "and counters; %s",
                error_message());
  objective->expression = expression;
  objective->uses_energy = expression_uses(expression, knobs + 1);
  return LATUNE_OK;
}

bool objective_uses_knob(const struct objective *objective, size_t knob) {
  return expression_uses(objective->expression, knob);
}

void objective_close(struct objective *objective) {
  for (size_t k = 0; objective->variables && k < objective->space->knob_count; k++)
    free((void *)objective->variables[k].domain.items);
  free(objective->variables);
  expression_free(objective->expression);
  words_free(&objective->counters);
  *objective = (struct objective){0};
}

latune_status objective_check(const char *text, const struct space *space, bool *needs_sweep) {
  struct objective objective;
  const latune_status status = objective_open(text, space, &objective);
  if (needs_sweep) *needs_sweep = objective.uses_energy || objective.counters.count;
  objective_close(&objective);
  return status;
}

latune_status objective_evaluate(struct objective *objective, size_t point,
                                 struct measures measures, double *value) {
  struct variable *variable = objective->variables;
  struct value result;
  *value = measures.time_us;
  if (!objective->expression) return LATUNE_OK;
  for (size_t k = 0; k < objective->space->knob_count; k++)
    variable++->value = value_of(space_value(objective->space, point, k));
  variable++->value = REAL_VALUE(measures.time_us);
  variable++->value = REAL_VALUE(measures.energy_j);
  for (size_t i = 0; i < objective->counters.count; i++)
    variable++->value = REAL_VALUE(measures.counters[i]);
  const latune_status status =
      expression_evaluate(objective->expression, objective->variables, &result);
  if (status != LATUNE_ERROR_LAUNCH) TRY(status);
  *value = status == LATUNE_OK && value_is_number(result) ? value_real(result) : NAN;
  if (!(isfinite(*value) && *value > 0)) *value = NAN;
  return LATUNE_OK;
}

/* A cache does not say which way is better. Kernel Tuner itself assumes these. */
static const struct {
  const char *name;
  bool maximize;
} known[] = {{"time", false},   {"energy", false},  {"cost", false},    {"loss", false},
             {"fitness", true}, {"GFLOP/s", true},  {"TFLOP/s", true},  {"GB/s", true},
             {"TB/s", true},    {"GFLOPS/W", true}, {"TFLOPS/W", true}, {"GFLOP/J", true},
             {"TFLOP/J", true}};

bool objective_is_known(const char *name, bool *maximize) {
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (strcasecmp(known[i].name, name) == 0) return *maximize = known[i].maximize, true;
  return false;
}
