#include "db/migrate.h"

#include "db/query.h"

static latune_status move_to_memory(struct db *db) {
  struct db *copy;
  TRY(db_open(NULL, DB_WRITE, 0, &copy));
  sqlite3_backup *backup = sqlite3_backup_init(copy->connection, "main", db->connection, "main");
  const int result = backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM;
  sqlite3_backup_finish(backup);
  if (result == SQLITE_DONE) {
    const struct db file = *db;
    *db = *copy, *copy = file;
    copy->path = db->path, db->path = file.path;
  }
  db_close(copy);
  if (result == SQLITE_DONE) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_DATABASE, "cannot read %s: %s", db->path, sqlite3_errstr(result));
}

/* The version is read under the write lock, since another process may be migrating too. */
static latune_status apply(struct db *db, const char *const *steps) {
  int64_t version;
  TRY(db_query_integer(db, "version", NULL, &version));
  for (int64_t from = 1; steps[from - 1]; from++) {
    char stamp[48];
    if (from < version) continue;
    snprintf(stamp, sizeof stamp, "PRAGMA user_version = %lld", (long long)from + 1);
    TRY(db_execute(db, steps[from - 1]));
    TRY(db_execute(db, stamp));
  }
  return LATUNE_OK;
}

latune_status db_migrate(struct db *db, const char *const *steps, bool in_place) {
  if (!in_place) TRY(move_to_memory(db));
  TRY(db_execute(db, "BEGIN IMMEDIATE"));
  return db_finish(db, apply(db, steps));
}
