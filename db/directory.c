#include "db/directory.h"

#include "core/base/replacement.h"
#include "core/base/temporaries.h"
#include "core/base/words.h"
#include "db/connection.h"
#include "db/format.h"
#include "db/insert.h"
#include "db/merge.h"
#include "db/paths.h"
#include "db/runs.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not ".db", so that compacting never deletes a database that someone keeps in the directory. */
#define SUFFIX ".latune"
enum { MAX_LISTINGS = 100 };

static int is_part(const struct dirent *entry) {
  return fnmatch("*" SUFFIX, entry->d_name, FNM_PERIOD) == 0;
}

uint64_t directory_stamp(const char *path) {
  uint64_t stamp = 0;
  DIR *directory = opendir(path);
  if (!directory) return stamp;
  for (const struct dirent *entry; (entry = readdir(directory));)
    if (is_part(entry)) stamp += hash_text(HASH_START, entry->d_name);
  closedir(directory);
  return stamp;
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The message of any failure names the file. */
static latune_status merge_part(struct db *db, const char *path) {
  struct db *part = NULL;
  struct stat facts;
  size_t added;
  /* SQLite would take an empty file for a new database. */
  if (stat(path, &facts) == 0 && !facts.st_size)
    return FAIL(LATUNE_ERROR_DATABASE, "%s is empty; restore it from a copy, or delete it", path);
  TRY(format_open(path, DB_IMMUTABLE, NULL, &part));
  /* A database's errors name its path, and a row that the union refuses is the file's fault. */
  char *directory = db->path;
  db->path = part->path;
  const latune_status status = db_merge(db, part, &added);
  db->path = directory;
  db_disconnect(part);
  return status == LATUNE_OK || status == LATUNE_ERROR_DATABASE
             ? status
             : FAIL(status, "%s: %s", path, error_message());
}

static latune_status read_part(struct db *db, const char *path, bool *vanished) {
  struct stat facts;
  if (words_find(&db->skipped, path) < db->skipped.count) return LATUNE_OK;
  const latune_status status = merge_part(db, path);
  if (status == LATUNE_OK) return words_add(&db->parts, path);
  if (status == LATUNE_ERROR_MEMORY) return status;
  if (lstat(path, &facts) != 0) {
    *vanished = true;
    return LATUNE_OK;
  }
  TRY(words_add(&db->causes, error_message()));
  return words_add(&db->skipped, path);
}

static latune_status read_new_parts(struct db *db, bool *vanished) {
  latune_status status = LATUNE_OK;
  struct dirent **entries;
  const size_t known = db->parts.count;
  const int count =
      access(db->path, X_OK) == 0 ? scandir(db->path, &entries, is_part, alphasort) : -1;
  if (count < 0)
    return FAIL(LATUNE_ERROR_DATABASE, "cannot list %s: %s", db->path, strerror(errno));
  if (known) qsort(db->parts.items, known, sizeof *db->parts.items, compare_paths);
  for (int i = 0; i < count; i++) {
    char *path = NULL;
    if (status == LATUNE_OK) status = text_format(&path, "%s/%s", db->path, entries[i]->d_name);
    if (status == LATUNE_OK &&
        !(known && bsearch(&path, db->parts.items, known, sizeof path, compare_paths)))
      status = read_part(db, path, vanished);
    free(path);
    free(entries[i]);
  }
  free(entries);
  return status;
}

/* A listing made during a compaction can miss both the union and the files that it replaces, so
 * there is always a second. */
static latune_status gather(struct db *db) {
  for (int listing = 1; listing <= MAX_LISTINGS; listing++) {
    bool vanished = false;
    TRY(read_new_parts(db, &vanished));
    if (!vanished && listing > 1) return LATUNE_OK;
  }
  return FAIL(LATUNE_ERROR_DATABASE, "%s lists files that are not there; merge less often",
              db->path);
}

latune_status directory_open(const char *path, enum db_mode mode, struct db **db) {
  latune_status status;
  *db = NULL;
  if (mode_creates(mode)) TRY(check_directory_writable(path));
  TRY(format_open(NULL, DB_WRITE, NULL, db));
  (*db)->is_directory = true;
  CHECK(text_set(&(*db)->path, path));
  if (mode != DB_APPEND) CHECK(gather(*db));
done:
  if (status != LATUNE_OK) db_disconnect(*db), *db = NULL;
  return status;
}

/* A checkpoint's file is named after it, so that the run which replaces it can find the file. */
static latune_status checkpoint_path(const struct db *db, const char *id, char **path) {
  return text_format(path, "%s/checkpoint-%016llx" SUFFIX, db->path,
                     (unsigned long long)hash_text(HASH_START, id));
}

static latune_status publish(struct db *db, struct db *content, const char *checkpoint_id) {
  latune_status status;
  char name[33], *path = NULL;
  struct replacement part;
  CHECK(random_name(name));
  CHECK(checkpoint_id ? checkpoint_path(db, checkpoint_id, &path)
                      : text_format(&path, "%s/%s" SUFFIX, db->path, name));
  status = replacement_open(path, &part);
  if (status == LATUNE_OK) status = db_save(content, part.temporary ? part.temporary : path);
  CHECK(replacement_publish(&part, status));
  db->published_stamp += hash_text(HASH_START, path + strlen(db->path) + 1);
done:
  free(path);
  return status;
}

/* A file that stays behind does no harm, since readers pass over a replaced checkpoint. */
static void delete_checkpoints(const struct db *db, const struct words *ids) {
  char *path;
  for (size_t i = 0; i < ids->count && checkpoint_path(db, ids->items[i], &path) == LATUNE_OK;
       i++) {
    unlink(path);
    free(path);
  }
}

latune_status directory_publish(struct db *db, const struct run *runs, size_t count) {
  latune_status status;
  const bool is_checkpoint = count == 1 && strcmp(runs->origin, ORIGIN_CHECKPOINT) == 0;
  struct db *part = NULL;
  bool any = false;
  CHECK(format_open(NULL, DB_WRITE, NULL, &part));
  for (size_t i = 0; i < count; i++) {
    bool known;
    CHECK(db_has_run(db, runs[i].id, &known));
    if (!known) CHECK(db_insert_runs(part, &runs[i], 1));
    any |= !known;
  }
  if (any) CHECK(publish(db, part, is_checkpoint ? runs->id : NULL));
  for (size_t i = 0; i < count; i++) delete_checkpoints(db, &runs[i].replaces);
done:
  db_disconnect(part);
  return status;
}

latune_status directory_publish_part(struct db *db, struct db *part) {
  return publish(db, part, NULL);
}

latune_status directory_delete_parts(struct db *db) {
  for (size_t i = 0; i < db->parts.count; i++)
    if (unlink(db->parts.items[i]) != 0 && errno != ENOENT)
      return FAIL(LATUNE_ERROR_DATABASE, "the merged file is in place, but cannot delete %s: %s",
                  db->parts.items[i], strerror(errno));
  words_free(&db->parts);
  temporaries_delete_abandoned(db->path, "*" SUFFIX);
  return LATUNE_OK;
}

latune_status directory_compact(struct db *db) {
  TRY(publish(db, db, NULL));
  return directory_delete_parts(db);
}
