/* Writing a file so that a kill leaves no half of one. */
#pragma once

#include "core/base/basics.h"

#include <stdio.h>

/* A file that takes the place of an earlier one only once it is whole, and has its mode. A link to
 * a file stays a link, and a pipe or a device is written directly. Zero is a valid one to close. */
struct replacement {
  FILE *file;
  const char *path;
  char *resolved;  /* what `path` leads to, if it is a link */
  char *temporary; /* NULL if it is written directly */
};

/* `path` must last until replacement_close, which must follow whatever the result. */
latune_status replacement_open(const char *path, struct replacement *replacement);

/* Keeps the file if `status` is LATUNE_OK. Returns `status`, or else that of writing. */
latune_status replacement_close(struct replacement *replacement, latune_status status);

/* The same, but the file and its name are on the disk when this returns. */
latune_status replacement_publish(struct replacement *replacement, latune_status writing);

/* Writes a replacement at once: readers see the old content or the new, whole. */
latune_status file_replace(const char *path, const void *data, size_t bytes);
