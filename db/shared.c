#include "db/shared.h"

#include "core/base/files.h"
#include "core/base/forks.h"
#include "db/connection.h"
#include "db/db.h"
#include "db/directory.h"
#include "db/waiting.h"

#include <pthread.h>
#include <sys/stat.h>
#include <time.h>

/* A thread waits this long for another's turn, which may be stuck at another process's lock. Then
 * it does without what is shared. */
enum { TURN_NS = 250000000, SECOND_NS = 1000000000 };

struct view {
  struct db *db;               /* kept only for a file of the present format */
  struct winner_list *winners; /* NULL if they have to be read */
  uint64_t stamp;              /* of the database, when this view last agreed with it */
  int64_t data_version;        /* which only other connections' commits change */
};

struct shared_db {
  struct shared_db *next;
  size_t users;
  unsigned fork_depth;
  pthread_mutex_t turn; /* guards the view */
  struct view view;
  char path[];
};

static struct shared_db *registry;
static pthread_mutex_t registry_mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock_registry(void) { pthread_mutex_lock(&registry_mutex); }
static void unlock_registry(void) { pthread_mutex_unlock(&registry_mutex); }

static void watch_forks(void) {
  forks_watch();
  pthread_atfork(lock_registry, unlock_registry, unlock_registry);
}

static void forget_winners(struct view *view) {
  winner_list_release(view->winners);
  view->winners = NULL;
}

static void disconnect(struct view *view) {
  db_close(view->db);
  view->db = NULL;
}

static void forget(struct view *view) { forget_winners(view), disconnect(view); }

/* A child of fork never touches its parent's, which another thread may have been changing. */
void shared_db_leave(struct shared_db *shared) {
  if (!shared || shared->fork_depth != fork_depth) return;
  lock_registry();
  const bool is_last = --shared->users == 0;
  struct shared_db **link = &registry;
  while (*link != shared) link = &(*link)->next;
  if (is_last) *link = shared->next;
  unlock_registry();
  if (!is_last) return;
  forget(&shared->view);
  free(shared);
}

static bool serves(const struct shared_db *shared, const char *path) {
  return shared->fork_depth == fork_depth && strcmp(shared->path, path) == 0;
}

/* NULL if there is no memory. */
static struct shared_db *join(const char *path) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  const size_t bytes = strlen(path) + 1;
  pthread_once(&once, watch_forks);
  lock_registry();
  struct shared_db *shared = registry;
  while (shared && !serves(shared, path)) shared = shared->next;
  if (!shared && (shared = calloc(1, sizeof *shared + bytes))) {
    shared->next = registry, shared->fork_depth = fork_depth, registry = shared;
    pthread_mutex_init(&shared->turn, NULL);
    memcpy(shared->path, path, bytes);
  }
  if (shared) shared->users++;
  unlock_registry();
  return shared;
}

