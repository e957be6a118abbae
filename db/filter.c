#include "db/filter.h"

#include <strings.h>

void filter_free(struct filter *filter) {
  words_free(&filter->devices);
  words_free(&filter->kernels);
  words_free(&filter->volumes);
  words_free(&filter->precisions);
  words_free(&filter->variants);
}

latune_status filter_add_kernels(struct filter *filter, const char *list) {
  while (*(list += strspn(list, ", "))) {
    size_t length = 0;
    for (int depth = 0; list[length] && (list[length] != ',' || depth > 0); length++)
      depth += (strchr("<(", list[length]) != NULL) - (strchr(">)", list[length]) != NULL);
    const char *next = list + length;
    while (list[length - 1] == ' ') length--;
    TRY(words_add_part(&filter->kernels, list, length));
    list = next;
  }
  return LATUNE_OK;
}

static bool allows(const struct words *words, const char *word) {
  return !words->count || words_contain(words, word);
}

/* A template's name stands for it with any arguments. */
static bool allows_kernel(const struct words *names, const char *kernel) {
  const size_t length = strcspn(kernel, "<");
  for (size_t i = 0; i < names->count; i++)
    if (strlen(names->items[i]) == length && strncasecmp(names->items[i], kernel, length) == 0)
      return true;
  return allows(names, kernel);
}

static bool allows_device(const struct words *parts, const char *device) {
  for (size_t i = 0; i < parts->count; i++)
    if (strcasestr(device, parts->items[i])) return true;
  return !parts->count;
}

/* An imported variant may have items that are not `name=value`. */
static bool has_item(const char *variant, const char *item) {
  for (size_t length; *variant; variant += length + !!variant[length]) {
    length = strcspn(variant, ",");
    if (length == strlen(item) && strncasecmp(variant, item, length) == 0) return true;
  }
  return false;
}

static bool allows_variant(const struct filter *filter, const char *variant) {
  const struct words *pairs = &filter->variants;
  for (size_t i = 0; i < pairs->count; i++) {
    char name[64];
    const size_t length = strcspn(pairs->items[i], "=");
    bool found = has_item(*variant ? variant : NO_VARIANT, pairs->items[i]);
    snprintf(name, sizeof name, "%.*s", (int)length, pairs->items[i]);
    for (char **pair = pairs->items; pair < pairs->items + pairs->count; pair++)
      if (strcspn(*pair, "=") == length && strncasecmp(*pair, name, length) == 0)
        found |= variant_has(variant, filter->defaults, name,
                             (*pair)[length] ? *pair + length + 1 : "1");
    if (!found) return false;
  }
  return true;
}

bool filter_allows(const struct filter *filter, const struct key *key) {
  return allows_device(&filter->devices, key->device) &&
         allows_kernel(&filter->kernels, key->kernel) && allows(&filter->volumes, key->volume) &&
         allows(&filter->precisions, key->precision) && allows_variant(filter, key->variant);
}
