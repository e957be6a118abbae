#include "db/prune.h"

#include "db/connection.h"

static latune_status prune_keys(struct db *db, const struct tuning_list *keys,
                                size_t *removed_trials) {
  for (size_t i = 0; i < keys->count; i++) {
    TRY(db_query(db, "prune_trials", BINDINGS(BIND_KEY(&keys->items[i].key)), NULL, NULL));
    *removed_trials += (size_t)sqlite3_changes(db->connection);
  }
  return db_query(db, "prune_configs", NULL, NULL, NULL);
}

latune_status db_prune(struct db *db, const struct tuning_list *keys, size_t *removed_trials) {
  *removed_trials = 0;
  TRY(db_forbid_directory(db));
  TRY(db_execute(db, "BEGIN IMMEDIATE"));
  TRY(db_finish(db, prune_keys(db, keys, removed_trials)));
  return db_execute(db, "VACUUM");
}
