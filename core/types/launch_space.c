#include "core/types/launch_space.h"

#include "core/base/parsing.h"

#include <strings.h>

/* A numeric rule, and the one value that it has a word for. */
static const struct rule_kind {
  const char *name, *word;
  int word_value, least, most;
  const char *standard;
} kinds[KNOB_CODE] = {
    [KNOB_BLOCK] = {"block", NULL, 0, WARP_LANES, 1024, "32:1024:32"},
    [KNOB_GRID] = {"grid", "cover", GRID_COVER, 1, 4096, "1,2,4,8,16,32,cover"},
    [KNOB_SHARED] = {"shared", "none", SHARED_NONE, 1, 32, "none,1,2,4"},
    [KNOB_CARVEOUT] = {"carveout", "auto", CARVEOUT_AUTOMATIC, 0, 100, "auto,50"},
};

static int *rule_member(struct launch_rule *rule, enum knob_role role) {
  int *const members[RULE_COUNT] = {&rule->block, &rule->grid, &rule->shared, &rule->carveout,
                                    &rule->code};
  return members[role];
}

static latune_status add_choice(struct launch_choices *choices, enum knob_role role, int value) {
  if (role == KNOB_BLOCK && value % WARP_LANES)
    return FAIL(LATUNE_ERROR_ARGUMENT, "block %d is not whole warps; use multiples of %d", value,
                WARP_LANES);
  if (choices->rules[role].count == MAX_RULE_VALUES)
    return FAIL(LATUNE_ERROR_ARGUMENT, "too many %s values; give at most %d", kinds[role].name,
                MAX_RULE_VALUES);
  choices->rules[role].values[choices->rules[role].count++] = value;
  return LATUNE_OK;
}

static latune_status parse_item(struct launch_choices *choices, enum knob_role role,
                                const char *item) {
  const struct rule_kind *kind = &kinds[role];
  struct range range;
  if (kind->word && strcasecmp(item, kind->word) == 0)
    return add_choice(choices, role, kind->word_value);
  if (parse_range(item, kind->name, kind->least, kind->most, MAX(kind->least, 1), &range) !=
      LATUNE_OK)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s%s%s", error_message(), kind->word ? ", or " : "",
                kind->word ? kind->word : "");
  for (long long value = range.first; value <= range.last; value += range.step)
    TRY(add_choice(choices, role, (int)value));
  return LATUNE_OK;
}

latune_status launch_choices_parse(struct launch_choices *choices, enum knob_role role,
                                   const char *text) {
  latune_status status;
  struct words items = {0};
  CHECK(words_split(role == KNOB_CODE ? &choices->codes : &items, text, ","));
  for (size_t i = 0; i < items.count; i++) CHECK(parse_item(choices, role, items.items[i]));
  if (role == KNOB_CODE ? !choices->codes.count : !choices->rules[role].count)
    CHECK(FAIL(
        LATUNE_ERROR_ARGUMENT,
        "'%.100s' leaves the space empty; give at least one %s value, and ranges from low to high",
        text, role == KNOB_CODE ? "code" : kinds[role].name));
done:
  words_free(&items);
  return status;
}

static latune_status intern_value(struct knob *knob, const struct code_list *codes, int value,
                                  uint16_t *index) {
  char json[64];
  if (knob->role == KNOB_CODE)
    snprintf(json, sizeof json, "\"%s\"", codes->names[value]);
  else if (kinds[knob->role].word && value == kinds[knob->role].word_value)
    snprintf(json, sizeof json, "\"%s\"", kinds[knob->role].word);
  else
    snprintf(json, sizeof json, "%d", value);
  return knob_intern(knob, json, index);
}

static latune_status read_value(const struct knob *knob, const struct code_list *codes,
                                size_t index, int *value) {
  const struct knob_value *stored = &knob->values[index];
  if (knob->role == KNOB_CODE) {
    for (*value = 0; (size_t)*value < codes->count; ++*value)
      if (strcmp(codes->names[*value], stored->label) == 0) return LATUNE_OK;
  } else {
    const struct rule_kind *kind = &kinds[knob->role];
    const bool in_range = stored->number >= kind->least && stored->number <= kind->most;
    *value = in_range ? (int)stored->number : kind->word_value;
    if (in_range || (kind->word && strcmp(kind->word, stored->label) == 0)) return LATUNE_OK;
  }
  return FAIL(LATUNE_ERROR_LAUNCH, "%s=%.100s is not offered here", knob->name, stored->label);
}

