#include "db/waiting.h"

#include "core/base/files.h"
#include "db/connection.h"
#include "db/directory.h"
#include "db/merge.h"

#include <limits.h>
#include <unistd.h>

enum { ATTEMPTS = 3 };

static const char *folder_of(const char *path, char folder[PATH_MAX]) {
  snprintf(folder, PATH_MAX, "%s-waiting", path);
  return folder;
}

/* Those who may read the file may enter the folder. */
static void make_folder(const char *path, const char *folder) {
  struct stat facts;
  if (mkdir(folder, 0700) != 0 || stat(path, &facts) != 0) return;
  facts.st_mode |= (facts.st_mode & 0444) >> 2;
  file_inherit_access(folder, &facts);
}

/* Another process may remove the folder while it is still empty. */
latune_status waiting_add(const char *path, const struct run *runs, size_t count) {
  latune_status status = LATUNE_ERROR_FILE;
  char folder[PATH_MAX];
  for (int attempt = 0; attempt < ATTEMPTS && status != LATUNE_OK; attempt++) {
    struct db *waiting;
    make_folder(path, folder_of(path, folder));
    status = directory_open(folder, DB_APPEND, &waiting);
    if (status == LATUNE_OK) status = directory_publish(waiting, runs, count);
    db_disconnect(waiting);
  }
  return status;
}

bool waiting_exists(const char *path) {
  char folder[PATH_MAX];
  return access(folder_of(path, folder), F_OK) == 0;
}

void waiting_take_in(struct db *db) {
  const struct lock_wait usual = db->wait;
  struct db *waiting = NULL;
  char folder[PATH_MAX];
  size_t added;
  if (access(folder_of(db->path, folder), F_OK) != 0) return;
  db->wait.state = WAIT_TIMED_OUT, db->took_in_waiting = true;
  if (directory_open(folder, DB_READ, &waiting) == LATUNE_OK &&
      db_merge(db, waiting, &added) == LATUNE_OK && directory_delete_parts(waiting) == LATUNE_OK)
    rmdir(folder);
  db_disconnect(waiting);
  db->wait = usual;
}
