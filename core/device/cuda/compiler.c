#include "core/device/cuda/compiler.h"

#include "core/base/words.h"

#include <stdio.h>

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

latune_status compiler_take_code(const struct compiler *compiler, nvrtcProgram unit,
                                 struct cubin *code) {
  *code = (struct cubin){0};
  compiler->nvrtcGetCUBINSize(unit, &code->bytes);
  const bool is_cubin = code->bytes;
  if (!is_cubin) compiler->nvrtcGetPTXSize(unit, &code->bytes);
  TRY(NEW(code->data, code->bytes + 1));
  (is_cubin ? compiler->nvrtcGetCUBIN : compiler->nvrtcGetPTX)(unit, code->data);
  return LATUNE_OK;
}

latune_status compiler_compile(const struct compiler *compiler, const struct program *program,
                               struct cubin *cubin, char **report) {
  latune_status status;
  const char *arch = compiler->target;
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
  if (result != NVRTC_SUCCESS)
    CHECK(FAIL(LATUNE_ERROR_COMPILE, "cannot compile %s for %s (%s): %s", program->files[0], arch,
               compiler->nvrtcGetErrorString(result), log));
  CHECK(compiler_take_code(compiler, unit, cubin));
  if (report) *report = log, log = NULL;
done:
  free(log);
  words_free(&options);
  if (unit) compiler->nvrtcDestroyProgram(&unit);
  return status;
}
