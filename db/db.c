#include "db/db.h"

#include "db/connection.h"
#include "db/directory.h"
#include "db/format.h"
#include "db/insert.h"
#include "db/waiting.h"

/* Each file of a directory costs about a millisecond on a local disk. */
enum { PARTS_BEFORE_A_MERGE = 500, MOST_NAMED = 5 };

latune_status db_open(const char *path, enum db_mode mode, const struct patience *patience,
                      struct db **db) {
  if (names_directory(path, mode)) return directory_open(path, mode, db);
  TRY(format_open(path, mode, patience, db));
  if (path) waiting_take_in(*db);
  return LATUNE_OK;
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

/* The runs are set aside before a long wait, so that not even a kill loses them. */
latune_status db_add_runs(struct db *db, const struct run *runs, size_t count) {
  const bool was_patient = db->wait.state == WAIT_GOES_ON;
  if (db->is_directory) TRY(directory_publish(db, runs, count));
  db->wait.only_a_moment = true;
  latune_status status = db_insert_runs(db, runs, count);
  db->wait.only_a_moment = false;
  if (status == LATUNE_OK || db->wait.state == WAIT_GOES_ON) return status;
  const bool is_aside = waiting_add(db->path, runs, count) == LATUNE_OK;
  if (was_patient && db->wait.state == WAIT_TIMED_OUT) db->wait.state = WAIT_GOES_ON;
  db->wait.resumes = true;
  status = db_insert_runs(db, runs, count);
  db->wait.resumes = false;
  if (status == LATUNE_OK) waiting_take_in(db);
  return status == LATUNE_OK || !is_aside
             ? status
             : FAIL(status, "%s (the results wait beside it, and join it when it is next opened)",
                    error_message());
}

void db_rescue_run(const struct db *db, const struct run *run) {
  if (db->wait.state != WAIT_GOES_ON) waiting_add(db->path, run, 1);
}

void db_rescue_run_for(const char *path, const struct run *run) {
  struct db *db = NULL;
  if (!names_directory(path, DB_READ) && db_connect(path, DB_READ, NULL, &db) == LATUNE_OK)
    db_execute(db, "BEGIN EXCLUSIVE; ROLLBACK");
  if (db) db_rescue_run(db, run);
  db_disconnect(db);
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
  if (db->is_directory) TRY(format_open(NULL, DB_WRITE, NULL, &part));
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
