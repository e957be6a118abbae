#include "core/base/packet.h"

static void append(struct packet *packet, const void *value, size_t bytes) {
  if (!packet->failed && packet->bytes + bytes > packet->at) {
    char *larger = realloc(packet->data, packet->at = 2 * (packet->bytes + bytes));
    packet->failed = !larger;
    if (larger) packet->data = larger;
  }
  if (packet->failed || !bytes) return;
  memcpy(packet->data + packet->bytes, value, bytes);
  packet->bytes += bytes;
}

static bool has_left(struct packet *packet, size_t bytes) {
  packet->failed |= bytes > packet->bytes - packet->at;
  return !packet->failed;
}

void packet_bytes(struct packet *packet, void *value, size_t bytes) {
  if (!packet->reading) {
    append(packet, value, bytes);
  } else if (has_left(packet, bytes)) {
    memcpy(value, packet->data + packet->at, bytes);
    packet->at += bytes;
  } else {
    memset(value, 0, bytes);
  }
}

void packet_blob(struct packet *packet, char **data, size_t *bytes) {
  PACKET_VALUE(packet, *bytes);
  if (packet->reading) {
    *data = *bytes && has_left(packet, *bytes) ? malloc(*bytes) : NULL;
    packet->failed |= *bytes && !*data;
    if (!*data) *bytes = 0;
  }
  if (*bytes) packet_bytes(packet, *data, *bytes);
}

void packet_text(struct packet *packet, char **text) {
  size_t bytes = !packet->reading && *text ? strlen(*text) + 1 : 0;
  packet_blob(packet, text, &bytes);
  if (packet->reading && bytes) (*text)[bytes - 1] = '\0';
}

void packet_array(struct packet *packet, void *array_address, size_t *count, size_t element_bytes) {
  size_t wanted = *count;
  PACKET_VALUE(packet, wanted);
  if (!packet->reading) return;
  for (*count = 0; *count < wanted && has_left(packet, wanted); ++*count)
    if (array_grow(array_address, *count, element_bytes) != LATUNE_OK) {
      packet->failed = true;
      return;
    }
}

void packet_words(struct packet *packet, struct words *words) {
  PACKET_ARRAY(packet, words->items, words->count);
  for (size_t i = 0; i < words->count; i++) packet_text(packet, &words->items[i]);
}

latune_status packet_status(const struct packet *packet) {
  return packet->failed
             ? FAIL(LATUNE_ERROR_MEMORY, "out of host memory, or a message was cut short")
             : LATUNE_OK;
}

void packet_free(struct packet *packet) {
  free(packet->data);
  *packet = (struct packet){0};
}
