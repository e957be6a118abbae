#include "tuner/compile/compilers/c_types.h"

#include "core/base/embedded.h"
#include "core/device/device.h"
#include "tuner/compile/compilers/c_tokens.h"
#include "tuner/compile/compilers/compilers.h"

extern const struct embedded_file wrapper_files[];

/* C's answer is an array of bytes: this heading, the result's code, each parameter's, and the end.
 * A code is 1 + FORMS * number + form, or else one of these two. */
static const char heading[] = TYPES_MARK ":";
enum { CODE_UNKNOWN = 0, CODE_END = 255 };

/* Not every compiler has those that start from OPTIONAL, so they count only if the source has them.
 */
static const char *const numbers[] = {"_Bool",
                                      "char",
                                      "signed char",
                                      "unsigned char",
                                      "short",
                                      "unsigned short",
                                      "int",
                                      "unsigned int",
                                      "long",
                                      "unsigned long",
                                      "long long",
                                      "unsigned long long",
                                      "float",
                                      "double",
                                      "long double",
                                      "float _Complex",
                                      "double _Complex",
                                      "long double _Complex",
                                      "_Float16",
                                      "__fp16",
                                      "__bf16"};
enum { OPTIONAL = COUNT_OF(numbers) - 3 };

/* Each is valid C after a number's name, and is also how a signature writes it. */
static const char *const forms[] = {
    "", "*", " const*", " volatile*", " const volatile*", " (*) []", " const (*) []"};
enum { FORMS = COUNT_OF(forms) };

/* The name is the last word outside brackets, but for the parentheses in `float (*rows)[4]`. */
static const char *parameter_name(const char *start) {
  const char *name = start;
  for (const char *at = start, *end = parameter_end(start); at < end;) {
    if (identifier_length(at) && !is_token(at, "__attribute__")) name = at;
    at = *at == '[' || (*at == '(' && *next_token(at) != '*') ? skip_brackets(at) : next_token(at);
  }
  return name;
}

static void print_code(FILE *file, const char *name, const bool is_usable[]) {
  fprintf(file, "_Generic(%.*s", (int)identifier_length(name), name);
  for (size_t number = 0; number < COUNT_OF(numbers); number++)
    for (size_t form = 0; form < FORMS && is_usable[number]; form++)
      fprintf(file, ", %s%s: %zu", numbers[number], forms[form], 1 + FORMS * number + form);
  fprintf(file, ", default: %d),\n", CODE_UNKNOWN);
}

/* Only within a function with the same parameters do all their declarations mean the same. */
static void ask_in_c(FILE *file, const char *source, const char *list) {
  bool is_usable[COUNT_OF(numbers)];
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    is_usable[i] = i < OPTIONAL || identifier_find(source, numbers[i]);
  fprintf(file, "const unsigned char *" TYPES_MARK "%.*s\n# 1 \"" TYPES_MARK "\" 3\n",
          (int)(skip_brackets(list) - list), list);
  fputs("{ static const unsigned char latune_codes[] = {", file);
  for (const char *at = heading; *at; at++) fprintf(file, "%d, ", *at);
  print_code(file, "latune_result", is_usable);
  for (const char *at = first_parameter(list); at; at = next_parameter(at))
    print_code(file, parameter_name(at), is_usable);
  fprintf(file, "%d};\n  return latune_codes;\n}\n", CODE_END);
}

void c_types_print_question(FILE *file, const char *source, const char *list) {
  fputs("# 1 \"" TYPES_MARK "\" 3\n", file);
  if (list)
    ask_in_c(file, source, list);
  else
    fputs(embedded_text(wrapper_files, "tuner/compile/compilers/types.hpp"), file);
}

/* The result comes first, at place 0. */
static latune_status set_type(struct binary *binary, size_t place, struct parameter_type type) {
  if (place == 0 && type.is_known && !type.is_pointer) binary->result = type;
  for (; binary->parameter_count < place; binary->parameter_count++)
    TRY(GROW(binary->parameters, binary->parameter_count));
  if (place) binary->parameters[place - 1] = type;
  return LATUNE_OK;
}

static struct parameter_type decode(size_t code) {
  char spelling[64];
  if (code == CODE_UNKNOWN || code > FORMS * COUNT_OF(numbers)) return (struct parameter_type){0};
  snprintf(spelling, sizeof spelling, "%s%s", numbers[(code - 1) / FORMS],
           forms[(code - 1) % FORMS]);
  return parameter_type_read(spelling);
}

static latune_status read_codes(struct binary *binary, const char *answer) {
  const unsigned char *codes = (const unsigned char *)answer + strlen(heading);
  const size_t most = (size_t)(binary->code + binary->bytes - (const char *)codes);
  for (size_t place = 0; place < most && codes[place] != CODE_END; place++)
    TRY(set_type(binary, place, decode(codes[place])));
  return LATUNE_OK;
}

/* C++'s answer is a symbol for each place, and one more for the end. A class of the
 * source's own has none. */
static latune_status read_symbols(struct binary *binary) {
  static const char start[] = "_Z11latune_typeILj";
  const char *end = binary->code + binary->bytes;
  for (const char *at = binary->code; (at = memmem(at, (size_t)(end - at), start, strlen(start)));
       at++) {
    struct signature signature;
    if (!memchr(at, '\0', (size_t)(end - at))) break;
    const size_t place = strtoul(at + strlen(start), NULL, 10);
    latune_status status = signature_read(at, &signature);
    if (status == LATUNE_OK && place <= MAX_PARAMETERS + 1)
      status = set_type(binary, place, signature_type(&signature, 0));
    signature_free(&signature);
    TRY(status);
  }
  binary->parameter_count -= binary->parameter_count > 0;
  return LATUNE_OK;
}

latune_status c_types_read(struct binary *binary, bool is_cxx) {
  if (is_cxx) return read_symbols(binary);
  const char *answer = memmem(binary->code, binary->bytes, heading, strlen(heading));
  return answer ? read_codes(binary, answer) : LATUNE_OK;
}
