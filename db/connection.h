/* A connection to SQLite, which runs the named statements of db/sql. For this layer only. */
#pragma once

#include "core/base/embedded.h"
#include "core/base/text.h"
#include "core/base/words.h"
#include "core/types/key.h"
#include "db/mode.h"
#include "db/patience.h"

#include <sqlite3.h>

/* A prepared statement, at one of its rows. */
struct db_row {
  const char *name;
  sqlite3_stmt *statement;
  uint8_t hints[1021]; /* the column that a name had last time, by a hash of the name's address */
};

struct db {
  sqlite3 *connection;
  char *path;
  struct lock_wait wait;
  bool is_directory;
  struct words parts;           /* the directory's files that have been read */
  struct words skipped, causes; /* those that could not be, and why */
  uint64_t published_stamp;     /* what the files that it published add to directory_stamp */
  bool
      took_in_waiting; /* runs that waited beside the file have joined it through this connection */
  struct db_row **prepared;
  size_t prepared_count;
};

/* Connects to a file, or with a NULL path to an empty database in memory. It reads nothing yet.
 * Whatever the result, db_disconnect must follow, which allows NULL. */
latune_status db_connect(const char *path, enum db_mode mode, const struct patience *patience,
                         struct db **db);
void db_disconnect(struct db *db);

static inline bool db_is_in_memory(const struct db *db) {
  const char *file = sqlite3_db_filename(db->connection, "main");
  return !file || !*file;
}

/* Copies a whole database into an empty one. */
latune_status db_copy(struct db *from, struct db *to);

/* Copies a database into an empty file that nobody else knows of, with no lock or journal. */
latune_status db_save(struct db *db, const char *path);

/* A NULL text or a NaN is bound as NULL. A list of bindings ends with a NULL name. */
struct sql_value {
  const char *name;
  int type;
  int64_t integer; /* or a blob's size */
  double real;
  const void *data;
};

#define BIND_INTEGER(key, value)                                                                   \
  { .name = ":" key, .type = SQLITE_INTEGER, .integer = (int64_t)(value) }
#define BIND_IF(condition, key, value)                                                             \
  {                                                                                                \
    .name = ":" key, .type = (condition) ? SQLITE_INTEGER : SQLITE_NULL,                           \
    .integer = (int64_t)(value)                                                                    \
  }
#define BIND_UNLESS_ZERO(key, value) BIND_IF((value) != 0, key, value)
#define BIND_REAL(key, value)                                                                      \
  { .name = ":" key, .type = SQLITE_FLOAT, .real = (value) }
#define BIND_TEXT(key, value)                                                                      \
  { .name = ":" key, .type = SQLITE_TEXT, .data = (value) }
#define BIND_BLOB(key, value, bytes)                                                               \
  { .name = ":" key, .type = SQLITE_BLOB, .integer = (int64_t)(bytes), .data = (value) }
#define BIND_KEY_BUT_DEVICE(key)                                                                   \
  BIND_TEXT("kernel", (key)->kernel), BIND_TEXT("volume", (key)->volume),                          \
      BIND_TEXT("precision", (key)->precision), BIND_TEXT("variant", (key)->variant)
#define BIND_KEY(key) BIND_TEXT("device", (key)->device), BIND_KEY_BUT_DEVICE(key)
#define BINDINGS(...) ((const struct sql_value[]){__VA_ARGS__, {0}})

typedef latune_status row_visitor(void *context, struct db_row *row);

/* Runs the statement after `-- name: NAME`. `bindings` and `visit` may be NULL. */
latune_status db_query(struct db *db, const char *name, const struct sql_value *bindings,
                       row_visitor *visit, void *context);

/* The same for a statement that gives one integer; `*value` is 0 if there is no row. */
latune_status db_query_integer(struct db *db, const char *name, const struct sql_value *bindings,
                               int64_t *value);

/* Fails in a directory, whose files never change. */
latune_status db_forbid_directory(const struct db *db);

/* Runs SQL that takes no parameters. */
latune_status db_execute(struct db *db, const char *sql);

/* Ends a transaction: commits it if `status` is LATUNE_OK, and else rolls it back. */
latune_status db_finish(struct db *db, latune_status status);

/* Columns by name. NULL reads as 0, NaN or "". Text lasts until the next row. */
int column_index(struct db_row *row, const char *name);
int64_t column_integer(struct db_row *row, const char *name);
double column_real(struct db_row *row, const char *name);
const char *column_text(struct db_row *row, const char *name);
latune_status column_key(struct db_row *row, struct key *key);
#define COLUMN_COPY(array, row, name) snprintf(array, sizeof(array), "%s", column_text(row, name))
