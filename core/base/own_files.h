/* Telling a file that latune wrote from a user's own, which it must not replace. */
#pragma once

#include "core/base/basics.h"

/* A kind of file that latune writes where a user says. */
struct file_kind {
  const char *name;    /* as in "a CSV export" */
  const char *opening; /* an extended shell pattern that the first kilobytes of each one match */
};

/* Fails if writing to `path` would lose anything but a file of that kind. */
latune_status own_file_require(const char *path, struct file_kind kind);
