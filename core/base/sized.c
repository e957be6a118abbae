#include "core/base/sized.h"

latune_status read_sized(const void *theirs, void *ours, const char *type) {
  const size_t known = *(size_t *)ours, size = theirs ? *(const size_t *)theirs : 0;
  if (theirs && (size <= sizeof size || size > known))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "this %s has the wrong size; start it from its _INIT macro, and link a latune no "
                "older than the header",
                type);
  if (theirs) memcpy(ours, theirs, size);
  return LATUNE_OK;
}
