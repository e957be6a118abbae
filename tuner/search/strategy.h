/* Choosing a strategy, and setting its options. */
#pragma once

#include "core/base/basics.h"
#include "latune/strategy.h"

enum { MAX_STRATEGY_OPTIONS = 16 };

/* Ends with NULL. */
extern const latune_strategy *const strategies[];

struct strategy {
  latune_strategy methods;
  double options[MAX_STRATEGY_OPTIONS];
  bool from_plugin, asks_ahead;
};

/* Finds a strategy by name, among the built-in ones and that of the library `plugin` if it is not
 * NULL. With a plugin the name may be NULL. The library stays loaded. */
latune_status strategy_find(const char *name, const char *plugin, struct strategy *strategy);

/* Takes one of the calling program's, which is treated as a plugin's. */
latune_status strategy_take(const latune_strategy *given, struct strategy *strategy);

/* Whether what it asks for does not depend on what it is told. */
bool strategy_is_blind(const struct strategy *strategy);

/* Applies a comma-separated list of NAME=VALUE. */
latune_status strategy_set_options(struct strategy *strategy, const char *list);

/* The name and the options that differ from their defaults, as in "local kick=3". Returns `text`.
 */
const char *strategy_describe(const struct strategy *strategy, char *text, size_t bytes);
