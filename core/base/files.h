/* Where latune keeps files, and how it writes them so that a kill leaves no half file. */
#pragma once

#include "core/base/basics.h"

#include <stdio.h>

/* Sets `*path` to `$variable/latune/name`, or to `$HOME/fallback/latune/name` where that XDG
 * variable is unset. The caller frees it. */
latune_status user_path(const char *variable, const char *fallback, const char *name, char **path);

/* Gives a path that names the same file after the working directory has changed. The caller frees
 * it. */
latune_status absolute_path(const char *path, char **whole);

/* Whether there is certainly no such file, as opposed to one that cannot be reached. */
bool file_is_absent(const char *path);

/* Creates the missing directories above `path`. */
latune_status make_parents(const char *path);

/* Reads a whole file, and ends it with a zero byte that `*bytes` does not count. The caller frees
 * `*data`. A file of more than `limit_bytes` is refused. */
latune_status file_read(const char *path, size_t limit_bytes, char **data, size_t *bytes);

/* Reads a UTF-8 text file, without its byte-order mark if it has one. The caller frees `*text`. */
latune_status text_file_read(const char *path, size_t limit_bytes, char **text);

/* Cuts the first line off `*rest`, whether it ends in LF, CRLF or CR. `*rest` is NULL after the
 * last. */
char *next_line(char **rest);

/* Adds to the end of a file in one write, creating it if need be. What does not fit is taken back
 * whole. */
latune_status file_append(const char *path, const void *data, size_t bytes);

/* A file that takes the place of an earlier one only once it is whole. A link to a file stays a
 * link, and a pipe or a device is written directly. Zero is a valid one to close. */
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

/* A new name in the directory for temporary files, ending in `suffix`. The caller frees it. */
latune_status temporary_path(const char *suffix, char **path);

/* Makes a new directory there, for this user alone. The caller frees the path, which is NULL after
 * a failure. */
latune_status temporary_directory(char **path);

/* Deletes a directory and all in it, as far as it can, and follows no link. */
void remove_tree(const char *path);

/* Fills `text` with 32 random hexadecimal digits. */
latune_status random_name(char text[33]);
