#include "advise/capture/signature.h"

/* From the C++ runtime. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

static int nesting(char letter) {
  return (letter == '(' || letter == '<') - (letter == ')' || letter == '>');
}

/* Cuts the parameters off the end of a function's text. */
static latune_status take_parameters(char *text, struct words *parameters) {
  char *list = text + strlen(text);
  for (int depth = 0; list > text && (depth += (list[-1] == ')') - (list[-1] == '('));) list--;
  if (list == text || list[-1] != '(') return LATUNE_OK;
  list[-1] = list[strlen(list) - 1] = '\0';
  for (const char *start = list, *end; *start; start = end + strspn(end, ", ")) {
    int depth = 0;
    for (end = start; *end && (*end != ',' || depth); end++) depth += nesting(*end);
    TRY(words_add_part(parameters, start, (size_t)(end - start)));
  }
  return LATUNE_OK;
}

/* Only a template's symbol tells what it returns, which for a kernel is void under some name. */
static const char *without_result(const char *text) {
  const char *name = text;
  int depth = 0;
  for (const char *at = text; *at; at++) {
    depth += nesting(*at);
    if (*at == ' ' && !depth) name = at + 1;
  }
  return name;
}

latune_status signature_read(const char *symbol, struct signature *signature) {
  latune_status status = LATUNE_OK;
  char *text =
      text_starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, &(int){0}) : NULL;
  *signature = (struct signature){0};
  if (text && text_ends_with(text, ")")) CHECK(take_parameters(text, &signature->parameters));
  CHECK(text_set(&signature->name, text ? without_result(text) : symbol));
done:
  free(text);
  return status;
}

void signature_free(struct signature *signature) {
  free(signature->name);
  words_free(&signature->parameters);
}

/* The names that differ from latune's own. */
static const char *const spellings[][2] = {
    {"unsigned char", "uchar"},      {"signed char", "char"},    {"unsigned short", "ushort"},
    {"unsigned int", "uint"},        {"unsigned long", "ulong"}, {"long long", "long"},
    {"unsigned long long", "ulong"}, {"__half", "half"},         {"__half2", "half2"},
    {"__nv_bfloat16", "bfloat16"}};

static bool cut_ending(char *text, const char *ending) {
  const bool has_it = text_ends_with(text, ending);
  if (has_it) text[strlen(text) - strlen(ending)] = '\0';
  return has_it;
}

struct plain_type signature_type(const struct signature *signature, size_t parameter) {
  struct plain_type type = {0};
  char text[64];
  if (parameter >= signature->parameters.count ||
      snprintf(text, sizeof text, "%s", signature->parameters.items[parameter]) >= (int)sizeof text)
    return type;
  type.is_pointer = cut_ending(text, "*");
  cut_ending(text, " volatile");
  type.is_constant = cut_ending(text, " const");
  const char *name = text;
  for (size_t i = 0; i < COUNT_OF(spellings); i++)
    if (strcmp(text, spellings[i][0]) == 0) name = spellings[i][1];
  type.is_known = element_parse(name, &type.element, &type.lanes) == LATUNE_OK;
  return type;
}

/* A symbol has the identifiers of its name as they are, but not C++'s own words among the
 * template's arguments. */
latune_status signature_add_clue(const char *name, struct words *words) {
  const char *end = name + strcspn(name, "<"), *start = end;
  while (start > name && !strchr(":, ()>", start[-1])) start--;
  return start < end ? words_add_part(words, start, (size_t)(end - start)) : words_add(words, "_Z");
}
