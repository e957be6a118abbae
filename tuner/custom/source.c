#include "tuner/custom/source.h"

#include "core/files.h"

#include <limits.h>

enum { LARGEST_SOURCE_BYTES = 16 << 20, MOST_HEADERS = 2000 };

struct scan {
  struct source *source;
  struct words directories, headers; /* headers by their real paths, in the order found */
};

static latune_status add_if_found(struct scan *scan, const char *directory, int directory_length,
                                  const char *name, bool *found) {
  char path[PATH_MAX], real[PATH_MAX];
  snprintf(path, sizeof path, "%.*s/%s", *name == '/' ? 0 : directory_length, directory, name);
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
    if (*line) scan->source->hash = hash_text(scan->source->hash, line);
    scan->source->wants_block |=
        strstr(line, "BLOCK_X") || strstr(line, "BLOCK_Y") || strstr(line, "BLOCK_Z");
    CHECK(scan_line(scan, path, line));
  }
done:
  free(text);
  return status;
}

static latune_status read_options(struct scan *scan, const char *const *given) {
  struct source *source = scan->source;
  const char *slash = strrchr(source->path, '/');
  char own[PATH_MAX];
  for (; given && *given; given++) {
    const size_t prefix = strncmp(*given, "-I", 2) == 0                 ? 2
                          : strncmp(*given, "--include-path=", 15) == 0 ? 15
                                                                        : 0;
    if (prefix)
      TRY(words_add(&scan->directories, *given + prefix));
    else
      source->hash = hash_text(source->hash, *given);
    TRY(words_add(&source->options, *given));
  }
  snprintf(own, sizeof own, "-I%.*s", slash ? (int)(slash - source->path) + 1 : 1,
           slash ? source->path : ".");
  return words_add(&source->options, own);
}

latune_status source_load(const latune_kernel_options *options, struct source *source) {
  latune_status status;
  struct scan scan = {.source = source};
  *source = (struct source){.hash = HASH_START};
  CHECK(text_format(&source->path, "%s",
                    options->source_file ? options->source_file : "source_text"));
  CHECK(options->source_file ? text_file_read(source->path, LARGEST_SOURCE_BYTES, &source->text)
                             : text_format(&source->text, "%s", options->source_text));
  CHECK(read_options(&scan, options->compiler_options));
  CHECK(scan_text(&scan, source->path, strdup(source->text)));
  for (size_t i = 0; i < scan.headers.count; i++) {
    char *text;
    CHECK(text_file_read(scan.headers.items[i], LARGEST_SOURCE_BYTES, &text));
    CHECK(scan_text(&scan, scan.headers.items[i], text));
  }
done:
  words_free(&scan.directories);
  words_free(&scan.headers);
  return status;
}

void source_free(struct source *source) {
  free(source->path);
  free(source->text);
  words_free(&source->options);
}
