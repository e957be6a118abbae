/* The files that went into some code, each with a hash by which an edit shows. */
#pragma once

#include "core/base/packet.h"

/* It owns its paths. Zero is the empty list. */
struct source_files {
  struct source_file {
    char *path;
    uint64_t hash; /* as source_text_hash gives it */
  } * items;
  size_t count;
};

/* It tells the same edits as the hash by which a sweep finds its runs, so a sweep follows each. */
uint64_t source_text_hash(const char *text);

latune_status source_files_add(struct source_files *files, const char *path, uint64_t hash);

/* Replaces `to` by a copy. */
latune_status source_files_copy(const struct source_files *from, struct source_files *to);

/* Writes a list, or reads one into an empty list. */
void source_files_pack(struct packet *packet, struct source_files *files);
void source_files_free(struct source_files *files);
