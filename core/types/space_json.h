/* Spaces and their points as JSON text. The caller frees every string that these return. */
#pragma once

#include "core/types/space.h"

struct json_object;

/* The compact JSON of a parsed value, which owns the text. */
const char *json_text(struct json_object *value);

/* A point as {"knob":value,...}. Knobs are sorted by name, so equal settings give equal text. Any
 * hints follow them. */
latune_status space_params(const struct space *space, size_t point, char **params);

/* Parts parameters for this space into those of the plain point, and its hints. Hints that cannot
 * be read are LATUNE_ERROR_ARGUMENT. `plain` may be NULL. */
latune_status params_split(const struct space *space, const char *params, char **plain,
                           struct hints *hints);

/* The point that `params` describes, added as an extra if it is new. Fails with
 * LATUNE_ERROR_ARGUMENT unless it sets exactly the space's knobs. */
latune_status space_adopt(struct space *space, const char *params, size_t *point);

/* The same, but a knob that `params` lacks has its value at the point `fallback`, and a setting of
 * no knob is passed over. */
latune_status space_adopt_loosely(struct space *space, const char *params, size_t fallback,
                                  size_t *point);

/* The point that `params` describes, or NO_INDEX if the space has none such. */
latune_status space_find(const struct space *space, const char *params, size_t *point);

const char *knob_role_name(enum knob_role role);
latune_status knob_role_parse(const char *name, enum knob_role *role);

/* The knobs as [{"name", "role", "values", "searched"}, ...], and back into an empty space. */
latune_status space_write_knobs(const struct space *space, char **text);
latune_status space_read_knobs(const char *text, struct space *space);

/* Parameters as "knob=value knob=value", for people. */
latune_status params_describe(const char *params, char **text);
