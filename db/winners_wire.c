/* Winners as bytes, for ranks of one job to send each other. */
#include "db/winners.h"

struct numbers {
  uint64_t source_hash;
  int32_t generation, processors;
  int64_t faulted;
};

enum { TEXTS = 6 };

latune_status winners_pack(const struct winner_list *list, char **packed, size_t *bytes) {
  struct text_builder builder;
  TRY(builder_open(&builder));
  for (size_t i = 0; i < list->count; i++) {
    const struct winner *w = &list->items[i];
    const struct numbers numbers = {w->source_hash, w->generation, w->processors, w->faulted};
    const char *texts[TEXTS] = {w->key.device,    w->key.kernel,  w->key.volume,
                                w->key.precision, w->key.variant, w->params};
    fwrite(&numbers, sizeof numbers, 1, builder.file);
    for (int t = 0; t < TEXTS; t++) fwrite(texts[t], strlen(texts[t]) + 1, 1, builder.file);
  }
  TRY(builder_finish(&builder, packed));
  *bytes = builder.length;
  return LATUNE_OK;
}

latune_status winners_unpack(char *packed, size_t bytes, struct winner_list *list) {
  for (char *at = packed; at < packed + bytes;) {
    struct numbers numbers;
    char *texts[TEXTS];
    memcpy(&numbers, at, sizeof numbers);
    at += sizeof numbers;
    for (int t = 0; t < TEXTS; t++) texts[t] = at, at += strlen(at) + 1;
    TRY(winner_list_add(list, &(struct winner){.key = {.device = texts[0],
                                                       .kernel = texts[1],
                                                       .volume = texts[2],
                                                       .precision = texts[3],
                                                       .variant = texts[4]},
                                               .params = texts[5],
                                               .source_hash = numbers.source_hash,
                                               .generation = numbers.generation,
                                               .processors = numbers.processors,
                                               .faulted = numbers.faulted}));
  }
  return LATUNE_OK;
}
