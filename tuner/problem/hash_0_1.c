#include "tuner/problem/hash_0_1.h"

#include "core/base/files.h"
#include "core/base/words.h"

#include <limits.h>

enum { LARGEST_SOURCE_BYTES = 16 << 20, MOST_HEADERS = 2000 };

struct scan {
  const char *start; /* of relative paths */
  uint64_t hash;
  struct words directories, headers; /* headers by their real paths, in the order found */
};

static latune_status add_if_found(struct scan *scan, const char *directory, int directory_length,
                                  const char *name, bool *found) {
  char path[PATH_MAX], real[PATH_MAX];
  const bool is_relative = *name != '/' && directory_length && *directory != '/';
  snprintf(path, sizeof path, "%s/%.*s/%s", is_relative ? scan->start : "",
           *name == '/' ? 0 : directory_length, directory, name);
  *found = realpath(path, real);
  for (size_t i = 0; *found && i < scan->headers.count; i++)
    if (strcmp(scan->headers.items[i], real) == 0) return LATUNE_OK;
  if (*found && scan->headers.count == MOST_HEADERS)
    return FAIL(LATUNE_ERROR_FILE, "the source includes more than %d headers, which is the limit",
                MOST_HEADERS);
  return *found ? words_add(&scan->headers, real) : LATUNE_OK;
}

/* Conditions are not evaluated, so a header counts even where it is switched off. One that is not
 * found is the toolkit's, or else the compiler will say so. */
static latune_status scan_line(struct scan *scan, const char *path, const char *line) {
  char name[1024], opening[2];
  const char *slash = strrchr(path, '/');
  bool found = false;
  if (sscanf(line, " # include %1[\"<]%1023[^\">]", opening, name) != 2) return LATUNE_OK;
  if (*opening == '"')
    TRY(add_if_found(scan, slash ? path : ".", slash ? (int)(slash - path) : 1, name, &found));
  for (size_t i = 0; i < scan->directories.count && !found; i++)
    TRY(add_if_found(scan, scan->directories.items[i], (int)strlen(scan->directories.items[i]),
                     name, &found));
  return LATUNE_OK;
}

/* Hashes line by line, so that line ends do not count. Takes over `text`. */
static latune_status scan_text(struct scan *scan, const char *path, char *text) {
  latune_status status;
  CHECK(ALLOCATED(text));
  for (char *rest = text; rest;) {
    const char *line = next_line(&rest);
    if (*line) scan->hash = hash_text(scan->hash, line);
    CHECK(scan_line(scan, path, line));
  }
done:
  free(text);
  return status;
}

static latune_status read_options(struct scan *scan, const struct words *options) {
  for (size_t i = 0; i < options->count; i++) {
    const char *option = options->items[i];
    const size_t prefix = text_starts_with(option, "-I")                ? strlen("-I")
                          : text_starts_with(option, "--include-path=") ? strlen("--include-path=")
                                                                        : 0;
    if (prefix)
      TRY(words_add(&scan->directories, option + prefix));
    else
      scan->hash = hash_text(scan->hash, option);
  }
  return LATUNE_OK;
}

static latune_status scan_source(const struct problem *problem, struct scan *scan) {
  TRY(read_options(scan, &problem->options));
  TRY(scan_text(scan, problem->source.path ? problem->source.path : "source_text",
                strdup(problem->source.text)));
  for (size_t i = 0; i < scan->headers.count; i++) {
    char *text;
    TRY(text_file_read(scan->headers.items[i], LARGEST_SOURCE_BYTES, &text));
    TRY(scan_text(scan, scan->headers.items[i], text));
  }
  return LATUNE_OK;
}

latune_status hash_as_in_0_1(const struct problem *problem, int compiler_major, uint64_t *hash) {
  struct scan scan = {.start = problem->directory, .hash = HASH_START};
  const latune_status status = problem->launcher ? LATUNE_OK : scan_source(problem, &scan);
  const char *const expressions[] = {problem->constraints.count ? problem->constraints.items[0]
                                                                : NULL,
                                     problem->shared_bytes, problem->covers};
  *hash = problem->launcher ? hash_text(HASH_START, problem->version)
                            : hash_bytes(scan.hash, &compiler_major, sizeof compiler_major);
  for (size_t i = 0; i < COUNT_OF(expressions); i++)
    *hash = hash_text(*hash, expressions[i] ? expressions[i] : "");
  words_free(&scan.directories);
  words_free(&scan.headers);
  return status;
}
