/* Opening a database: creating it, or making sure that it is one of ours. */
#include "db/directory.h"
#include "db/migrate.h"
#include "db/paths.h"
#include "db/query.h"

extern const struct embedded_file sql_files[];

/* Each change to the schema adds a step here, and a file to tests/formats. */
static const char *const migrations[] = {NULL};

enum { APPLICATION_ID = 0x4c54554e /* "LTUN" */, FORMAT_VERSION = COUNT_OF(migrations) };

struct identity {
  int64_t application, version, objects;
};

static latune_status read_identity(void *identity, sqlite3_stmt *row) {
  *(struct identity *)identity =
      (struct identity){column_integer(row, "application_id"), column_integer(row, "user_version"),
                        column_integer(row, "objects")};
  return LATUNE_OK;
}

static bool is_blank(struct identity identity) {
  return !identity.application && !identity.version && !identity.objects;
}

/* Looks again under the write lock, since another process may be creating it too. */
static latune_status create_schema(struct db *db, struct identity *identity) {
  latune_status status;
  char stamp[96];
  snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
           APPLICATION_ID, FORMAT_VERSION);
  TRY(db_execute(db, "BEGIN IMMEDIATE"));
  CHECK(db_query(db, "identity", NULL, read_identity, identity));
  if (!is_blank(*identity)) goto done;
  CHECK(db_execute(db, embedded_text(sql_files, "db/sql/schema.sql")));
  CHECK(db_execute(db, stamp));
  CHECK(db_query(db, "identity", NULL, read_identity, identity));
done:
  return db_finish(db, status);
}

struct definitions {
  size_t count;
  bool ours;
};

/* SQLite keeps each statement's text as it was given, up to its semicolon. */
static latune_status match_definition(void *context, sqlite3_stmt *row) {
  struct definitions *definitions = context;
  const char *sql = column_text(row, "sql"),
             *found = strstr(embedded_text(sql_files, "db/sql/schema.sql"), sql);
  definitions->ours &= found && found[strlen(sql)] == ';';
  definitions->count++;
  return LATUNE_OK;
}

static size_t occurrences(const char *text, const char *part) {
  size_t count = 0;
  for (; (text = strstr(text, part)); text++) count++;
  return count;
}

/* A view or trigger from a stranger would otherwise run inside our queries. */
static latune_status check_format(struct db *db, struct identity identity) {
  const char *schema = embedded_text(sql_files, "db/sql/schema.sql");
  struct definitions definitions = {.ours = true};
  if (identity.application != APPLICATION_ID)
    return FAIL(LATUNE_ERROR_DATABASE, "%s is not a latune database; choose another path",
                db->path);
  if (identity.version > FORMAT_VERSION)
    return FAIL(LATUNE_ERROR_DATABASE,
                "%s has format %lld, which is newer than this latune's %d; upgrade latune, or "
                "choose another path",
                db->path, (long long)identity.version, FORMAT_VERSION);
  TRY(db_query(db, "definitions", NULL, match_definition, &definitions));
  if (identity.version == FORMAT_VERSION && definitions.ours &&
      definitions.count == occurrences(schema, "CREATE TABLE") + occurrences(schema, "CREATE VIEW"))
    return LATUNE_OK;
  return FAIL(LATUNE_ERROR_DATABASE,
              "%s does not have the tables and views of format %d; undo the changes made to them, "
              "or choose another path",
              db->path, FORMAT_VERSION);
}

static latune_status connect(struct db *db, const char *path, enum db_mode mode, int patience_ms) {
  char *file;
  /* "./" keeps SQLite from reading a name as a URI. A reader opens for writing where it may, so
   * that it can roll back what a killed writer left. */
  TRY(text_format(&file, "%s%s", !path || *path == '/' ? "" : "./", path ? path : ":memory:"));
  const bool immutable = path && mode == DB_IMMUTABLE;
  const int flags = (immutable ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                    SQLITE_OPEN_NOMUTEX | (writes(mode) ? SQLITE_OPEN_CREATE : 0);
  const int result = sqlite3_open_v2(file, &db->connection, flags, immutable ? "unix-none" : NULL);
  free(file);
  if (result != SQLITE_OK) return db_failure(db);
  sqlite3_busy_timeout(db->connection, patience_ms);
  sqlite3_db_config(db->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  return db_execute(db, "PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF");
}

static latune_status open_checked(struct db *db, const char *path, enum db_mode mode,
                                  int patience_ms, bool *blank) {
  struct identity identity = {0};
  TRY(text_format(&db->path, "%s", path ? path : "the database in memory"));
  db->is_directory = names_directory(path, mode);
  if (db->is_directory && writes(mode)) TRY(check_directory_writable(path));
  if (db->is_directory) path = NULL;
  if (path) TRY(check_path(path, mode));
  TRY(connect(db, path, mode, patience_ms));
  TRY(db_query(db, "identity", NULL, read_identity, &identity));
  *blank = is_blank(identity) && !writes(mode) && path;
  if (*blank) return LATUNE_OK;
  if (is_blank(identity)) TRY(create_schema(db, &identity));
  if (identity.application == APPLICATION_ID && identity.version > 0 &&
      identity.version < FORMAT_VERSION) {
    TRY(db_migrate(db, migrations, writes(mode)));
    TRY(db_query(db, "identity", NULL, read_identity, &identity));
  }
  TRY(check_format(db, identity));
  return db->is_directory && mode != DB_APPEND ? directory_gather(db) : LATUNE_OK;
}

latune_status db_open(const char *path, enum db_mode mode, int patience_ms, struct db **db) {
  bool blank = false; /* an empty file reads as an empty database, and stays as it is */
  TRY(NEW(*db, 1));
  const latune_status status = open_checked(*db, path, mode, patience_ms, &blank);
  if (status != LATUNE_OK || blank) db_close(*db), *db = NULL;
  return status == LATUNE_OK && blank ? db_open(NULL, mode, patience_ms, db) : status;
}

void db_close(struct db *db) {
  if (!db) return;
  for (size_t i = 0; i < db->prepared_count; i++) sqlite3_finalize(db->prepared[i].statement);
  sqlite3_close(db->connection);
  free(db->prepared);
  words_free(&db->parts);
  free(db->path);
  free(db);
}
