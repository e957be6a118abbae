/* The toolkit's large headers take most of a short kernel's compile, and NVRTC can precompile them.
 * It reuses them only under the very same macros, so they have to come before the knobs. */
#pragma once

#include "core/base/words.h"
#include "tuner/compile/recipe.h"

/* Lists the toolkit's headers that the source includes at its top, as far as it is safe to include
 * them earlier still. The list stays empty if none is large. */
latune_status preamble_headers(const struct recipe *recipe, struct words *headers);

/* Prints their includes, the end of the precompiled part, and the point's macros. */
void preamble_print(FILE *file, const struct recipe *recipe, const struct words *headers);
