#include "tuner/compile/binary_cache.h"

#include "core/device/cache.h"

#include <inttypes.h>

/* The layout of an entry. It changes with binary_pack, and with how a recipe is compiled. */
enum { ENTRY_FORMAT = 5 };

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
  bool unchanged;
  *found = false;
  CHECK(cache_read(name, &packet.data, &packet.bytes));
  if (!packet.data) goto done;
  pack_inputs(&packet, &inputs);
  CHECK(packet_status(&packet));
  CHECK(inputs_check(recipe, &inputs, &unchanged));
  if (!unchanged) goto done;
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
