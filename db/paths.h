/* What a database's path names, and whether it can be used. For this layer only. */
#pragma once

#include "db/db.h"

static inline bool writes(enum db_mode mode) { return mode == DB_WRITE || mode == DB_APPEND; }

/* Whether to open it in cluster mode. `path` may be NULL. */
bool names_directory(const char *path, enum db_mode mode);

/* For writing, these create the missing directories. */
latune_status check_directory_writable(const char *path);
latune_status check_path(const char *path, enum db_mode mode);
