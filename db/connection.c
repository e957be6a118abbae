#include "db/connection.h"

#include <math.h>

extern const struct embedded_file sql_files[];

static latune_status db_failure(const struct db *db) {
  const char *remedy = "check the file and its directory";
  switch (sqlite3_errcode(db->connection) & 0xff) {
  case SQLITE_NOMEM: return FAIL_MEMORY();
  case SQLITE_NOTADB: remedy = "it is not a latune database, so choose another path"; break;
  case SQLITE_CORRUPT: remedy = "restore it from a copy, or choose another path"; break;
  case SQLITE_BUSY:
    if (db->wait.state == WAIT_INTERRUPTED)
      return FAIL(LATUNE_ERROR_INTERRUPTED, "interrupted while %s was locked", db->path);
    remedy =
        "another process holds it, so try again; where file locks do not work, use a directory";
    break;
  case SQLITE_IOERR:
    remedy = "check the disk and its quota; where file locks do not work, use a directory";
    break;
  case SQLITE_FULL: remedy = "free some space"; break;
  case SQLITE_READONLY:
  case SQLITE_CANTOPEN:
    remedy = "check the permissions of the file and its directory, or choose another path";
    break;
  default: break;
  }
  return FAIL(LATUNE_ERROR_DATABASE, "%s: %s; %s", db->path, sqlite3_errmsg(db->connection),
              remedy);
}

/* "./" keeps SQLite from reading a name as a URI. The caller frees the name. */
static latune_status plain_name(const char *path, char **name) {
  return text_format(name, "%s%s", *path == '/' ? "" : "./", path);
}

latune_status db_connect(const char *path, enum db_mode mode, const struct patience *patience,
                         struct db **db) {
  char *file;
  TRY(NEW(*db, 1));
  TRY(text_set(&(*db)->path, path ? path : "the database in memory"));
  TRY(path ? plain_name(path, &file) : text_format(&file, ":memory:"));
  /* A reader opens for writing where it may, so that it can roll back what a killed writer left. */
  const bool immutable = path && mode == DB_IMMUTABLE;
  const int flags = (immutable ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                    SQLITE_OPEN_NOMUTEX | (mode_creates(mode) ? SQLITE_OPEN_CREATE : 0);
  const int result =
      sqlite3_open_v2(file, &(*db)->connection, flags, immutable ? "unix-none" : NULL);
  free(file);
  if (result != SQLITE_OK) return db_failure(*db);
  (*db)->wait.path = (*db)->path;
  if (patience) (*db)->wait.patience = *patience;
  sqlite3_busy_handler((*db)->connection, wait_for_lock, &(*db)->wait);
  sqlite3_db_config((*db)->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  return db_execute(*db, "PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF");
}

void db_disconnect(struct db *db) {
  if (!db) return;
  for (size_t i = 0; i < db->prepared_count; i++) {
    sqlite3_finalize(db->prepared[i]->statement);
    free(db->prepared[i]);
  }
  sqlite3_close(db->connection);
  free(db->prepared);
  words_free(&db->parts);
  words_free(&db->skipped);
  words_free(&db->causes);
  free(db->path);
  free(db);
}

static int copy_pages(sqlite3 *from, sqlite3 *to) {
  sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
  const int result = backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM;
  sqlite3_backup_finish(backup);
  return result;
}

latune_status db_copy(struct db *from, struct db *to) {
  const int result = copy_pages(from->connection, to->connection);
  if (result == SQLITE_DONE) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_DATABASE, "cannot read %s: %s", from->path, sqlite3_errstr(result));
}

latune_status db_save(struct db *db, const char *path) {
  sqlite3 *file = NULL;
  char *plain;
  TRY(plain_name(path, &plain));
  int result = sqlite3_open_v2(plain, &file, SQLITE_OPEN_READWRITE, "unix-none");
  free(plain);
  if (result == SQLITE_OK)
    result =
        sqlite3_exec(file, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL, NULL, NULL);
  if (result == SQLITE_OK) result = copy_pages(db->connection, file);
  sqlite3_close(file);
  if (result == SQLITE_NOMEM) return FAIL_MEMORY();
  return result == SQLITE_DONE
             ? LATUNE_OK
             : FAIL(LATUNE_ERROR_FILE, "cannot write %s: %s", path, sqlite3_errstr(result));
}

latune_status db_forbid_directory(const struct db *db) {
  if (!db->is_directory) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_DATABASE,
              "%s is a directory, whose runs never change; `latune merge` it into a file first",
              db->path);
}

latune_status db_execute(struct db *db, const char *sql) {
  return sqlite3_exec(db->connection, sql, NULL, NULL, NULL) == SQLITE_OK ? LATUNE_OK
                                                                          : db_failure(db);
}

