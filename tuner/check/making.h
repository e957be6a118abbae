/* Making the numbers of a stage's input. */
#pragma once

#include "tuner/check/staged.h"

/* How to make a buffer's data for the stage's input and move. The second makes a value's at once.
 */
struct rewrite_arguments input_recipe(const struct stage *stage, const struct staged *staged);
void input_write_value(const struct stage *stage, const struct staged *staged);

/* What all outputs are multiples of on INPUT_WHOLE, if the kernel only adds and multiplies. */
double input_quantum(const struct stage *stage);
