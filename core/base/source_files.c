#include "core/base/source_files.h"

#include "core/base/source_hash.h"

uint64_t source_text_hash(const char *text) { return hash_lines(HASH_START, text); }

latune_status source_files_add(struct source_files *files, const char *path, uint64_t hash) {
  TRY(GROW(files->items, files->count));
  files->items[files->count] = (struct source_file){.hash = hash};
  TRY(text_set(&files->items[files->count].path, path));
  files->count++;
  return LATUNE_OK;
}

latune_status source_files_copy(const struct source_files *from, struct source_files *to) {
  source_files_free(to);
  for (size_t i = 0; i < from->count; i++)
    TRY(source_files_add(to, from->items[i].path, from->items[i].hash));
  return LATUNE_OK;
}

void source_files_pack(struct packet *packet, struct source_files *files) {
  PACKET_ARRAY(packet, files->items, files->count);
  for (size_t i = 0; i < files->count; i++) {
    packet_text(packet, &files->items[i].path);
    PACKET_VALUE(packet, files->items[i].hash);
  }
}

void source_files_free(struct source_files *files) {
  while (files->count) free(files->items[--files->count].path);
  free(files->items);
  files->items = NULL;
}
