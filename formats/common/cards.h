/* What a card's name says about it. */
#pragma once

#include "core/types/run.h"

/* Fills in a card's name and architecture, and refuses either if it does not fit. If `arch` is NULL
 * it is looked up among the common cards, and for others is "unknown", with a warning. */
latune_status describe_card(const char *name, const char *arch, const struct logger *logger,
                            struct device_model *model);
