/* A problem, as the flags of `latune sweep` describe it. */
#pragma once

#include "cli/common/command.h"
#include "core/base/log.h"
#include "core/problem/problem.h"

/* `volume` is one item of --volume, or NULL. The caller frees the problem, whatever the result. */
latune_status problem_from_flags(const struct arguments *arguments, const char *volume,
                                 const struct logger *logger, struct problem *problem);
