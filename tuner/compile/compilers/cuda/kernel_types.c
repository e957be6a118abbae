#include "tuner/compile/compilers/cuda/kernel_types.h"

#include "core/base/embedded.h"
#include "tuner/compile/compilers/compilers.h"

extern const struct embedded_file wrapper_files[];

static latune_status take_types(const struct signature *signature, struct binary *binary) {
  for (size_t *count = &binary->parameter_count; *count < signature->parameters.count; ++*count) {
    TRY(GROW(binary->parameters, *count));
    binary->parameters[*count] = signature_type(signature, *count);
  }
  return LATUNE_OK;
}

latune_status kernel_types_read(const char *symbol, struct binary *binary) {
  struct signature signature;
  if (binary->parameter_count) return LATUNE_OK;
  latune_status status = signature_read(symbol, &signature);
  if (status == LATUNE_OK) status = take_types(&signature, binary);
  signature_free(&signature);
  return status;
}

bool kernel_types_may_be_hidden(const struct recipe *recipe) {
  return !recipe->name[identifier_length(recipe->name)] && !text_starts_with(recipe->name, "_Z");
}

void kernel_types_print_question(FILE *file, const struct recipe *recipe) {
  fprintf(file, "#line 1 \"" TYPES_MARK "\"\n#define LATUNE_KERNEL %s\n%s", recipe->name,
          embedded_text(wrapper_files, "tuner/compile/compilers/cuda/kernel_types.hpp"));
}

/* A stub is named by the symbol that its kernel would have without `extern "C"`. */
static latune_status read_stub(const char *start, struct binary *binary) {
  latune_status status;
  struct signature signature = {0};
  char *symbol;
  TRY(text_format(&symbol, "%.*s", (int)identifier_length(start), start));
  CHECK(signature_read(symbol, &signature));
  const char *colon = strrchr(signature.name, ':');
  if (strcmp(colon ? colon + 1 : signature.name, binary->entry) == 0)
    CHECK(take_types(&signature, binary));
done:
  signature_free(&signature);
  free(symbol);
  return status;
}

latune_status kernel_types_read_stubs(const char *stubs, struct binary *binary) {
  static const char prefix[] = "__device_stub_";
  for (const char *at = stubs; !binary->parameter_count && (at = strstr(at, prefix));)
    TRY(read_stub(at += strlen(prefix), binary));
  return LATUNE_OK;
}
