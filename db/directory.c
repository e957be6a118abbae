#include "db/directory.h"

#include "core/files.h"
#include "db/merge.h"
#include "db/query.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

/* Not ".db", so that compacting never deletes a database that someone keeps in the directory. */
#define SUFFIX ".latune"
enum { MAX_LISTINGS = 100 };

static int is_part(const struct dirent *entry) {
  return fnmatch("*" SUFFIX, entry->d_name, FNM_PERIOD) == 0;
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static latune_status read_part(struct db *db, const char *path, bool *vanished) {
  struct db *part = NULL;
  size_t added;
  latune_status status = db_open(path, DB_IMMUTABLE, 0, &part);
  if (status == LATUNE_OK) status = db_merge(db, part, &added);
  db_close(part);
  if (status == LATUNE_OK) return words_add(&db->parts, path);
  if (access(path, F_OK) == 0) return status;
  *vanished = true;
  return LATUNE_OK;
}

static latune_status read_new_parts(struct db *db, bool *vanished) {
  latune_status status = LATUNE_OK;
  struct dirent **entries;
  const size_t known = db->parts.count;
  const int count = scandir(db->path, &entries, is_part, alphasort);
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
latune_status directory_gather(struct db *db) {
  for (int listing = 1; listing <= MAX_LISTINGS; listing++) {
    bool vanished = false;
    TRY(read_new_parts(db, &vanished));
    if (!vanished && listing > 1) return LATUNE_OK;
  }
  return FAIL(LATUNE_ERROR_DATABASE,
              "%s lists files that are not there; remove broken links, or merge less often",
              db->path);
}

static latune_status publish(const char *directory, struct db *content) {
  latune_status status;
  char name[33], *path = NULL;
  sqlite3_int64 bytes = 0;
  unsigned char *image = sqlite3_serialize(content->connection, "main", &bytes, 0);
  CHECK(ALLOCATED(image));
  CHECK(random_name(name));
  CHECK(text_format(&path, "%s/%s" SUFFIX, directory, name));
  CHECK(file_publish(path, image, (size_t)bytes));
done:
  free(path);
  sqlite3_free(image);
  return status;
}

latune_status directory_publish(struct db *db, const struct run *runs, size_t count) {
  latune_status status;
  struct db *part = NULL;
  bool any = false;
  CHECK(db_open(NULL, DB_WRITE, 0, &part));
  for (size_t i = 0; i < count; i++) {
    bool known;
    CHECK(db_has_run(db, runs[i].id, &known));
    if (!known) CHECK(db_add_run(part, &runs[i]));
    any |= !known;
  }
  if (any) CHECK(publish(db->path, part));
done:
  db_close(part);
  return status;
}

latune_status db_compact(struct db *db) {
  if (!db->is_directory) return LATUNE_OK;
  TRY(publish(db->path, db));
  for (size_t i = 0; i < db->parts.count; i++)
    if (unlink(db->parts.items[i]) != 0 && errno != ENOENT)
      return FAIL(LATUNE_ERROR_DATABASE, "the merged file is in place, but cannot delete %s: %s",
                  db->parts.items[i], strerror(errno));
  words_free(&db->parts);
  return LATUNE_OK;
}

latune_status directory_forbid_change(const struct db *db) {
  if (!db->is_directory) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_DATABASE,
              "%s is a directory, whose runs never change; `latune merge` it into a file first",
              db->path);
}
