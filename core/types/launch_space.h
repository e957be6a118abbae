/* The space of launch rules: what a user may ask for, and what is worth timing of that. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"
#include "core/device/launch_rules.h"
#include "core/types/space.h"

/* The values to try for each numeric rule, by role; an empty list means the standard ones. */
struct launch_choices {
  struct {
    int values[MAX_RULE_VALUES];
    size_t count;
  } rules[KNOB_CODE];
  struct words codes;
};

enum { MAX_CODES = 8 };

/* A kernel's code variants. The first is the default. */
struct code_list {
  const char *names[MAX_CODES];
  size_t count;
};

/* Adds a list such as "64,128", "32:1024:32" or "1,2,cover" to the choices for a role. */
latune_status launch_choices_parse(struct launch_choices *choices, enum knob_role role,
                                   const char *text);

/* Gives an empty space its knobs, with the chosen values as the searched ones. This compiles
 * nothing, so it is enough to tell whether a stored run covers the request. */
latune_status launch_space_knobs(const struct device *device, const struct launch_choices *choices,
                                 const struct code_list *codes, struct space *space);

/* Adds the points of code variant `code`, but none that cannot launch or that equals another. */
latune_status launch_space_fill(struct device *device, struct launch_target target,
                                const struct code_list *codes, int code, struct space *space);

/* Between points and rules. A point with a value that no rule has is LATUNE_ERROR_LAUNCH. */
latune_status launch_space_intern(struct space *space, const struct code_list *codes,
                                  struct launch_rule rule, size_t *point);
latune_status launch_space_rule(const struct space *space, const struct code_list *codes,
                                size_t point, struct launch_rule *rule);
