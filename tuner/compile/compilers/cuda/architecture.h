/* Which architecture a user's CUDA source is compiled for. */
#pragma once

#include "tuner/compile/recipe.h"

/* Replaces all that `options` say of architectures, in nvcc's spellings, by one option for the
 * recipe's compiler. That names the newest of them that the recipe's card runs, or else, if they
 * name none, the card's own with all its features. If the card runs none of them, it fails with
 * LATUNE_ERROR_COMPILE. */
latune_status architecture_settle(const struct recipe *recipe, struct words *options);
