#include "kernels/profile.h"

#include "core/base/files.h"
#include "core/base/parsing.h"
#include "core/base/text.h"
#include "core/base/words.h"
#include "kernels/selection.h"

#include <inttypes.h>
#include <limits.h>
#include <strings.h>

enum { LARGEST_FILE_BYTES = 16 << 20, MOST_CASES = 10000 };

latune_status profile_add(struct profile *profile, const struct operation_case *c, uint64_t calls) {
  size_t i = 0;
  while (i < profile->count && memcmp(&profile->entries[i].c, c, sizeof *c) != 0) i++;
  if (i == profile->count) {
    if (i == MOST_CASES)
      return FAIL(LATUNE_ERROR_FILE, "there are more than %d keys, which is the limit", MOST_CASES);
    TRY(GROW(profile->entries, profile->count));
    profile->entries[profile->count++].c = *c;
  }
  profile->entries[i].calls += calls;
  return LATUNE_OK;
}

static latune_status print_lines(const struct profile *profile, FILE *file) {
  fputs("kernel\tvolume\tprecision\tvariant\tcalls\n", file);
  for (size_t i = 0; i < profile->count; i++) {
    struct key key;
    TRY(case_key(&profile->entries[i].c, "", false, NULL, &key));
    fprintf(file, "%s\t%s\t%s\t%s\t%" PRIu64 "\n", key.kernel, key.volume, key.precision,
            key.variant, profile->entries[i].calls);
    key_free(&key);
  }
  return LATUNE_OK;
}

latune_status profile_append(const struct profile *profile, const char *path) {
  struct text_builder builder;
  char *text;
  TRY(builder_open(&builder));
  latune_status status = print_lines(profile, builder.file);
  TRY(builder_finish(&builder, &text));
  if (status == LATUNE_OK) status = file_append(path, text, strlen(text));
  free(text);
  return status;
}

static latune_status read_words(const struct words *words, struct selection *selection,
                                long long *calls) {
  if (words->count < 3)
    return FAIL(LATUNE_ERROR_ARGUMENT, "a line needs a kernel, a volume and a precision");
  TRY(selection_add_operations(selection, words->items[0]));
  TRY(selection_add_volumes(selection, words->items[1]));
  TRY(selection_add_values(selection, AXIS_PRECISION, words->items[2]));
  for (size_t i = 3; i < words->count; i++)
    if (i + 1 == words->count && strchr("+-0123456789", *words->items[i]))
      TRY(parse_integer(words->items[i], "the call count", 0, LLONG_MAX, calls));
    else
      TRY(selection_add_variants(selection, words->items[i]));
  return LATUNE_OK;
}

/* No name has a separator or a quote in it, so it does not matter which of them a spreadsheet
 * chose. */
static latune_status read_line(char *line, struct profile *profile) {
  latune_status status;
  struct words words = {0};
  struct selection selection = {0};
  struct case_list cases = {0};
  long long calls = 1;
  line[strcspn(line, "#")] = '\0';
  CHECK(words_split(&words, line, " \t,;\""));
  if (!words.count || strcasecmp(words.items[0], "kernel") == 0) goto done;
  CHECK(read_words(&words, &selection, &calls));
  CHECK(selection_expand(&selection, &cases));
  if (!cases.count)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "%s does not offer that mix of precisions", words.items[0]));
  for (size_t i = 0; i < cases.count; i++)
    CHECK(profile_add(profile, &cases.items[i], (uint64_t)calls));
done:
  free(cases.items);
  selection_free(&selection);
  words_free(&words);
  return status;
}

latune_status profile_parse(char *text, struct profile *profile) {
  for (size_t number = 1; text; number++) {
    const latune_status status = read_line(next_line(&text), profile);
    if (status != LATUNE_OK) return FAIL(status, "line %zu: %s", number, error_message());
  }
  return LATUNE_OK;
}

latune_status profile_read(const char *path, struct profile *profile) {
  latune_status status = LATUNE_OK;
  char *text;
  TRY(text_file_read(path, LARGEST_FILE_BYTES, &text));
  if (profile_parse(text, profile) != LATUNE_OK)
    CHECK(FAIL(LATUNE_ERROR_FILE, "%s, %s", path, error_message()));
  if (!profile->count)
    CHECK(FAIL(LATUNE_ERROR_FILE,
               "%s lists no keys; LATUNE_PROFILE=FILE makes a program write them", path));
done:
  free(text);
  return status;
}

latune_status profile_read_cases(const char *path, struct case_list *cases) {
  latune_status status;
  struct profile profile = {0};
  *cases = (struct case_list){0};
  CHECK(profile_read(path, &profile));
  CHECK(NEW(cases->items, profile.count));
  for (; cases->count < profile.count; cases->count++)
    cases->items[cases->count] = profile.entries[cases->count].c;
done:
  free(profile.entries);
  return status;
}
