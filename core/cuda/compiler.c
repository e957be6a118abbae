#include "core/cuda/compiler.h"

#include "core/cuda/library.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

enum { OLDEST_MAJOR = 12 };

static const struct library_symbol symbols[] = {
#define X(name) {#name, offsetof(struct compiler, name)},
    NVRTC_FUNCTIONS(X)
#undef X
};

latune_status compiler_load(int driver_major, struct compiler *compiler) {
  latune_status status;
  do
    status = library_load("nvrtc", driver_major, LATUNE_NVRTC_DIRECTORY, symbols, COUNT_OF(symbols),
                          compiler);
  while (status != LATUNE_OK && --driver_major >= OLDEST_MAJOR);
  if (status == LATUNE_OK) compiler->nvrtcVersion(&compiler->major, &compiler->minor);
  return status;
}

__attribute__((format(printf, 2, 3))) static latune_status add_option(struct words *options,
                                                                      const char *format, ...) {
  char text[PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return words_add(options, text);
}

static latune_status list_user_options(const struct user_program *user, struct words *options) {
  for (size_t i = 0; i < user->options->count; i++)
    TRY(words_add(options, user->options->items[i]));
  for (size_t i = 0; i < user->macros->count; i++) TRY(words_add(options, user->macros->items[i]));
  TRY(words_add(options, "-I" LATUNE_CUDA_HEADERS));
  return words_add(options, "-I" LATUNE_CUDA_HEADERS "/cccl");
}

static latune_status list_options(const struct program *program, const char *arch,
                                  struct words *options) {
  TRY(add_option(options, "--gpu-architecture=%s", arch));
  if (program->user.text) return list_user_options(&program->user, options);
  TRY(add_option(options, "--fmad=false"));
  TRY(add_option(options, "--ptxas-options=--verbose"));
  TRY(add_option(options, "-DREAL_BYTES=%d", program->real_bytes));
  if (program->macro) TRY(add_option(options, "-D%s", program->macro));
  if (program->register_cap) TRY(add_option(options, "--maxrregcount=%d", program->register_cap));
  for (int i = 0; program->constant_names && program->constant_names[i]; i++)
    TRY(add_option(options, "-D%s=%d", program->constant_names[i], program->constants[i]));
  return LATUNE_OK;
}

static nvrtcResult create(const struct compiler *compiler, const struct program *program,
                          nvrtcProgram *unit) {
  if (program->user.text)
    return compiler->nvrtcCreateProgram(unit, program->user.text, program->user.path, 0, NULL,
                                        NULL);
  const struct embedded_file *files[MAX_PROGRAM_FILES];
  const char *paths[MAX_PROGRAM_FILES], *texts[MAX_PROGRAM_FILES];
  const size_t count = program_files(program, files);
  for (size_t i = 0; i < count; i++) paths[i] = files[i]->path, texts[i] = files[i]->text;
  char source[512] = "";
  for (size_t i = 0, at = 0; i < COUNT_OF(program->files) && program->files[i]; i++)
    at += (size_t)snprintf(source + at, sizeof source - at, "#include \"%.200s\"\n",
                           program->files[i]);
  return compiler->nvrtcCreateProgram(unit, source, "latune.cu", (int)count, texts, paths);
}

latune_status compiler_compile(const struct compiler *compiler, const struct program *program,
                               const char *arch, struct cubin *cubin, char **report) {
  latune_status status;
  struct words options = {0};
  nvrtcProgram unit = NULL;
  char *log = NULL;
  size_t log_bytes = 0;
  *cubin = (struct cubin){0};
  CHECK(list_options(program, arch, &options));
  nvrtcResult result = create(compiler, program, &unit);
  if (result == NVRTC_SUCCESS)
    result =
        compiler->nvrtcCompileProgram(unit, (int)options.count, (const char *const *)options.items);
  compiler->nvrtcGetProgramLogSize(unit, &log_bytes);
  CHECK(NEW(log, log_bytes + 1));
  compiler->nvrtcGetProgramLog(unit, log);
  if (result == NVRTC_SUCCESS) result = compiler->nvrtcGetCUBINSize(unit, &cubin->bytes);
  if (result != NVRTC_SUCCESS)
    CHECK(FAIL(LATUNE_ERROR_COMPILE, "cannot compile %s for %s (%s):\n%s",
               program->user.text ? program->user.path : program->files[0], arch,
               compiler->nvrtcGetErrorString(result), log));
  CHECK(NEW(cubin->data, cubin->bytes));
  compiler->nvrtcGetCUBIN(unit, cubin->data);
  if (report) *report = log, log = NULL;
done:
  free(log);
  words_free(&options);
  if (unit) compiler->nvrtcDestroyProgram(&unit);
  return status;
}
