#include "formats/header/freshness.h"

#define REMEDY "sweep again, or leave it out with --kernel, --volume or --variant"

static latune_status note_absence(struct freshness *freshness, const struct run *run,
                                  const struct source_file *file, const struct logger *logger) {
  const struct source_files *absent = &freshness->absent;
  char name[1024];
  bool has_warned = false;
  const int start = snprintf(name, sizeof name, "%.200s\n", run->key.kernel);
  snprintf(name + start, sizeof name - (size_t)start, "%s", file->path);
  for (const struct source_file *seen = absent->items; seen && seen < absent->items + absent->count;
       seen++) {
    has_warned |= strncmp(seen->path, name, (size_t)start) == 0;
    if (strcmp(seen->path, name) != 0) continue;
    if (seen->hash == file->hash) return LATUNE_OK;
    return FAIL(LATUNE_ERROR_FILE,
                "%.200s changed between the sweeps of %.100s, so some winner is stale; export in "
                "the folder that has that file, to see which",
                file->path, run->key.kernel);
  }
  if (!has_warned)
    log_line(logger, LATUNE_LOG_WARNING,
             "%.200s is not here, so the winners of %.100s are for it as it was tuned; to have it "
             "compared, export in the folder that has it",
             file->path, run->key.kernel);
  return source_files_add(&freshness->absent, name, file->hash);
}

static latune_status note_unrecorded(struct freshness *freshness, const struct run *run,
                                     const struct logger *logger) {
  const char *kernel = run->key.kernel;
  if (words_find(&freshness->unrecorded, kernel) < freshness->unrecorded.count) return LATUNE_OK;
  log_line(logger, LATUNE_LOG_WARNING,
           "a winner of %.100s has no record of its source files, so an edit would go unseen; for "
           "a kernel that has source, a sweep with --retune makes one",
           kernel);
  return words_add(&freshness->unrecorded, kernel);
}

latune_status freshness_require(struct freshness *freshness, const struct run *run,
                                const struct provenance *provenance, const struct logger *logger) {
  if (!provenance->folder) return note_unrecorded(freshness, run, logger);
  for (size_t i = 0; i < provenance->files.count; i++) {
    const struct source_file *file = &provenance->files.items[i];
    latune_status status = LATUNE_OK;
    char *path, key[256];
    uint64_t hash;
    TRY(provenance_find(provenance, file, &path, &hash));
    if (!path)
      status = note_absence(freshness, run, file, logger);
    else if (hash != file->hash)
      status = FAIL(LATUNE_ERROR_FILE, "%.200s has changed since '%s' was tuned; " REMEDY, path,
                    key_format(&run->key, key, sizeof key));
    free(path);
    TRY(status);
  }
  return LATUNE_OK;
}

void freshness_free(struct freshness *freshness) {
  source_files_free(&freshness->absent);
  words_free(&freshness->unrecorded);
}
