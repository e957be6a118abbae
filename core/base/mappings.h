/* What the system has mapped at an address of this process. */
#pragma once

#include "core/base/basics.h"

struct mapping {
  bool is_writable, is_shared;
};

/* Returns false if nothing is known to be mapped there. */
bool mapping_find(const void *address, struct mapping *mapping);
