/* What a compiler's output says of a failure. */
#pragma once

#include "tuner/compile/recipe.h"

/* Sets the error message from the first error in `log`. What it quotes of the source is SHOWN_ONLY.
 */
void diagnostic_explain(const struct recipe *recipe, const char *log);
