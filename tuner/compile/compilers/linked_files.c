#include "tuner/compile/compilers/linked_files.h"

#include "core/base/files.h"
#include "core/base/words.h"

#include <fnmatch.h>
#include <limits.h>

enum { LARGEST_TRACE_BYTES = 64 << 20, REMEMBERED_FILES = 64 };

static const char system_paths[] = "@(/usr/lib|/lib)?(32|64)/*";

/* A compiler in a module or in an environment brings these along. */
static const char runtime_names[] = "@(crt*.o|ld-linux*|lib@(c|c_nonshared|m|mvec|dl|rt|pthread|"
                                    "gcc*|gomp|omp|stdc++*|c++*|clang_rt*).@(a|so*))";

static bool is_users(const char *real, const char *scratch, struct stat *facts) {
  return stat(real, facts) == 0 && S_ISREG(facts->st_mode) && !text_starts_with(real, scratch) &&
         fnmatch(system_paths, real, FNM_EXTMATCH) != 0 &&
         fnmatch(runtime_names, basename(real), FNM_EXTMATCH) != 0;
}

/* A library may be far larger than a candidate, so a worker reads each version of it once. */
static latune_status hash_content(const char *path, const struct stat *facts, uint64_t *hash) {
  static struct { uint64_t version, content; } remembered[REMEMBERED_FILES];
  const int64_t stamp[] = {facts->st_size, facts->st_ctim.tv_sec, facts->st_ctim.tv_nsec};
  const uint64_t name = hash_text(HASH_START, path),
                 version = hash_bytes(name, stamp, sizeof stamp);
  const size_t slot = name % REMEMBERED_FILES;
  if (remembered[slot].version != version) {
    uint64_t content = HASH_START;
    TRY(file_hash(path, &content));
    remembered[slot].version = version, remembered[slot].content = content;
  }
  *hash = hash_bytes(hash_text(*hash, basename(path)), &remembered[slot].content, sizeof(uint64_t));
  return LATUNE_OK;
}

static latune_status add_file(const char *path, const char *scratch, struct words *seen,
                              uint64_t *hash) {
  char real[PATH_MAX];
  struct stat facts;
  if (!realpath(path, real) || words_find(seen, real) < seen->count ||
      !is_users(real, scratch, &facts))
    return LATUNE_OK;
  TRY(words_add(seen, real));
  return hash_content(real, &facts, hash);
}

/* Linkers print PATH, (ARCHIVE)MEMBER, ARCHIVE(MEMBER) or -lNAME (PATH). A member has a folder only
 * if it is a file of its own, as in a thin archive. */
static latune_status add_line(char *line, const char *scratch, struct words *seen, uint64_t *hash) {
  if (!file_is_absent(line)) return add_file(line, scratch, seen, hash);
  char *rest;
  for (char *piece = strtok_r(line, "()", &rest), *first = piece; piece;
       piece = strtok_r(NULL, "()", &rest))
    if (piece == first || strchr(piece, '/')) TRY(add_file(piece, scratch, seen, hash));
  return LATUNE_OK;
}

latune_status linked_files_hash(const char *trace, const char *scratch, uint64_t *hash) {
  latune_status status = LATUNE_OK;
  struct words seen = {0};
  char real_scratch[PATH_MAX], *text;
  if (!realpath(scratch, real_scratch)) return file_error("find", scratch);
  TRY(text_file_read(trace, LARGEST_TRACE_BYTES, &text));
  for (char *rest = text; rest && status == LATUNE_OK;)
    status = add_line(next_line(&rest), real_scratch, &seen, hash);
  words_free(&seen);
  free(text);
  return status;
}
