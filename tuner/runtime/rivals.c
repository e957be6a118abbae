#include "tuner/runtime/rivals.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

enum { LOCK_PATIENCE_MS = 2000 };

uint64_t rivals_known(const struct runtime *runtime, const struct tunable *tunable) {
  struct winner_walk walk = {.list = runtime->winners.rest};
  uint64_t sum = 0;
  for (const struct winner *entry; (entry = winner_next(&walk));)
    if (entry->facts.verdict == VERDICT_WON && entry->facts.source_hash == tunable->source_hash &&
        key_equal(&entry->key, &tunable->key))
      sum += hash_text(HASH_START, entry->facts.run_id);
  return sum;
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
                                     uint64_t known, const struct run *run, bool *is_rivalled) {
  const int folder =
      runtime->database && !runtime->is_failing ? lock_beside(runtime->database) : -1;
  runtime_refresh(runtime);
  const uint64_t now = rivals_known(runtime, tunable);
  *is_rivalled = now && now != known;
  const latune_status status = *is_rivalled ? LATUNE_OK : runtime_record(runtime, run);
  if (folder >= 0) flock(folder, LOCK_UN), close(folder); /* a forked child may have it open too */
  return status;
}
