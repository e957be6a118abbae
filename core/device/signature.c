#include "core/device/signature.h"

#include <dlfcn.h>

/* The C++ runtime is loaded only now, so that neither the library nor a worker depends on it. It
 * stays loaded. */
static char *demangle(const char *symbol) {
  void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
  char *(*function)(const char *, char *, size_t *, int *) =
      runtime ? dlsym(runtime, "__cxa_demangle") : NULL;
  return function ? function(symbol, NULL, NULL, &(int){0}) : NULL;
}

static int nesting(char letter) {
  return (letter == '(' || letter == '<') - (letter == ')' || letter == '>');
}

/* Cuts the parameters off the end of a function's text. It gives none if a type has a comparison,
 * whose sign is like a bracket. */
static latune_status take_parameters(char *text, struct words *parameters) {
  char *list = text + strlen(text);
  for (int depth = 0; list > text && (depth += (list[-1] == ')') - (list[-1] == '('));) list--;
  if (list == text || list[-1] != '(') return LATUNE_OK;
  list[-1] = list[strlen(list) - 1] = '\0';
  for (const char *start = list, *end; *start; start = end + strspn(end, ", ")) {
    int depth = 0;
    for (end = start; *end && (*end != ',' || depth); end++) depth += nesting(*end);
    if (depth) return words_free(parameters), LATUNE_OK;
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

latune_status signature_parse(char *text, struct signature *signature) {
  *signature = (struct signature){0};
  if (text_ends_with(text, ")")) TRY(take_parameters(text, &signature->parameters));
  return text_set(&signature->name, without_result(text));
}

latune_status signature_read(const char *symbol, struct signature *signature) {
  char *text = text_starts_with(symbol, "_Z") ? demangle(symbol) : NULL;
  *signature = (struct signature){0};
  const latune_status status =
      text ? signature_parse(text, signature) : text_set(&signature->name, symbol);
  free(text);
  return status;
}

void signature_free(struct signature *signature) {
  free(signature->name);
  words_free(&signature->parameters);
}

/* Each type's name in C++, and latune's for its element. */
static const char *const numbers[][2] = {{"bool", "bool"},
                                         {"_Bool", "bool"},
                                         {"char", "char"},
                                         {"signed char", "char"},
                                         {"unsigned char", "uchar"},
                                         {"short", "short"},
                                         {"unsigned short", "ushort"},
                                         {"int", "int"},
                                         {"unsigned int", "uint"},
                                         {"long", "long"},
                                         {"unsigned long", "ulong"},
                                         {"long long", "long"},
                                         {"unsigned long long", "ulong"},
                                         {"float", "float"},
                                         {"double", "double"},
                                         {"long double", "longdouble"},
                                         {"_Float16", "half"},
                                         {"__fp16", "half"},
                                         {"__half", "half"},
                                         {"__bf16", "bfloat16"},
                                         {"__nv_bfloat16", "bfloat16"},
                                         {"__nv_fp8_e4m3", "float8_e4m3"},
                                         {"__nv_fp8_e5m2", "float8_e5m2"}};

/* The same for CUDA's vectors, whose lanes take the place of `#`. */
static const char *const vectors[][2] = {{"char#", "char"},
                                         {"uchar#", "uchar"},
                                         {"short#", "short"},
                                         {"ushort#", "ushort"},
                                         {"int#", "int"},
                                         {"uint#", "uint"},
                                         {"long#", "long"},
                                         {"ulong#", "ulong"},
                                         {"longlong#", "long"},
                                         {"ulonglong#", "ulong"},
                                         {"float#", "float"},
                                         {"double#", "double"},
                                         {"__half#", "half"},
                                         {"__nv_bfloat16#", "bfloat16"},
                                         {"__nv_fp8x#_e4m3", "float8_e4m3"},
                                         {"__nv_fp8x#_e5m2", "float8_e5m2"}};

static bool cut_ending(char *text, const char *ending) {
  const bool has_it = text_ends_with(text, ending);
  if (has_it) text[strlen(text) - strlen(ending)] = '\0';
  return has_it;
}

/* Gives latune's name for the element, or NULL. */
static const char *find_element(const char *name, size_t *lanes) {
  *lanes = 1;
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    if (strcmp(name, numbers[i][0]) == 0) return numbers[i][1];
  for (size_t i = 0; i < COUNT_OF(vectors); i++) {
    const size_t stem = strcspn(vectors[i][0], "#");
    if (strncmp(name, vectors[i][0], stem) != 0 || name[stem] < '1' || name[stem] > '4' ||
        strcmp(name + stem + 1, vectors[i][0] + stem + 1) != 0)
      continue;
    *lanes = (size_t)(name[stem] - '0');
    return vectors[i][1];
  }
  return NULL;
}

/* Gives the type of a complex number's parts, or NULL. A class of the user's that is called complex
 * may hold anything, so only the libraries' count. */
static char *complex_part(char *text) {
  static const char *const libraries[] = {"std::", "cuda::std::", "thrust::", "c10::"};
  char *name = strstr(text, "::complex<");
  if (cut_ending(text, " _Complex")) return text;
  for (size_t i = 0; name && i < COUNT_OF(libraries); i++)
    if (text_starts_with(text, libraries[i]) && !memchr(text, '<', (size_t)(name - text)) &&
        cut_ending(text, ">"))
      return name + strlen("::complex<");
  return NULL;
}

/* A pointer to rows, such as "float (*) [4]", is one to their elements. */
static bool cut_pointer(char *text) {
  char *rows = strstr(text, " (*) [");
  if (!rows || !text_ends_with(text, "]")) return cut_ending(text, "*");
  *rows = '\0';
  return true;
}

struct parameter_type parameter_type_read(const char *spelling) {
  struct parameter_type type = {.is_pointer = text_ends_with(spelling, "*")};
  char text[160];
  size_t lanes;
  if (snprintf(text, sizeof text, "%s", spelling) >= (int)sizeof text) return type;
  type.is_pointer = cut_pointer(text);
  cut_ending(text, " volatile");
  type.is_const = cut_ending(text, " const");
  if (!cut_ending(text, "_16a")) cut_ending(text, "_32a"); /* as in CUDA 13's double4_32a */
  const char *part = complex_part(text), *element = find_element(part ? part : text, &lanes);
  type.is_known = element && element_parse(element, &type.element, &type.lanes) == LATUNE_OK;
  if (type.is_known) type.lanes = part ? 2 * lanes : lanes;
  return type;
}

struct parameter_type signature_type(const struct signature *signature, size_t parameter) {
  const struct words *all = &signature->parameters;
  return parameter_type_read(parameter < all->count ? all->items[parameter] : "");
}

/* A symbol has the identifiers of its name as they are, but not C++'s own words among the
 * template's arguments. */
latune_status signature_add_clue(const char *name, struct words *words) {
  const char *end = name + strcspn(name, "<"), *start = end;
  while (start > name && !strchr(":, ()>", start[-1])) start--;
  return start < end ? words_add_part(words, start, (size_t)(end - start)) : words_add(words, "_Z");
}