/* A file that was replaced or overwritten gets another stamp, which SQLite need not notice. */
static uint64_t stamp_of(const char *path) {
  struct stat file;
  if (stat(path, &file) != 0) return 0;
  if (S_ISDIR(file.st_mode)) return directory_stamp(path);
  const int64_t facts[] = {(int64_t)file.st_dev, (int64_t)file.st_ino, file.st_size,
                           file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
  return hash_bytes(HASH_START, facts, sizeof facts);
}

static void set_patience(struct db *db, struct patience patience) {
  db->wait = (struct lock_wait){patience, .path = db->path};
}

/* Two commits may fall within one tick of the file system's clock, so SQLite is asked too. */
static bool has_foreign_commit(const struct view *view) {
  int64_t version;
  set_patience(view->db, (struct patience){0});
  return db_query_integer(view->db, "data_version", NULL, &version) != LATUNE_OK ||
         version != view->data_version;
}

/* Gives the shared view, or else `spare`, without whatever is out of date. end_turn must follow. */
static struct view *begin_turn(struct shared_db **shared, const char *path, struct view *spare) {
  struct timespec until;
  if (*shared && !serves(*shared, path)) shared_db_leave(*shared), *shared = NULL;
  if (!*shared) *shared = join(path);
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_sec += (until.tv_nsec + TURN_NS) / SECOND_NS;
  until.tv_nsec = (until.tv_nsec + TURN_NS) % SECOND_NS;
  if (!*shared || pthread_mutex_timedlock(&(*shared)->turn, &until) != 0) return spare;
  struct view *view = &(*shared)->view;
  const uint64_t stamp = stamp_of(path);
  if (stamp != view->stamp || waiting_exists(path) || (view->db && has_foreign_commit(view)))
    forget(view);
  view->stamp = stamp;
  return view;
}

/* A directory or a file of an older format is connected to as a copy in memory, which is large and
 * sees no change. */
static latune_status end_turn(struct shared_db *shared, struct view *view, latune_status status) {
  const bool is_shared = shared && view == &shared->view;
  if (status != LATUNE_OK || !is_shared || (view->db && view->db->skipped.count)) forget(view);
  if (view->db && db_is_in_memory(view->db)) disconnect(view);
  if (is_shared) pthread_mutex_unlock(&shared->turn);
  return status;
}

static latune_status connect_view(struct view *view, const char *path, enum db_mode mode,
                                  const struct patience *patience) {
  if (view->db) {
    set_patience(view->db, *patience);
    return check_path(path, mode);
  }
  TRY(db_open(path, mode, patience, &view->db));
  if (!view->db->is_directory) forget_winners(view);
  return db_query_integer(view->db, "data_version", NULL, &view->data_version);
}

static latune_status read_winners(struct view *view, const char *path,
                                  const struct patience *patience, const struct logger *logger) {
  TRY(connect_view(view, path, DB_READ, patience));
  db_warn(view->db, logger);
  TRY(NEW(view->winners, 1));
  return db_winners(view->db, view->winners);
}

latune_status shared_db_winners(struct shared_db **shared, const char *path,
                                const struct patience *patience, const struct logger *logger,
                                struct winner_list **winners) {
  struct view spare = {0}, *view = begin_turn(shared, path, &spare);
  const latune_status status = view->winners || file_is_absent(path)
                                   ? LATUNE_OK
                                   : read_winners(view, path, patience, logger);
  *winners = winner_list_retain(view->winners);
  return end_turn(*shared, view, status);
}

/* A run may revoke or outrank the winners of its key and source, and only SQL has those rules. */
static bool has_rival(const struct winner_list *winners, const struct run *run) {
  struct winner_walk walk = {.list = winners};
  for (const struct winner *entry; (entry = winner_next(&walk));)
    if (entry->facts.source_hash == run->source_hash && entry->facts.verdict == VERDICT_WON &&
        key_equal(&entry->key, &run->key))
      return true;
  return false;
}

/* Brings the winners up to date with a run that the view's connection has stored. */
static void follow(struct view *view, const char *path, const struct run *run) {
  const struct db *db = view->db;
  view->stamp = db->is_directory ? view->stamp + db->published_stamp : stamp_of(path);
  if (view->winners && (db->took_in_waiting || has_rival(view->winners, run) ||
                        winner_list_extend(&view->winners, run) != LATUNE_OK))
    forget_winners(view);
}

latune_status shared_db_add_run(struct shared_db **shared, const char *path,
                                const struct patience *patience, const struct run *run,
                                bool *is_opened) {
  latune_status status;
  struct view spare = {0}, *view = begin_turn(shared, path, &spare);
  *is_opened = false;
  CHECK(connect_view(view, path, DB_APPEND, patience));
  *is_opened = true, view->db->took_in_waiting = false;
  CHECK(db_add_run(view->db, run));
  follow(view, path, run);
done:
  return end_turn(*shared, view, status);
}
