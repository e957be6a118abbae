#include "tuner/compile/compilers/c_wrapper.h"

#include "core/base/embedded.h"

#include <ctype.h>

extern const struct embedded_file wrapper_files[];

/* Skips white space, and the preprocessor's markers and pragmas. */
static const char *skip_blanks(const char *at) {
  while (isspace((unsigned char)*at) || *at == '#') at += *at == '#' ? strcspn(at, "\n") : 1;
  return at;
}

/* Gives the start of the next token. A literal is one token, so that its brackets do not count. */
static const char *next_token(const char *at) {
  const char first = *at;
  if (first != '"' && first != '\'') return skip_blanks(at + MAX(identifier_length(at), !!first));
  for (at++; *at && *at != first; at++) at += *at == '\\' && at[1];
  return skip_blanks(at + !!*at);
}

/* From an opening bracket to the token after its closing one. */
static const char *skip_brackets(const char *at) {
  int depth = 0;
  do {
    depth += (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
    at = next_token(at);
  } while (*at && depth > 0);
  return at;
}

static bool is_token(const char *at, const char *word) {
  return identifier_length(at) == strlen(word) && text_starts_with(at, word);
}

/* Gives the opening parenthesis of the function's definition, or NULL. */
static const char *find_definition(const char *source, const char *name) {
  for (const char *at = skip_blanks(source); *at;) {
    const char *next = *at == '{' || *at == '(' ? skip_brackets(at) : next_token(at);
    if (is_token(at, name) && *next == '(' && *skip_brackets(next) == '{') return next;
    at = next;
  }
  return NULL;
}

/* Declares the parameter's type as `latune_typeN`, and gives the comma or parenthesis after it. All
 * pointers and arrays are passed alike. For the rest, the name is the last word outside brackets.
 */
static const char *declare_type(FILE *file, const char *start, size_t number) {
  const char *end = start, *name = start;
  bool is_pointer = false;
  while (*end && *end != ',' && *end != ')') {
    const bool is_attribute = is_token(end, "__attribute__");
    is_pointer |= *end == '*' || *end == '[' || (*end == '(' && *next_token(end) == '*');
    if (identifier_length(end) && !is_attribute) name = end;
    end = *end == '(' || *end == '[' ? skip_brackets(end) : next_token(end);
  }
  fputs(is_pointer ? "typedef void *" : "typedef ", file);
  for (const char *at = start; !is_pointer && at < name; at = next_token(at))
    if (!is_token(at, "register")) fprintf(file, "%.*s\n", (int)(next_token(at) - at), at);
  /* The comma makes a pointer of an array that a typedef hides. */
  fprintf(file, " latune_declared%zu;\n", number);
  fprintf(file, "typedef __typeof__(((void)0, *(latune_declared%zu *)0)) latune_type%zu;\n", number,
          number);
  return end;
}

static void print_call(FILE *file, const char *at, const char *name) {
  const char *first = next_token(at);
  const bool has_none = *first == ')' || (is_token(first, "void") && *next_token(first) == ')');
  size_t count = 0;
  while (!has_none && *at && *at != ')') at = declare_type(file, next_token(at), count++);
  fputs("const unsigned long latune_parameter_bytes[] = {", file);
  for (size_t i = 0; i < count; i++) fprintf(file, "sizeof(latune_type%zu), ", i);
  fputs("0};\nvoid latune_call(void *const *, const unsigned *, const unsigned *);\n", file);
  fprintf(
      file,
      "void latune_call(void *const *latune_arguments, const unsigned *latune_grid, const unsigned "
      "*latune_block) {\n  (void)latune_arguments, (void)latune_grid, (void)latune_block;\n  %s(",
      name);
  for (size_t i = 0; i < count; i++)
    fprintf(file, "%s*(latune_type%zu *)latune_arguments[%zu]", i ? ", " : "", i, i);
  fputs(");\n}\n", file);
}

static void print_symbols(FILE *file, const struct words *symbols) {
  fputs("struct latune_symbol { const void *memory; unsigned long bytes; } latune_symbols[] = {",
        file);
  for (size_t i = 0; i < symbols->count; i++)
    fprintf(file, "{&%s, sizeof %s}, ", symbols->items[i], symbols->items[i]);
  fputs("{0, 0}};\n", file);
}

latune_status c_wrapper_write(const char *source, const char *name, const struct words *symbols,
                              char **wrapper) {
  struct text_builder builder;
  const char *definition = source ? find_definition(source, name) : NULL;
  if (source && !definition)
    return FAIL(LATUNE_ERROR_ARGUMENT, "the source defines no function '%.100s'", name);
  for (size_t i = 0; i < symbols->count; i++)
    if (symbols->items[i][identifier_length(symbols->items[i])])
      return FAIL(LATUNE_ERROR_ARGUMENT, "'%.100s' is not a variable's name", symbols->items[i]);
  TRY(builder_open(&builder));
  fputs("\n# 1 \"latune's call of the function\" 3\n", builder.file);
  if (!definition) fprintf(builder.file, "static constexpr auto latune_function = &%s;\n", name);
  fputs("#pragma GCC visibility push(default)\n", builder.file);
  if (definition)
    print_call(builder.file, definition, name);
  else
    fputs(embedded_text(wrapper_files, "tuner/compile/compilers/call.hpp"), builder.file);
  print_symbols(builder.file, symbols);
  fputs("#pragma GCC visibility pop\n", builder.file);
  return builder_finish(&builder, wrapper);
}
