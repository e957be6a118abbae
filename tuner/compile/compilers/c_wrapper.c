#include "tuner/compile/compilers/c_wrapper.h"

#include "core/base/embedded.h"
#include "tuner/compile/compilers/c_tokens.h"
#include "tuner/compile/compilers/c_types.h"

extern const struct embedded_file wrapper_files[];

/* Declares the parameter's type as `latune_typeN`. All pointers and arrays are passed alike. For
 * the rest, the name is the last word outside brackets. */
static void declare_type(FILE *file, const char *start, size_t number) {
  const char *name = start, *end = parameter_end(start);
  bool is_pointer = false;
  for (const char *at = start; at < end;) {
    is_pointer |= *at == '*' || *at == '[' || (*at == '(' && *next_token(at) == '*');
    if (identifier_length(at) && !is_token(at, "__attribute__")) name = at;
    at = *at == '(' || *at == '[' ? skip_brackets(at) : next_token(at);
  }
  fputs(is_pointer ? "typedef void *" : "typedef ", file);
  for (const char *at = start; !is_pointer && at < name; at = next_token(at))
    if (!is_token(at, "register")) fprintf(file, "%.*s\n", (int)(next_token(at) - at), at);
  /* The comma makes a pointer of an array that a typedef hides. */
  fprintf(file, " latune_declared%zu;\n", number);
  fprintf(file, "typedef __typeof__(((void)0, *(latune_declared%zu *)0)) latune_type%zu;\n", number,
          number);
}

static size_t declare_types(FILE *file, const char *list) {
  size_t count = 0;
  for (const char *at = first_parameter(list); at; at = next_parameter(at))
    declare_type(file, at, count++);
  fputs("const unsigned long latune_parameter_bytes[] = {", file);
  for (size_t i = 0; i < count; i++) fprintf(file, "sizeof(latune_type%zu), ", i);
  fputs("0};\n", file);
  return count;
}

static void print_invocation(FILE *file, const char *name, size_t count) {
  fprintf(file, "%s(", name);
  for (size_t i = 0; i < count; i++)
    fprintf(file, "%s*(latune_type%zu *)latune_arguments[%zu]", i ? ", " : "", i, i);
  fputc(')', file);
}

/* A function that returns nothing gets a null pointer for a result, which is not stored. */
static void print_call(FILE *file, const char *name, size_t count) {
  fputs("extern void *const *latune_arguments;\ntypedef __typeof__(", file);
  print_invocation(file, name, count);
  fputs(
      ") latune_returned;\n"
      "enum { latune_is_void = __builtin_types_compatible_p(latune_returned, void) };\n"
      "__typeof__(((void)0, *__builtin_choose_expr(latune_is_void, (void **)0, "
      "(latune_returned *)0))) latune_result;\n"
      "void latune_call(void *const *, const unsigned *, const unsigned *);\n"
      "void latune_call(void *const *latune_arguments, const unsigned *latune_grid, const unsigned "
      "*latune_block) {\n"
      "  __typeof__(latune_result) latune_value = __builtin_choose_expr(latune_is_void, (",
      file);
  print_invocation(file, name, count);
  fputs(", (void *)0), ", file);
  print_invocation(file, name, count);
  fputs(");\n  (void)latune_arguments, (void)latune_grid, (void)latune_block;\n"
        "  if (!latune_is_void) __builtin_memcpy(&latune_result, &latune_value, sizeof "
        "latune_value);\n}\n",
        file);
}

static void print_symbols(FILE *file, const struct words *symbols) {
  fputs("struct latune_symbol { const void *memory; unsigned long bytes; } latune_symbols[] = {",
        file);
  for (size_t i = 0; i < symbols->count; i++)
    fprintf(file, "{&%s, sizeof %s}, ", symbols->items[i], symbols->items[i]);
  fputs("{0, 0}};\n", file);
}

latune_status c_wrapper_write(const char *source, const char *name, const struct words *symbols,
                              bool asks_types, char **wrapper) {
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
    print_call(builder.file, name, declare_types(builder.file, definition));
  else
    fputs(embedded_text(wrapper_files, "tuner/compile/compilers/call.hpp"), builder.file);
  print_symbols(builder.file, symbols);
  if (asks_types) c_types_print_question(builder.file, source, definition);
  fputs("#pragma GCC visibility pop\n", builder.file);
  return builder_finish(&builder, wrapper);
}
