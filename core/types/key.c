#include "core/types/key.h"

#include "core/base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

latune_status key_make(const char *device, const char *kernel, const char *volume,
                       const char *precision, const char *variant, struct key *key) {
  *key = (struct key){strdup(device), strdup(kernel), strdup(volume), strdup(precision),
                      strdup(variant)};
  if (key->device && key->kernel && key->volume && key->precision && key->variant) return LATUNE_OK;
  key_free(key);
  return FAIL_MEMORY();
}

latune_status key_copy(const struct key *from, struct key *to) {
  return key_make(from->device, from->kernel, from->volume, from->precision, from->variant, to);
}

void key_free(struct key *key) {
  free(key->device);
  free(key->kernel);
  free(key->volume);
  free(key->precision);
  free(key->variant);
  *key = (struct key){0};
}

static int compare_but_device(const struct key *a, const struct key *b) {
  int order = strcmp(a->kernel, b->kernel);
  if (!order) order = strcmp(a->volume, b->volume);
  if (!order) order = strcmp(a->precision, b->precision);
  return order ? order : strcmp(a->variant, b->variant);
}

int key_compare(const struct key *a, const struct key *b) {
  const int order = compare_but_device(a, b);
  return order ? order : strcmp(a->device, b->device);
}

bool key_equal_but_device(const struct key *a, const struct key *b) {
  return compare_but_device(a, b) == 0;
}

size_t kernel_stem_length(const char *kernel) { return *kernel ? 1 + strcspn(kernel + 1, "<") : 0; }

int kernels_compare_stems(const char *a, const char *b) {
  const size_t first = kernel_stem_length(a), second = kernel_stem_length(b);
  const int order = memcmp(a, b, MIN(first, second));
  return order ? order : COMPARE(first, second);
}

const char *problem_id(const char *description, char id[PROBLEM_ID_BYTES]) {
  snprintf(id, PROBLEM_ID_BYTES, "%012llx",
           (unsigned long long)(hash_text(HASH_START, description) >> 16));
  return id;
}

/* The problem's pair comes last, since a user's kernel has no others but `cache` and `objective`.
 */
size_t variant_length_without_problem(const char *variant) {
  const char *pair = strstr(variant, "," PROBLEM_PAIR "=");
  return pair                                          ? (size_t)(pair - variant)
         : text_starts_with(variant, PROBLEM_PAIR "=") ? 0
                                                       : strlen(variant);
}

int variants_compare_but_problem(const char *a, const char *b) {
  const size_t first = variant_length_without_problem(a),
               second = variant_length_without_problem(b);
  const int order = strncmp(a, b, MIN(first, second));
  return order ? order : COMPARE(first, second);
}

bool key_is_kin(const struct key *a, const struct key *b) {
  return strcmp(a->kernel, b->kernel) == 0 && strcmp(a->precision, b->precision) == 0 &&
         variants_are_kin(a->variant, b->variant);
}

double volume_size(const char *volume) {
  double size = 1;
  for (char *at = (char *)volume; *at;)
    if (isdigit((unsigned char)*at))
      size *= (double)strtoull(at, &at, 10);
    else
      at++;
  return size;
}

double key_volume_distance(const struct key *a, const struct key *b) {
  return fabs(log2(fmax(volume_size(a->volume), 1) / fmax(volume_size(b->volume), 1)));
}

const char *key_format(const struct key *key, char *text, size_t bytes) {
  const bool known = strcmp(key->precision, "unknown") != 0;
  snprintf(text, bytes, "%s %s%s%s%s%s", key->kernel, key->volume, known ? " " : "",
           known ? key->precision : "", *key->variant ? " " : "", key->variant);
  return text;
}

/* The value that a variant gives `name`, up to a comma or its end; or NULL. */
static const char *find_value(const char *variant, const char *name) {
  const size_t length = strlen(name);
  for (const char *at = variant; *at; at += strcspn(at, ","), at += *at == ',')
    if (strncasecmp(at, name, length) == 0 && at[length] == '=') return at + length + 1;
  return NULL;
}

void variant_remove(char *variant, const char *name) {
  for (char *pair = variant, *end; *pair; pair = end + !!*end) {
    end = pair + strcspn(pair, ",");
    if (!text_starts_with(pair, name) || pair[strlen(name)] != '=') continue;
    if (*end)
      end++;
    else if (pair > variant)
      pair--;
    memmove(pair, end, strlen(end) + 1);
    return;
  }
}

bool variant_has(const char *variant, const char *defaults, const char *name, const char *value) {
  const char *found = find_value(variant, name);
  if (!found) found = find_value(defaults, name);
  return found && strcspn(found, ",") == strlen(value) &&
         strncasecmp(found, value, strlen(value)) == 0;
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const struct variant_pair *)a)->name, ((const struct variant_pair *)b)->name);
}

latune_status variant_make(struct variant_pair *pairs, size_t count, const char *defaults,
                           char **variant) {
  qsort(pairs, count, sizeof *pairs, by_name);
  TRY(ALLOCATED(*variant = strdup("")));
  for (size_t i = 0; i < count; i++) {
    if (!pairs[i].value || variant_has("", defaults, pairs[i].name, pairs[i].value)) continue;
    char *shorter = *variant;
    const latune_status status = text_format(variant, "%s%s%s=%s", shorter, *shorter ? "," : "",
                                             pairs[i].name, pairs[i].value);
    free(shorter);
    TRY(status);
  }
  return LATUNE_OK;
}
