#include "core/device/binary.h"

uint64_t binary_hash(const struct binary *binary) {
  uint64_t hash = hash_text(binary->facts.code_hash, binary->entry);
  for (size_t i = 0; i < binary->symbols.count; i++)
    hash = hash_text(hash, binary->symbols.items[i]);
  return hash;
}

void binary_pack(struct packet *packet, struct binary *binary) {
  PACKET_VALUE(packet, binary->status);
  packet_text(packet, &binary->log);
  packet_blob(packet, &binary->code, &binary->bytes);
  packet_text(packet, &binary->entry);
  packet_words(packet, &binary->symbols);
  packet_text(packet, &binary->unfilled);
  PACKET_ARRAY(packet, binary->parameters, binary->parameter_count);
  for (size_t i = 0; i < binary->parameter_count; i++) PACKET_VALUE(packet, binary->parameters[i]);
  PACKET_VALUE(packet, binary->result);
  PACKET_VALUE(packet, binary->facts);
  source_files_pack(packet, &binary->headers);
  PACKET_VALUE(packet, binary->max_block);
  PACKET_VALUE(packet, binary->mentions);
  PACKET_VALUE(packet, binary->compiler);
  PACKET_VALUE(packet, binary->compiler_major);
  PACKET_VALUE(packet, binary->compile_seconds);
}

void binary_free(struct binary *binary) {
  free(binary->log);
  free(binary->code);
  free(binary->entry);
  free(binary->unfilled);
  free(binary->parameters);
  words_free(&binary->symbols);
  source_files_free(&binary->headers);
  *binary = (struct binary){0};
}