static latune_status add_knob(struct space *space, enum knob_role role,
                              const struct code_list *codes, const int *values, size_t count) {
  TRY(space_add_knob(space, role == KNOB_CODE ? "code" : kinds[role].name, role));
  struct knob *knob = &space->knobs[space->knob_count - 1];
  uint16_t index;
  for (size_t i = 0; i < count; i++) TRY(intern_value(knob, codes, values[i], &index));
  knob->searched = knob->count;
  return LATUNE_OK;
}

static latune_status standard_choices(const struct device *device, enum knob_role role,
                                      struct launch_choices *choices) {
  if (device_is_gpu(device) || role != KNOB_GRID)
    return launch_choices_parse(choices, role, kinds[role].standard);
  for (int threads = 1; threads < device->model.processors; threads *= 2)
    TRY(add_choice(choices, role, threads));
  return add_choice(choices, role, device->model.processors);
}

latune_status launch_space_knobs(const struct device *device, const struct launch_choices *choices,
                                 const struct code_list *codes, struct space *space) {
  struct launch_choices chosen = *choices;
  for (enum knob_role role = KNOB_BLOCK;
       role <= (device_is_gpu(device) ? KNOB_CARVEOUT : KNOB_GRID); role++) {
    if (!chosen.rules[role].count) TRY(standard_choices(device, role, &chosen));
    TRY(add_knob(space, role, codes, chosen.rules[role].values, chosen.rules[role].count));
  }
  /* Variants differ mostly in GPU load paths, so the CPU tries the others only on request. */
  int values[MAX_CODES];
  size_t count = 0;
  for (size_t i = 0; i < codes->count; i++)
    if (choices->codes.count ? words_contain(&choices->codes, codes->names[i])
                             : device_is_gpu(device) || i == 0)
      values[count++] = (int)i;
  return add_knob(space, KNOB_CODE, codes, values, count);
}

static latune_status intern_from(struct space *space, const struct code_list *codes,
                                 struct launch_rule rule, size_t first, size_t *point) {
  uint16_t indices[RULE_COUNT];
  for (size_t i = 0; i < space->knob_count; i++)
    TRY(intern_value(&space->knobs[i], codes, *rule_member(&rule, space->knobs[i].role),
                     &indices[i]));
  return space_intern_point(space, indices, first, point);
}

latune_status launch_space_intern(struct space *space, const struct code_list *codes,
                                  struct launch_rule rule, size_t *point) {
  return intern_from(space, codes, rule, 0, point);
}

/* Tries every searched value of the knobs from `knob` up to the code, which comes last. */
static latune_status fill_from(struct device *device, struct launch_target target,
                               const struct code_list *codes, struct launch_rule rule, size_t knob,
                               size_t first, struct space *space) {
  const struct knob *current = &space->knobs[knob];
  size_t point;
  if (current->role == KNOB_CODE)
    return intern_from(space, codes, rule_simplify(device, target, rule), first, &point);
  for (size_t i = 0; i < current->searched; i++) {
    TRY(read_value(current, codes, i, rule_member(&rule, current->role)));
    if (current->role == KNOB_BLOCK) first = space->point_count; /* equal launches share a block */
    if (rule.block <= target.function->max_block)
      TRY(fill_from(device, target, codes, rule, knob + 1, first, space));
  }
  return LATUNE_OK;
}

latune_status launch_space_fill(struct device *device, struct launch_target target,
                                const struct code_list *codes, int code, struct space *space) {
  TRY(fill_from(device, target, codes,
                (struct launch_rule){.carveout = CARVEOUT_AUTOMATIC, .code = code}, 0, 0, space));
  space->searched = space->point_count;
  return LATUNE_OK;
}

latune_status launch_space_rule(const struct space *space, const struct code_list *codes,
                                size_t point, struct launch_rule *rule) {
  *rule = (struct launch_rule){.carveout = CARVEOUT_AUTOMATIC};
  for (size_t i = 0; i < space->knob_count; i++)
    TRY(read_value(&space->knobs[i], codes, space_point(space, point)[i],
                   rule_member(rule, space->knobs[i].role)));
  return LATUNE_OK;
}
