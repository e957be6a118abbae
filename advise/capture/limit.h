/* How much a program's captures may take if the user does not say. */
#pragma once

#include "core/base/basics.h"

/* Half of what is free for that directory, so that the program keeps room for its own files. Where
 * files lie in memory, it is at most a quarter of that. */
size_t usual_limit_bytes(const char *directory);
