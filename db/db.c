#include "db/db.h"

#include "db/connection.h"
#include "db/directory.h"
#include "db/format.h"
#include "db/insert.h"

/* Each file of a directory costs about a millisecond on a local disk. */
enum { PARTS_BEFORE_A_MERGE = 500, MOST_NAMED = 5 };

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

void db_warn_of_damage(const struct db *db, const struct logger *logger) {
  for (size_t i = 0; i < MIN(db->causes.count, MOST_NAMED); i++)
    log_line(logger, LATUNE_LOG_WARNING, "skipped a file: %s", db->causes.items[i]);
  if (db->causes.count > MOST_NAMED)
    log_line(logger, LATUNE_LOG_WARNING, "skipped %zu more of the files in %s",
             db->causes.count - MOST_NAMED, db->path);
}

void db_warn(const struct db *db, const struct logger *logger) {
  db_warn_of_damage(db, logger);
  if (db->parts.count >= PARTS_BEFORE_A_MERGE)
    log_line(logger, LATUNE_LOG_WARNING,
             "a merge is due, since %zu files are slow to open; run `latune merge %s --db %s`, "
             "which is safe while jobs run",
             db->parts.count, db->path, db->path);
}

void db_close(struct db *db) { db_disconnect(db); }

latune_status db_add_runs(struct db *db, const struct run *runs, size_t count) {
  if (db->is_directory) TRY(directory_publish(db, runs, count));
  return db_insert_runs(db, runs, count);
}

struct storing {
  struct db *db, *into; /* which differ for a directory, whose new runs go into a part */
  size_t added;
};

static latune_status store_if_new(void *context, const struct run *run) {
  struct storing *storing = context;
  bool known;
  TRY(db_has_run(storing->db, run->id, &known));
  storing->added += !known;
  return known ? LATUNE_OK : db_insert_run(storing->into, run);
}

latune_status db_add_from(struct db *db, run_source *source, void *context) {
  latune_status status;
  struct db *part = NULL;
  if (db->is_directory) TRY(format_open(NULL, DB_WRITE, 0, &part));
  struct storing storing = {.db = db, .into = part ? part : db};
  CHECK(db_execute(storing.into, "BEGIN IMMEDIATE"));
  CHECK(db_finish(storing.into, source(context, store_if_new, &storing)));
  if (part && storing.added) CHECK(directory_publish_part(db, part));
done:
  db_disconnect(part);
  return status;
}

latune_status db_compact(struct db *db) {
  return db->is_directory ? directory_compact(db) : LATUNE_OK;
}
