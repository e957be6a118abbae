#include "tuner/compile/inputs.h"

#include "core/base/files.h"
#include "core/device/cache.h"

#include <inttypes.h>
#include <unistd.h>

/* The layout of an entry. It changes with binary_pack, and with how a recipe is compiled. */
enum { ENTRY_FORMAT = 1, LARGEST_HEADER_BYTES = 64 << 20 };

uint64_t hash_lines(uint64_t hash, const char *text) {
  if (text_starts_with(text, "\xef\xbb\xbf")) text += 3;
  for (size_t length; *(text += strspn(text, "\r\n")); text += length) {
    length = strcspn(text, "\r\n");
    hash = hash_bytes(hash_bytes(hash, text, length), "", 1);
  }
  return hash;
}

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
  free(text);
  return words_add(&inputs->paths, path);
}

void inputs_free(struct inputs *inputs) {
  words_free(&inputs->paths);
  free(inputs->hashes);
  *inputs = (struct inputs){0};
}

latune_status entry_name(struct recipe *recipe, uint64_t extra, char name[ENTRY_NAME_BYTES]) {
  struct packet packet = {0};
  recipe_pack(&packet, recipe);
  const latune_status status = packet_status(&packet);
  const uint64_t hash =
      hash_bytes(hash_text(extra, LATUNE_VERSION_TEXT), packet.data, packet.bytes);
  snprintf(name, ENTRY_NAME_BYTES, "user%d-%016" PRIx64, ENTRY_FORMAT, hash);
  packet_free(&packet);
  return status;
}

static void pack_inputs(struct packet *packet, struct inputs *inputs) {
  size_t count = inputs->paths.count;
  packet_words(packet, &inputs->paths);
  PACKET_ARRAY(packet, inputs->hashes, count);
  for (size_t i = 0; i < count; i++) PACKET_VALUE(packet, inputs->hashes[i]);
}

latune_status entry_read(const char *name, const struct recipe *recipe, struct binary *binary,
                         bool *found) {
  latune_status status;
  struct packet packet = {.reading = true};
  struct inputs inputs = {0};
  *found = false;
  CHECK(cache_read(name, &packet.data, &packet.bytes));
  if (!packet.data) goto done;
  pack_inputs(&packet, &inputs);
  CHECK(packet_status(&packet));
  for (size_t i = 0; i < inputs.paths.count; i++) {
    char *text;
    uint64_t hash;
    CHECK(read_input(recipe, inputs.paths.items[i], &text, &hash));
    free(text);
    if (hash != inputs.hashes[i]) goto done;
  }
  binary_pack(&packet, binary);
  status = packet_status(&packet);
  *found = status == LATUNE_OK;
  if (!*found) binary_free(binary);
done:
  inputs_free(&inputs);
  packet_free(&packet);
  return status;
}

latune_status entry_write(const char *name, struct inputs *inputs, struct binary *binary) {
  struct packet packet = {0};
  pack_inputs(&packet, inputs);
  binary_pack(&packet, binary);
  latune_status status = packet_status(&packet);
  if (status == LATUNE_OK) status = cache_write(name, packet.data, packet.bytes);
  packet_free(&packet);
  return status;
}
