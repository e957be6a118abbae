#include "tuner/compile/recipe.h"

#include <inttypes.h>

/* Kernel Tuner's unrolling factors are constants in the recipe, and are given as macros here. */
latune_status recipe_flags(const struct recipe *recipe, struct words *flags) {
  TRY(words_extend(flags, &recipe->settings));
  for (size_t i = 0; i < recipe->constants.count; i++) {
    char name[128], value[32];
    if (sscanf(recipe->constants.items[i], "constexpr int %127s = %31[-0-9]", name, value) == 2)
      TRY(words_format(flags, "-D%s=%s", name, value));
  }
  return LATUNE_OK;
}

unsigned recipe_mentions(const struct recipe *recipe, const char *text) {
  unsigned groups = 0;
  for (size_t group = 0; group < recipe->probes.count; group++)
    for (const char *names = recipe->probes.items[group]; *names; names += *names == ',') {
      char name[80];
      snprintf(name, sizeof name, "%.*s", (int)strcspn(names, ","), names);
      groups |= identifier_find(text, name) ? 1U << group : 0;
      names += strcspn(names, ",");
    }
  return groups;
}

#define STRINGS_OF(r)                                                                              \
  { &(r)->tool, &(r)->directory, &(r)->path, &(r)->text, &(r)->name }
#define LISTS_OF(r)                                                                                \
  { &(r)->options, &(r)->settings, &(r)->constants, &(r)->symbols, &(r)->probes }

void recipe_pack(struct packet *packet, struct recipe *recipe) {
  char **const strings[] = STRINGS_OF(recipe);
  struct words *const lists[] = LISTS_OF(recipe);
  PACKET_VALUE(packet, recipe->language);
  PACKET_VALUE(packet, recipe->by_nvcc);
  PACKET_VALUE(packet, recipe->as_cxx);
  PACKET_VALUE(packet, recipe->is_generated);
  PACKET_VALUE(packet, recipe->arch);
  for (size_t i = 0; i < COUNT_OF(strings); i++) packet_text(packet, strings[i]);
  for (size_t i = 0; i < COUNT_OF(lists); i++) packet_words(packet, lists[i]);
}

void recipe_free(struct recipe *recipe) {
  char **const strings[] = STRINGS_OF(recipe);
  struct words *const lists[] = LISTS_OF(recipe);
  for (size_t i = 0; i < COUNT_OF(strings); i++) free(*strings[i]);
  for (size_t i = 0; i < COUNT_OF(lists); i++) words_free(lists[i]);
  *recipe = (struct recipe){0};
}
