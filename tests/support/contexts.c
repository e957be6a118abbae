#include "tests/support/contexts.h"

#include "core/base/temporaries.h"

#include <sqlite3.h>
#include <stdio.h>

char test_database[64];
int warning_count;
char last_warning[ERROR_MESSAGE_BYTES];

int new_database(void **state) {
  char name[33];
  (void)state;
  warning_count = 0;
  if (random_name(name) != LATUNE_OK) return -1;
  snprintf(test_database, sizeof test_database, "/tmp/latune-test-%s.db", name);
  return 0;
}

int remove_database(void **state) {
  (void)state;
  char waiting[sizeof test_database + 8];
  snprintf(waiting, sizeof waiting, "%s-waiting", test_database);
  remove_tree(waiting);
  remove_tree(test_database);
  return 0;
}

static void note_warning(latune_log_level level, const char *message, void *user_data) {
  (void)user_data;
  warning_count += level == LATUNE_LOG_WARNING;
  snprintf(last_warning, sizeof last_warning, "%s", message);
}

latune_context *open_context(latune_policy policy) {
  latune_options options = LATUNE_OPTIONS_INIT;
  latune_context *context;
  options.device = device->index;
  options.policy = policy;
  options.database = test_database;
  options.tuning_seconds = 0.02;
  options.log = note_warning;
  assert_ok(latune_open(&options, &context));
  return context;
}

latune_info info_of(latune_context *context) {
  latune_info info = LATUNE_INFO_INIT;
  assert_ok(latune_get_info(context, &info));
  return info;
}

latune_field *random_field(latune_context *context, int extent, uint64_t seed) {
  latune_field *field;
  assert_ok(latune_field_create(context, (latune_lattice){{extent, extent, extent, extent}},
                                LATUNE_WILSON, LATUNE_EVEN, LATUNE_SINGLE, &field));
  assert_ok(latune_field_randomize(context, field, seed));
  return field;
}

static int keep_value(void *value, int count, char **texts, char **names) {
  (void)names;
  *(int64_t *)value = count && texts[0] ? strtoll(texts[0], NULL, 10) : 0;
  return 0;
}

int64_t run_sql(const char *sql) {
  sqlite3 *connection;
  int64_t value = 0;
  sqlite3_open(test_database, &connection);
  require(sqlite3_exec(connection, sql, keep_value, &value, NULL) == SQLITE_OK, "%s",
          sqlite3_errmsg(connection));
  sqlite3_close(connection);
  return value;
}
