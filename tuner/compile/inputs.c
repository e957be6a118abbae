#include "tuner/compile/inputs.h"

#include "core/base/files.h"
#include "core/base/source_hash.h"

#include <unistd.h>

enum { LARGEST_HEADER_BYTES = 64 << 20 };

void inputs_begin(const struct recipe *recipe, struct inputs *inputs) {
  *inputs =
      (struct inputs){.source_hash = HASH_START, .mentions = recipe_mentions(recipe, recipe->text)};
  if (recipe->is_generated) inputs->source_hash = hash_lines(HASH_START, recipe->text);
  for (size_t i = 0; i < recipe->options.count; i++)
    inputs->mentions |= recipe_mentions(recipe, recipe->options.items[i]);
}

/* `*text` is NULL, and the hash 0, for what cannot be read. */
static latune_status read_input(const struct recipe *recipe, const char *path, char **text,
                                uint64_t *hash) {
  char *whole;
  size_t bytes = 0;
  *text = NULL;
  TRY(text_format(&whole, "%s/%s", *path == '/' ? "" : recipe->directory, path));
  const latune_status status =
      access(whole, F_OK) == 0 ? file_read(whole, LARGEST_HEADER_BYTES, text, &bytes) : LATUNE_OK;
  free(whole);
  *hash = *text ? hash_bytes(HASH_START, *text, bytes) : 0;
  return status == LATUNE_ERROR_MEMORY ? status : LATUNE_OK;
}

latune_status inputs_add(const struct recipe *recipe, const char *path, struct inputs *inputs) {
  char *text;
  if (words_find(&inputs->paths, path) < inputs->paths.count) return LATUNE_OK;
  TRY(GROW(inputs->hashes, inputs->paths.count));
  TRY(read_input(recipe, path, &text, &inputs->hashes[inputs->paths.count]));
  if (text) {
    inputs->source_hash = hash_lines(hash_text(inputs->source_hash, basename(path)), text);
    inputs->mentions |= recipe_mentions(recipe, text);
  }
  const latune_status status =
      text ? source_files_add(&inputs->found, path, source_text_hash(text)) : LATUNE_OK;
  free(text);
  return status == LATUNE_OK ? words_add(&inputs->paths, path) : status;
}

latune_status inputs_check(const struct recipe *recipe, const struct inputs *inputs,
                           bool *unchanged) {
  *unchanged = true;
  for (size_t i = 0; *unchanged && i < inputs->paths.count; i++) {
    char *text;
    uint64_t hash;
    TRY(read_input(recipe, inputs->paths.items[i], &text, &hash));
    free(text);
    *unchanged = hash == inputs->hashes[i];
  }
  return LATUNE_OK;
}

void inputs_free(struct inputs *inputs) {
  words_free(&inputs->paths);
  free(inputs->hashes);
  source_files_free(&inputs->found);
  *inputs = (struct inputs){0};
}
