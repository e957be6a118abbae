/* What a sweep says about a launch that `advise --save` took from a program. */
#pragma once

#include "core/problem/problem.h"
#include "core/types/run.h"

/* Warns if the run's default is clearly not the code that the program ran, by its time on the same
 * kind of device. The gains would then be against something that the user does not have. */
void warn_if_unlike_program(const struct saved_launch *saved, const struct run *run);

/* Gives the likely cause if the check refused the source of a saved launch. */
void hint_at_programs_flags(const struct saved_launch *saved, latune_status status);
