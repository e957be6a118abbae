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
