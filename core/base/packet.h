/* Data as bytes, for a worker process or a cache file of the same build. A function that passes
 * each member of a struct through a packet serves for both writing and reading it. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"

/* Zero is an empty packet to write. After a failure nothing more is written, and reads give zeros,
 * so it is enough to look at packet_status once. */
struct packet {
  char *data;
  size_t bytes, at; /* `at` is the next byte to read, or while writing the capacity */
  bool reading, failed;
};

/* Each appends the value, or reads it. What is read is allocated, and is the caller's to free. */
void packet_bytes(struct packet *packet, void *value, size_t bytes);
#define PACKET_VALUE(packet, value) packet_bytes(packet, &(value), sizeof(value))
void packet_text(struct packet *packet, char **text); /* which may be NULL */
void packet_blob(struct packet *packet, char **data, size_t *bytes);
void packet_words(struct packet *packet, struct words *words);

/* Passes an array's count. Reading makes that many zeroed elements, as GROW would. */
void packet_array(struct packet *packet, void *array_address, size_t *count, size_t element_bytes);
#define PACKET_ARRAY(packet, array, count) packet_array(packet, &(array), &(count), sizeof *(array))

/* Turns a written packet into one to read from its start. */
static inline void packet_rewind(struct packet *packet) { packet->reading = true, packet->at = 0; }

latune_status packet_status(const struct packet *packet);
void packet_free(struct packet *packet);
