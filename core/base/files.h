/* Where latune keeps files, and how it reads them. */
#pragma once

#include "core/base/basics.h"

#include <stdio.h>
#include <sys/stat.h>

/* Fails with "cannot ACTION PATH", and the cause that errno gives. */
latune_status file_error(const char *action, const char *path);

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

/* The same, but only this user may enter those that it creates. */
latune_status make_private_parents(const char *path);

/* Gives a file the mode and group of the `earlier` one that it replaces, as far as this user may.
 * In another group than that, members get only what all others do. */
void file_inherit_access(const char *path, const struct stat *earlier);

/* Reads a whole file, and ends it with a zero byte that `*bytes` does not count. The caller frees
 * `*data`. A file of more than `limit_bytes` is refused. */
latune_status file_read(const char *path, size_t limit_bytes, char **data, size_t *bytes);

/* Reads a UTF-8 text file, without its byte-order mark if it has one. The caller frees `*text`. */
latune_status text_file_read(const char *path, size_t limit_bytes, char **text);

/* Extends `*hash` by the bytes of a file of any size. */
latune_status file_hash(const char *path, uint64_t *hash);

/* Cuts the first line off `*rest`, whether it ends in LF, CRLF or CR. `*rest` is NULL after the
 * last. */
char *next_line(char **rest);

/* Adds to the end of a file in one write, creating it if need be. What does not fit is taken back
 * whole. */
latune_status file_append(const char *path, const void *data, size_t bytes);
