#include "db/format.h"

#include "db/connection.h"
#include "db/paths.h"

extern const struct embedded_file sql_files[];

/* A change to the schema adds a file here, and a database to tests/db/formats. */
static const char *const step_files[] = {"db/sql/format_1.sql", "db/sql/format_2.sql",
                                         "db/sql/format_3.sql"};

enum { APPLICATION_ID = 0x4c54554e /* "LTUN" */, FORMAT_VERSION = COUNT_OF(step_files) };

struct identity {
  int64_t application, version, objects;
};

static latune_status read_identity(void *identity, struct db_row *row) {
  *(struct identity *)identity =
      (struct identity){column_integer(row, "application_id"), column_integer(row, "user_version"),
                        column_integer(row, "objects")};
  return LATUNE_OK;
}

struct definitions {
  const char *const *steps;
  int64_t version;
  size_t count;
  bool ours;
};

/* SQLite keeps each statement's text as it was given, up to its semicolon. */
static latune_status match_definition(void *context, struct db_row *row) {
  struct definitions *definitions = context;
  const char *sql = column_text(row, "sql");
  bool known = false;
  for (int64_t step = 0; step < definitions->version; step++) {
    const char *found = strstr(definitions->steps[step], sql);
    known |= found && found[strlen(sql)] == ';';
  }
  definitions->ours &= known;
  definitions->count++;
  return LATUNE_OK;
}

static size_t occurrences(const char *text, const char *part) {
  size_t count = 0;
  for (; (text = strstr(text, part)); text++) count++;
  return count;
}

/* A view or trigger from a stranger would otherwise run inside our queries. */
static latune_status check_definitions(struct db *db, const char *const *steps, int64_t version) {
  struct definitions definitions = {steps, version, .ours = version > 0};
  size_t expected = 0;
  for (int64_t step = 0; step < version; step++)
    expected += occurrences(steps[step], "CREATE TABLE") + occurrences(steps[step], "CREATE VIEW") -
                occurrences(steps[step], "DROP VIEW");
  TRY(db_query(db, "definitions", NULL, match_definition, &definitions));
  if (definitions.ours && definitions.count == expected) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_DATABASE,
              "%s does not have the tables and views of format %lld; undo the changes made to "
              "them, or choose another path",
              db->path, (long long)version);
}

/* Gives the file's format, which is 0 if it is empty. */
static latune_status inspect(struct db *db, const char *const *steps, int64_t *version) {
  struct identity identity = {0};
  int64_t newest = 0;
  while (steps[newest]) newest++;
  TRY(db_query(db, "identity", NULL, read_identity, &identity));
  *version = identity.version;
  if (!identity.application && !identity.version && !identity.objects) return LATUNE_OK;
  if (identity.application != APPLICATION_ID)
    return FAIL(LATUNE_ERROR_DATABASE, "%s is not a latune database; choose another path",
                db->path);
  if (identity.version > newest)
    return FAIL(LATUNE_ERROR_DATABASE,
                "%s has format %lld, which is newer than this latune's %lld; upgrade latune, or "
                "choose another path",
                db->path, (long long)identity.version, (long long)newest);
  return check_definitions(db, steps, identity.version);
}

/* This looks again under the write lock, since another process may be migrating too. */
static latune_status apply(struct db *db, const char *const *steps) {
  int64_t version;
  char stamp[96];
  TRY(inspect(db, steps, &version));
  if (!steps[version]) return LATUNE_OK;
  while (steps[version]) TRY(db_execute(db, steps[version++]));
  snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %lld",
           APPLICATION_ID, (long long)version);
  return db_execute(db, stamp);
}

/* With foreign keys on, a step that rebuilt a table would delete every row that refers to it. */
latune_status format_migrate(struct db *db, const char *const *steps) {
  TRY(db_execute(db, "PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE"));
  TRY(db_finish(db, apply(db, steps)));
  return db_execute(db, "PRAGMA foreign_keys = ON");
}

/* The copy refuses writes, which would be lost. */
static latune_status migrate_copy(struct db **db, const char *const *steps) {
  struct db *file = *db;
  latune_status status = db_connect(NULL, DB_WRITE, NULL, db);
  if (status == LATUNE_OK) status = text_set(&(*db)->path, file->path);
  if (status == LATUNE_OK) status = db_copy(file, *db);
  db_disconnect(file);
  TRY(status);
  TRY(format_migrate(*db, steps));
  return db_execute(*db, "PRAGMA query_only = ON");
}

static latune_status open_current(const char *path, enum db_mode mode,
                                  const struct patience *patience, struct db **db) {
  const char *steps[FORMAT_VERSION + 1] = {0};
  int64_t version = 0;
  for (size_t i = 0; i < FORMAT_VERSION; i++) steps[i] = embedded_text(sql_files, step_files[i]);
  if (path) TRY(check_path(path, mode));
  TRY(db_connect(path, mode, patience, db));
  TRY(db_execute(*db, "BEGIN")); /* so that a migration elsewhere is seen whole or not at all */
  TRY(db_finish(*db, inspect(*db, steps, &version)));
  if (version == FORMAT_VERSION) return LATUNE_OK;
  const bool in_place = !path || mode_creates(mode) ||
                        (mode == DB_UPDATE && version && check_path(path, DB_WRITE) == LATUNE_OK);
  return in_place ? format_migrate(*db, steps) : migrate_copy(db, steps);
}

latune_status format_open(const char *path, enum db_mode mode, const struct patience *patience,
                          struct db **db) {
  *db = NULL;
  const latune_status status = open_current(path, mode, patience, db);
  if (status != LATUNE_OK) db_disconnect(*db), *db = NULL;
  return status;
}
