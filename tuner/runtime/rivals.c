#include "tuner/runtime/rivals.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

enum { LOCK_PATIENCE_MS = 2000 };

static bool knows_run(const struct runtime *runtime, const char *id) {
  struct winner_walk walk = {.list = &runtime->winners};
  for (const struct winner *entry; (entry = winner_next(&walk));)
    if (strcmp(entry->facts.run_id, id) == 0) return true;
  return false;
}

latune_status rivals_take_in(struct runtime *runtime, const struct tunable *tunable,
                             bool *has_rival) {
  latune_status status = LATUNE_OK;
  struct winner_list *stored = runtime_stored_now(runtime);
  struct winner_walk walk = {.list = stored};
  *has_rival = false;
  for (const struct winner *entry; status == LATUNE_OK && (entry = winner_next(&walk));) {
    if (entry->facts.verdict != VERDICT_WON || entry->facts.source_hash != tunable->source_hash ||
        !key_equal(&entry->key, &tunable->key) || knows_run(runtime, entry->facts.run_id))
      continue;
    status = winner_list_add(&runtime->winners, entry);
    *has_rival = true;
  }
  winner_list_release(stored);
  return status;
}

/* The lock is on the folder that holds the database, since closing the file would drop SQLite's
 * own. Where it cannot be had, two runs that end at the same moment may both be stored. */
static int lock_beside(const char *database) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s", database);
  const int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  for (int waited = 0;
       waited < LOCK_PATIENCE_MS && flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       waited++)
    poll(NULL, 0, 1);
  return folder;
}

latune_status record_unless_rivalled(struct runtime *runtime, const struct tunable *tunable,
                                     const struct run *run, bool *has_rival) {
  const int folder =
      runtime->database && !runtime->is_failing ? lock_beside(runtime->database) : -1;
  latune_status status = rivals_take_in(runtime, tunable, has_rival);
  if (status == LATUNE_OK && !*has_rival) status = runtime_record(runtime, run);
  if (folder >= 0) flock(folder, LOCK_UN), close(folder); /* a forked child may have it open too */
  return status;
}
