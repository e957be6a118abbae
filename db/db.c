#include "db/db.h"

#include "db/connection.h"
#include "db/directory.h"
#include "db/format.h"
#include "db/insert.h"

static latune_status open_directory(const char *path, enum db_mode mode, struct db **db) {
  if (mode_creates(mode)) TRY(check_directory_writable(path));
  TRY(format_open(NULL, DB_WRITE, 0, db));
  (*db)->is_directory = true;
  TRY(text_set(&(*db)->path, path));
  return mode == DB_APPEND ? LATUNE_OK : directory_gather(*db);
}

latune_status db_open(const char *path, enum db_mode mode, int patience_ms, struct db **db) {
  *db = NULL;
  if (!names_directory(path, mode)) return format_open(path, mode, patience_ms, db);
  const latune_status status = open_directory(path, mode, db);
  if (status != LATUNE_OK) db_disconnect(*db), *db = NULL;
  return status;
}

void db_close(struct db *db) { db_disconnect(db); }

latune_status db_add_runs(struct db *db, const struct run *runs, size_t count) {
  if (db->is_directory) TRY(directory_publish(db, runs, count));
  return db_insert_runs(db, runs, count);
}

latune_status db_compact(struct db *db) {
  return db->is_directory ? directory_compact(db) : LATUNE_OK;
}
