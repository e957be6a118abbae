#include "tuner/compile/compilers/cuda/preamble.h"

#include "tuner/compile/compilers/compilers.h"

#include <limits.h>
#include <unistd.h>

static bool starts_with_any(const char *text, const char *const *starts) {
  while (*starts && !text_starts_with(text, *starts)) starts++;
  return *starts;
}

static bool is_large(const char *header) {
  static const char *const starts[] = {
      "cuda_fp", "cuda_bf16", "cuda_pipeline", "cooperative_groups",
      "cub/",    "cuda/",     "mma.h",         "curand_kernel.h",
      "cstdint", "stdint.h",  "type_traits",   "limits",
      "cuda.h",  NULL};
  return starts_with_any(header, starts);
}

/* Whether the toolkit's headers might act on a macro of this name. */
static bool configures_headers(const char *name) {
  static const char *const starts[] = {"_",  "CU",     "CCCL",       "LIBCU", "THRUST",
                                       "NV", "NDEBUG", "QUALIFIERS", NULL};
  return starts_with_any(name, starts);
}

static bool is_in(const char *directory, int length, const char *header) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s/%.127s", MIN(length, 3000), directory, header);
  return access(length ? path : header, F_OK) == 0;
}

/* A user's own copy of a header has to be read each time, since it is one of the inputs. */
static bool is_the_toolkits(const struct recipe *recipe, const char *header) {
  for (size_t i = 0; i < recipe->options.count; i++) {
    const char *option = recipe->options.items[i];
    if (text_starts_with(option, "-I") &&
        (!option[2] || is_in(option + 2, (int)strlen(option + 2), header)))
      return false;
  }
  return !is_in(recipe->path, source_directory_length(recipe), header);
}

static bool options_allow(const struct recipe *recipe) {
  for (size_t i = 0; i < recipe->options.count; i++)
    if (strstr(recipe->options.items[i], "include") || strstr(recipe->options.items[i], "pch"))
      return false;
  for (size_t i = 0; i < recipe->settings.count; i++)
    if (!text_starts_with(recipe->settings.items[i], "-D") ||
        configures_headers(recipe->settings.items[i] + 2))
      return false;
  return true;
}

static const char *skip_comments(const char *at) {
  for (;;) {
    at += strspn(at, " \t\r\n");
    const char *end = text_starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
    if (!end && !text_starts_with(at, "//")) return at;
    at = end ? end + 2 : at + strcspn(at, "\n");
  }
}

/* It stops at the first line that is code, or that could change what a later header does. */
latune_status preamble_headers(const struct recipe *recipe, struct words *headers) {
  int depth = 0;
  if (!options_allow(recipe)) return LATUNE_OK;
  for (const char *at = recipe->text; *(at = skip_comments(at)) == '#'; at += strcspn(at, "\n")) {
    char directive[16] = "", operand[128] = "";
    sscanf(at + 1 + strspn(at + 1, " \t"), "%15[a-z]%*[ \t<\"]%127[^>\" \t\r\n]", directive,
           operand);
    const bool includes = strcmp(directive, "include") == 0;
    depth += text_starts_with(directive, "if") - (strcmp(directive, "endif") == 0);
    if (memmem(at, strcspn(at, "\n"), "/*", 2) && !memmem(at, strcspn(at, "\n"), "*/", 2)) break;
    if (includes
            ? depth || !is_the_toolkits(recipe, operand) || strcspn(at, "<\"") >= strcspn(at, "\n")
            : !text_starts_with(directive, "if") && configures_headers(operand))
      break;
    if (includes && is_large(operand)) TRY(words_add(headers, operand));
  }
  return LATUNE_OK;
}

void preamble_print(FILE *file, const struct recipe *recipe, const struct words *headers) {
  for (size_t i = 0; i < headers->count; i++) fprintf(file, "#include <%s>\n", headers->items[i]);
  fputs("#pragma nv_hdrstop\n", file);
  for (size_t i = 0; i < recipe->settings.count; i++) {
    const char *name = recipe->settings.items[i] + strlen("-D"), *equals = strchr(name, '=');
    fprintf(file, "#define %.*s %s\n\n", (int)strcspn(name, "="), name, equals ? equals + 1 : "1");
  }
}
