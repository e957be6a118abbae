#include "core/device/cuda/compiler.h"

#include "core/device/cuda/library.h"

#include <dlfcn.h>
#include <stdio.h>

enum { OLDEST_MAJOR = 12 };

static const struct library_symbol symbols[] = {
#define X(name) {#name, offsetof(struct compiler, name)},
    NVRTC_FUNCTIONS(X)
#undef X
};

static latune_status describe(struct compiler *compiler, latune_status loading) {
  Dl_info library;
  TRY(loading);
  compiler->nvrtcVersion(&compiler->major, &compiler->minor);
  compiler->path = dladdr((void *)compiler->nvrtcVersion, &library) ? library.dli_fname : "";
  return LATUNE_OK;
}

latune_status compiler_load(int driver_major, struct compiler *compiler) {
  latune_status status;
  do
    status = library_load("nvrtc", driver_major, LATUNE_NVRTC_DIRECTORY, symbols, COUNT_OF(symbols),
                          compiler);
  while (status != LATUNE_OK && --driver_major >= OLDEST_MAJOR);
  return describe(compiler, status);
}

latune_status compiler_load_path(const char *path, struct compiler *compiler) {
  return describe(compiler, library_load_path(path, symbols, COUNT_OF(symbols), compiler));
}

static latune_status list_options(const struct program *program, const char *arch,
                                  struct words *options) {
  TRY(words_format(options, "--gpu-architecture=%s", arch));
  TRY(words_format(options, "--fmad=false"));
  TRY(words_format(options, "--ptxas-options=--verbose"));
  TRY(words_format(options, "-DREAL_BYTES=%d", program->real_bytes));
  if (program->macro) TRY(words_format(options, "-D%s", program->macro));
  if (program->register_cap) TRY(words_format(options, "--maxrregcount=%d", program->register_cap));
  for (int i = 0; program->constant_names && program->constant_names[i]; i++)
    TRY(words_format(options, "-D%s=%d", program->constant_names[i], program->constants[i]));
  return LATUNE_OK;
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
    CHECK(FAIL(LATUNE_ERROR_COMPILE, "cannot compile %s for %s (%s):\n%s", program->files[0], arch,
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
