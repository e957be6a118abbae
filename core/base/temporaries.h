/* Temporary files, listed so that a program of ours can delete them when a signal ends it. */
#pragma once

#include "core/base/basics.h"

/* Gives a new name beside `path`, ending in ".tmp", and lists it. */
latune_status temporary_beside(const char *path, char **temporary);

/* Lists an allocated path before its file is created. */
void temporary_list(char *path);

/* Takes a path off the list and frees it, once its file is renamed or deleted. NULL is allowed. */
void temporary_release(char *path);

/* Deletes the listed files of a process that is about to end. A signal handler may call it. */
void temporaries_delete(void);

/* Deletes the files of a directory that temporary_beside named for a path like the shell pattern,
 * and that nothing has written for an hour: a killed process left them. It reports no failure. */
void temporaries_delete_abandoned(const char *directory, const char *pattern);

/* A new name in the directory for temporary files, ending in `suffix`. The caller frees it. */
latune_status temporary_path(const char *suffix, char **path);

/* Makes a new directory there, for this user alone. The caller frees the path, which is NULL after
 * a failure. */
latune_status temporary_directory(char **path);

/* Deletes a directory and all in it, as far as it can, and follows no link. */
void remove_tree(const char *path);

/* Fills `text` with 32 random hexadecimal digits. */
latune_status random_name(char text[33]);
