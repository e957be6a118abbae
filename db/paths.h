/* What a database's path names, and whether it can be used. */
#pragma once

#include "core/base/basics.h"
#include "db/mode.h"

/* `$LATUNE_DB`, or else latune/tunings.db under the XDG data directory. The caller frees it. */
latune_status db_default_path(char **path);

/* Whether to open it in cluster mode. `path` may be NULL. */
bool names_directory(const char *path, enum db_mode mode);

/* For writing, these create the missing directories. */
latune_status check_directory_writable(const char *path);
latune_status check_path(const char *path, enum db_mode mode);
