/* A header's text. Names from a database become identifiers of letters, digits and underscores, or
 * string literals. None goes into a comment. */
#include "core/base/embedded.h"
#include "core/base/words.h"
#include "core/types/objective.h"
#include "formats/header/header.h"

#include <inttypes.h>

extern const struct embedded_file format_files[];

static const char alphanumerics[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/* Adds the identifier that is most like `text` and not yet in the list. */
static latune_status add_identifier(struct words *names, const char *text) {
  enum { LONGEST = 100 };
  char name[LONGEST + 24];
  size_t length = 0;
  for (; *text && length < LONGEST; text++) {
    if (strchr(alphanumerics, *text))
      name[length++] = *text;
    else if (length && name[length - 1] != '_')
      name[length++] = '_';
  }
  length -= length && name[length - 1] == '_';
  name[length] = '\0';
  for (size_t copy = 2; words_find(names, name) < names->count; copy++)
    snprintf(name + length, sizeof name - length, "_%zu", copy);
  return words_add(names, name);
}

/* An octal escape has at most three digits, so it cannot swallow what follows. */
static void print_literal(FILE *file, const char *text) {
  fputc('"', file);
  for (; *text; text++)
    if (strchr(alphanumerics, *text) || strchr(" _-+=.,:()<>@", *text))
      fputc(*text, file);
    else
      fprintf(file, "\\%03o", (unsigned char)*text);
  fputc('"', file);
}

static void print_value(FILE *file, enum header_type type, const struct knob_value *value) {
  const bool is_boolean = *value->json == 't' || *value->json == 'f';
  if (type == HEADER_TEXT)
    print_literal(file, value->label);
  else if (is_boolean)
    fputc(*value->json == 't' ? '1' : '0', file);
  else if (type == HEADER_REAL)
    fprintf(file, "%.17e", value->number);
  else
    fprintf(file, "%lld", strtoll(value->json, NULL, 10));
}

/* The default is what any other size would get anyway. */
static bool suits_other_sizes(const struct header_group *group, const struct header_row *row) {
  return row->suits_other_sizes ||
         (group->has_default &&
          memcmp(row->values, group->fallback.values, sizeof row->values) == 0);
}

static void print_row(FILE *file, const struct header_group *group, const struct header_row *row,
                      size_t extent_count) {
  unsigned long long extents[HEADER_MOST_EXTENTS];
  header_extents(row->key.volume ? row->key.volume : "", extents);
  fputs("    {", file);
  print_literal(file, row->key.device ? row->key.device : "");
  for (size_t d = 0; d < extent_count; d++) fprintf(file, ", %s%lluu", d ? "" : "{", extents[d]);
  fprintf(file, "}, %d", suits_other_sizes(group, row));
  for (size_t k = 0; k < group->knobs.knob_count; k++) {
    const size_t value = row->values[k] ? row->values[k] : group->fallback.values[k];
    fputs(", ", file);
    print_value(file, group->types[k], &group->knobs.knobs[k].values[value - 1]);
  }
  fputs("},\n", file);
}

static latune_status print_members(FILE *file, const struct header_group *group) {
  static const char *const type_names[] = {"int ", "long long ", "double ", "const char *"};
  latune_status status = LATUNE_OK;
  struct words names = {0};
  for (size_t k = 0; k < group->knobs.knob_count; k++) {
    CHECK(add_identifier(&names, group->knobs.knobs[k].name));
    fprintf(file, "  %sknob_%s;\n", type_names[group->types[k]], names.items[k]);
  }
done:
  words_free(&names);
  return status;
}

static size_t count_extents(const struct header_group *group) {
  unsigned long long extents[HEADER_MOST_EXTENTS];
  size_t most = 1;
  for (size_t i = 0; i < group->row_count; i++) {
    const size_t count = header_extents(group->rows[i].key.volume, extents);
    most = MAX(most, count);
  }
  return most;
}

static void print_ranges(FILE *file, const struct header_group *group, const char *name) {
  if (!group->range_row_count) return;
  const size_t count = count_extents(group);
  fprintf(file, "\nstatic const tuned_knobs_%s tuned_ranges_%s[] = {\n", name, name);
  for (size_t i = 0; i <= group->range_row_count; i++)
    print_row(file, group, i ? &group->range_rows[i - 1] : &group->fallback, count);
  fputs("};\n", file);
}

/* The template's marks are a dollar and a letter: Name, Members, Rows, the ranGes' table, the Table
 * that holds the ranges, the extents' Count, and the extents as Parameters and as Arguments. */
static latune_status print_group(FILE *file, const struct header_group *group, const char *name) {
  const size_t count = count_extents(group);
  for (const char *at = embedded_text(format_files, "formats/header/templates/kernel.h.in"); *at;
       at++) {
    if (*at != '$') {
      fputc(*at, file);
      continue;
    }
    const char mark = *++at;
    if (mark == 'N') fputs(name, file);
    if (mark == 'C') fprintf(file, "%zu", count);
    if (mark == 'G') print_ranges(file, group, name);
    if (mark == 'T') fputs(group->range_row_count ? "ranges" : "table", file);
    if (mark == 'M') TRY(print_members(file, group));
    for (size_t i = 0; mark == 'R' && i <= group->row_count; i++)
      print_row(file, group, i ? &group->rows[i - 1] : &group->fallback, count);
    for (size_t d = 0; (mark == 'P' || mark == 'A') && d < count; d++)
      fprintf(file, "%s%sextent_%zu", d ? ", " : "", mark == 'P' ? "unsigned long long " : "", d);
  }
  return LATUNE_OK;
}

/* An objective's signs are spelt out, so that `time/N` and `time*N` keep a name each. */
static latune_status add_pair(struct words *parts, const char *pair) {
  static const char signs[] = "*/+-()";
  static const char *const words[] = {"times", "per", "plus", "minus", "open", "close"};
  if (!text_starts_with(pair, OBJECTIVE_PAIR "=") || strstr(pair, "=energy-within-"))
    return words_add(parts, pair);
  for (;; pair++) {
    TRY(words_add_part(parts, pair, strcspn(pair, signs)));
    pair += strcspn(pair, signs);
    if (!*pair) return LATUNE_OK;
    TRY(words_add(parts, words[strchr(signs, *pair) - signs]));
  }
}

static latune_status add_group_name(struct words *names, const struct key *key) {
  latune_status status;
  struct words parts = {0}, pairs = {0};
  char *text = NULL;
  CHECK(words_add(&parts, key->kernel));
  if (strcmp(key->precision, "unknown") != 0) CHECK(words_add(&parts, key->precision));
  CHECK(words_split(&pairs, key->variant, ","));
  for (size_t i = 0; i < pairs.count; i++)
    if (!text_starts_with(pairs.items[i], PROBLEM_PAIR "="))
      CHECK(add_pair(&parts, pairs.items[i]));
  CHECK(words_join(&parts, " ", &text));
  CHECK(add_identifier(names, text));
done:
  free(text);
  words_free(&pairs);
  words_free(&parts);
  return status;
}

/* The guard is a hash of the tables, so a program may include the headers of several kernels. */
latune_status header_write(const struct header *header, FILE *file) {
  latune_status status = LATUNE_OK;
  struct text_builder builder;
  struct words names = {0};
  char *body;
  TRY(builder_open(&builder));
  for (size_t i = 0; i < header->count && status == LATUNE_OK; i++) {
    status = add_group_name(&names, &header->groups[i].key);
    if (status == LATUNE_OK) status = print_group(builder.file, &header->groups[i], names.items[i]);
  }
  words_free(&names);
  TRY(builder_finish(&builder, &body));
  const uint64_t guard = hash_text(HASH_START, body);
  if (status == LATUNE_OK)
    fprintf(file,
            "%s#ifndef TUNED_%016" PRIX64 "\n#define TUNED_%016" PRIX64
            "\n\n#include <string.h>\n%s\n#endif\n",
            embedded_text(format_files, "formats/header/templates/opening.h.in"), guard, guard,
            body);
  free(body);
  return status;
}
