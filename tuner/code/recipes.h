/* Turning a point of a user's source into a recipe. */
#pragma once

#include "core/device/device.h"
#include "core/problem/shape.h"
#include "tuner/compile/recipe.h"

/* The macros that a point gets only if the source mentions one of them, so that points which differ
 * in nothing else share their code. These are the bits of a binary's `mentions`. */
enum optional_macros {
  MACROS_BLOCK = 1,     /* BLOCK_X, BLOCK_Y and BLOCK_Z */
  MACROS_OWN_BLOCK = 2, /* the problem's own names for the block */
  MACROS_GRID = 4,      /* Kernel Tuner's grid_size_x and its kin */
  MACROS_LAUNCH = 8,    /* knobs that shape the launch, and that the source file does not mention */
};

/* How a problem's recipes are made. */
struct recipe_choices {
  unsigned optional_macros;
  bool by_nvcc, as_cxx;
};

/* Makes the recipe of the point that `shape` is at, whose launch is `launch`; or with `reference`
 * that of the reference kernel. Whatever the result, recipe_free must follow. */
latune_status recipe_make(const struct shape *shape, const struct launch *launch, bool reference,
                          const struct device *device, struct recipe_choices choices,
                          struct recipe *recipe);
