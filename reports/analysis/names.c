#include "reports/analysis/names.h"

#include <inttypes.h>
#include <stdio.h>

const char *short_name(const char *kernel, char text[128]) {
  snprintf(text, 128, "%.*s", (int)MIN(kernel_stem_length(kernel), 127), kernel);
  return text;
}

/* A plain name has no hyphen, so it cannot be another name with its hash. The prefix keeps clear of
 * the names that Windows reserves, such as aux. */
latune_status add_page_name(struct words *names, const char *kernel) {
  enum { LONGEST = 64 };
  static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789_";
  const size_t length = kernel_stem_length(kernel);
  char name[LONGEST + 48] = "kernel-", *end = name + strlen(name);
  for (const char *at = kernel; at < kernel + MIN(length, LONGEST); at++)
    *end++ = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : strchr(plain, *at) ? *at : '_');
  if (length <= LONGEST && strspn(kernel, plain) == length) return words_add(names, name);
  end += sprintf(end, "-%08" PRIx64, hash_bytes(HASH_START, kernel, length) >> 32);
  for (size_t copy = 2; words_find(names, name) < names->count; copy++) sprintf(end, "-%zu", copy);
  return words_add(names, name);
}

const char *key_anchor(const struct key *key, char text[24]) {
  const char *const parts[] = {key->kernel, key->volume, key->precision, key->variant};
  uint64_t hash = HASH_START;
  for (size_t i = 0; i < COUNT_OF(parts); i++) hash = hash_text(hash, parts[i]);
  snprintf(text, 24, "key-%016" PRIx64, hash);
  return text;
}

const char *short_volume(const char *volume, char text[32]) {
  const size_t length = strcspn(volume, "x"), part = length + 1;
  if (length > 6 || strlen(volume) <= 3 * part || strncmp(volume, volume + part, 2 * part) != 0 ||
      strchr(volume + 3 * part, 'x'))
    return volume;
  const char *time = volume + 3 * part;
  const bool equal = strlen(time) == length && strncmp(time, volume, length) == 0;
  snprintf(text, 32, "%.*s^%s%.12s", (int)length, volume, equal ? "4" : "3x", equal ? "" : time);
  return text;
}

const char *plot_subject(const struct key *key, bool volume, char text[256]) {
  char extents[32];
  const char *const parts[] = {key->kernel, volume ? short_volume(key->volume, extents) : "",
                               key->precision, key->variant};
  size_t at = 0;
  *text = '\0';
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    if (*parts[i] && strcmp(parts[i], "unknown") != 0)
      at += (size_t)snprintf(text + at, 256 - at, "%s%.*s", at ? " " : "", i ? 60 : 48, parts[i]);
  return text;
}

const char *kin_subject(const struct key *key, char text[256]) {
  struct key kin = *key;
  char variant[64];
  snprintf(variant, sizeof variant, "%.*s", (int)variant_length_without_problem(key->variant),
           key->variant);
  kin.variant = variant;
  return plot_subject(&kin, false, text);
}