latune_status db_finish(struct db *db, latune_status status) {
  if (status == LATUNE_OK) status = db_execute(db, "COMMIT");
  if (status != LATUNE_OK) sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
  return status;
}

static latune_status find_row(struct db *db, const char *name, struct db_row **row) {
  for (size_t i = 0; i < db->prepared_count; i++) {
    *row = db->prepared[i];
    if (strcmp((*row)->name, name) == 0) return LATUNE_OK;
  }
  TRY(array_grow(&db->prepared, db->prepared_count, sizeof(struct db_row *)));
  TRY(NEW(*row, 1));
  (*row)->name = name;
  db->prepared[db->prepared_count++] = *row;
  return LATUNE_OK;
}

/* It is compiled at its first use, and again after a failure. */
static latune_status prepare(struct db *db, struct db_row *row) {
  char heading[64];
  const char *sql = NULL;
  if (row->statement) return LATUNE_OK;
  snprintf(heading, sizeof heading, "-- name: %s\n", row->name);
  for (const struct embedded_file *file = sql_files; file->path && !sql; file++)
    sql = strstr(file->text, heading);
  return sqlite3_prepare_v2(db->connection, sql, -1, &row->statement, NULL) == SQLITE_OK
             ? LATUNE_OK
             : db_failure(db);
}

static int bind(sqlite3_stmt *statement, const struct sql_value *binding) {
  const int index = sqlite3_bind_parameter_index(statement, binding->name);
  switch (binding->type) {
  case SQLITE_INTEGER: return sqlite3_bind_int64(statement, index, binding->integer);
  case SQLITE_FLOAT: return sqlite3_bind_double(statement, index, binding->real);
  case SQLITE_TEXT: return sqlite3_bind_text(statement, index, binding->data, -1, SQLITE_STATIC);
  case SQLITE_BLOB:
    return sqlite3_bind_blob64(statement, index, binding->data ? binding->data : "",
                               (sqlite3_uint64)binding->integer, SQLITE_STATIC);
  default: return sqlite3_bind_null(statement, index);
  }
}

latune_status db_query(struct db *db, const char *name, const struct sql_value *bindings,
                       row_visitor *visit, void *context) {
  latune_status status = LATUNE_OK;
  struct db_row *row;
  int result;
  TRY(find_row(db, name, &row));
  TRY(prepare(db, row));
  sqlite3_stmt *statement = row->statement;
  for (; bindings && bindings->name; bindings++)
    if (bind(statement, bindings) != SQLITE_OK) CHECK(db_failure(db));
  while ((result = sqlite3_step(statement)) == SQLITE_ROW)
    if (visit) CHECK(visit(context, row));
  if (result != SQLITE_DONE) CHECK(db_failure(db));
done:
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  return status;
}

static latune_status read_integer(void *value, struct db_row *row) {
  *(int64_t *)value = sqlite3_column_int64(row->statement, 0);
  return LATUNE_OK;
}

latune_status db_query_integer(struct db *db, const char *name, const struct sql_value *bindings,
                               int64_t *value) {
  *value = 0;
  return db_query(db, name, bindings, read_integer, value);
}

static bool is_column(const struct db_row *row, int index, const char *name) {
  const char *found = sqlite3_column_name(row->statement, index);
  return found && strcmp(found, name) == 0;
}

/* Of two columns with one name the last counts. A hint is one more than an index, or 0. */
int column_index(struct db_row *row, const char *name) {
  uint8_t *hint = &row->hints[(uintptr_t)name % COUNT_OF(row->hints)];
  if (*hint && is_column(row, *hint - 1, name)) return *hint - 1;
  int index = sqlite3_column_count(row->statement);
  while (index-- > 0 && !is_column(row, index, name)) continue;
  *hint = index < UINT8_MAX ? (uint8_t)(index + 1) : 0;
  return index;
}

int64_t column_integer(struct db_row *row, const char *name) {
  return sqlite3_column_int64(row->statement, column_index(row, name));
}

double column_real(struct db_row *row, const char *name) {
  const int index = column_index(row, name);
  return sqlite3_column_type(row->statement, index) == SQLITE_NULL
             ? NAN
             : sqlite3_column_double(row->statement, index);
}

const char *column_text(struct db_row *row, const char *name) {
  const unsigned char *text = sqlite3_column_text(row->statement, column_index(row, name));
  return text ? (const char *)text : "";
}

latune_status column_key(struct db_row *row, struct key *key) {
  return key_make(column_text(row, "device"), column_text(row, "kernel"),
                  column_text(row, "volume"), column_text(row, "precision"),
                  column_text(row, "variant"), key);
}
