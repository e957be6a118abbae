#include "core/cuda/compiler.h"

#include "core/cuda/library.h"

#include <stdarg.h>
#include <stdio.h>

enum { OLDEST_MAJOR = 12, MAX_OPTIONS = MAX_CONSTANTS + 8 };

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

struct options {
  char text[MAX_OPTIONS][96];
  const char *items[MAX_OPTIONS];
  int count;
};

__attribute__((format(printf, 2, 3))) static void add_option(struct options *options,
                                                             const char *format, ...) {
  char *text = options->text[options->count];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof options->text[0], format, arguments);
  va_end(arguments);
  options->items[options->count++] = text;
}

static void list_options(const struct program *program, const char *arch, struct options *options) {
  add_option(options, "--gpu-architecture=%s", arch);
  add_option(options, "--fmad=false");
  add_option(options, "--ptxas-options=--verbose");
  add_option(options, "-DREAL_BYTES=%d", program->real_bytes);
  if (program->macro) add_option(options, "-D%s", program->macro);
  if (program->register_cap) add_option(options, "--maxrregcount=%d", program->register_cap);
  for (int i = 0; program->constant_names && program->constant_names[i]; i++)
    add_option(options, "-D%s=%d", program->constant_names[i], program->constants[i]);
}

static nvrtcResult create(const struct compiler *compiler, const struct program *program,
                          nvrtcProgram *unit) {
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
  struct options options = {0};
  nvrtcProgram unit = NULL;
  char *log = NULL;
  size_t log_bytes = 0;
  *cubin = (struct cubin){0};
  list_options(program, arch, &options);
  nvrtcResult result = create(compiler, program, &unit);
  if (result == NVRTC_SUCCESS)
    result = compiler->nvrtcCompileProgram(unit, options.count, options.items);
  compiler->nvrtcGetProgramLogSize(unit, &log_bytes);
  CHECK(NEW(log, log_bytes + 1));
  compiler->nvrtcGetProgramLog(unit, log);
  if (result == NVRTC_SUCCESS) result = compiler->nvrtcGetCUBINSize(unit, &cubin->bytes);
  if (result != NVRTC_SUCCESS)
    CHECK(FAIL(LATUNE_ERROR_COMPILE, "cannot compile %s for %s (%s):\n%s", program->files[0], arch,
               compiler->nvrtcGetErrorString(result), log));
  CHECK(NEW(cubin->data, cubin->bytes));
  compiler->nvrtcGetCUBIN(unit, cubin->data);
  if (report) *report = log, log = NULL;
done:
  free(log);
  if (unit) compiler->nvrtcDestroyProgram(&unit);
  return status;
}
