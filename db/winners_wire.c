/* Winners as bytes, for ranks of one job to send each other. */
#include "db/winners.h"

enum { TEXTS = 7 };

latune_status winners_pack(const struct winner_list *list, char **packed, size_t *bytes) {
  struct text_builder builder;
  TRY(builder_open(&builder));
  struct winner_walk walk = {.list = list};
  for (const struct winner *w; (w = winner_next(&walk));) {
    const char *texts[TEXTS] = {w->key.device,  w->key.kernel, w->key.volume, w->key.precision,
                                w->key.variant, w->params,     w->description};
    fwrite(&w->facts, sizeof w->facts, 1, builder.file);
    for (int t = 0; t < TEXTS; t++) fwrite(texts[t], strlen(texts[t]) + 1, 1, builder.file);
  }
  TRY(builder_finish(&builder, packed));
  *bytes = builder.length;
  return LATUNE_OK;
}

latune_status winners_unpack(char *packed, size_t bytes, struct winner_list *list) {
  for (char *at = packed; at < packed + bytes;) {
    struct winner_facts facts;
    char *texts[TEXTS];
    memcpy(&facts, at, sizeof facts);
    at += sizeof facts;
    for (int t = 0; t < TEXTS; t++) texts[t] = at, at += strlen(at) + 1;
    const struct key key = {texts[0], texts[1], texts[2], texts[3], texts[4]};
    TRY(winner_list_add(list, &(struct winner){key, texts[5], texts[6], facts}));
  }
  return LATUNE_OK;
}
