/* What a database is opened for. */
#pragma once

#include <stdbool.h>

struct db;

enum db_mode {
  DB_READ,
  DB_UPDATE,   /* DB_READ, but a file that can be written may be changed too */
  DB_WRITE,    /* which creates a missing file and its directories */
  DB_APPEND,   /* DB_WRITE for adding new runs only, which spares reading a directory */
  DB_IMMUTABLE /* DB_READ without locks, for a file that nobody changes */
};

static inline bool mode_creates(enum db_mode mode) { return mode == DB_WRITE || mode == DB_APPEND; }
