/* CUDA source through NVRTC. */
#include "core/base/words.h"
#include "core/device/cuda/compiler.h"
#include "tuner/compile/compilers/cuda/inspect.h"
#include "tuner/compile/compilers/cuda/kernel_types.h"
#include "tuner/compile/compilers/cuda/opened_files.h"
#include "tuner/compile/compilers/cuda/preamble.h"
#include "tuner/compile/compilers/cuda/standard_headers.h"
#include "tuner/compile/compilers/cuda/toolkit_headers.h"
#include "tuner/compile/compilers/scratch.h"

#include <limits.h>

/* The source ends by looking for this, which shows that the opening of files is really seen. */
#define PROBE "latune_probe.h"

struct compilation {
  struct build *build;
  struct compiler nvrtc;
  nvrtcProgram unit;
  struct words toolkit;    /* the folders of its headers */
  struct words preamble;   /* the headers to precompile, */
  const char *precompiled; /* and their directory; NULL if there are none */
  bool asks_types, saw_probe;
  latune_status noting;
};

static bool is_in_toolkit(const struct compilation *compilation, const char *path) {
  for (size_t i = 0; i < compilation->toolkit.count; i++) {
    const char *folder = compilation->toolkit.items[i];
    if (text_starts_with(path, folder) && path[strlen(folder)] == '/') return true;
  }
  return false;
}

/* The toolkit's headers count by NVRTC's version. */
static void note_file(void *context, const char *path) {
  struct compilation *compilation = context;
  char real[PATH_MAX];
  const char *known = realpath(path, real) ? real : path;
  const bool is_probe = text_ends_with(path, PROBE);
  compilation->saw_probe |= is_probe;
  if (is_probe || (compilation->precompiled && text_starts_with(path, compilation->precompiled)) ||
      is_in_toolkit(compilation, path) || is_in_toolkit(compilation, known) ||
      text_starts_with(known, "/proc/") || text_starts_with(known, "/sys/"))
    return;
  if (inputs_add(compilation->build->recipe, path, &compilation->build->inputs) != LATUNE_OK)
    compilation->noting = LATUNE_ERROR_MEMORY;
}

static latune_status create_unit(struct compilation *compilation) {
  const struct recipe *recipe = compilation->build->recipe;
  struct text_builder builder;
  struct words names = {0}, texts = {0};
  char *text;
  TRY(builder_open(&builder));
  if (compilation->precompiled) preamble_print(builder.file, recipe, &compilation->preamble);
  print_source(builder.file, recipe);
  fputs("#if __has_include(\"" PROBE "\")\n#endif\n", builder.file);
  if (compilation->asks_types) kernel_types_print_question(builder.file, recipe);
  TRY(builder_finish(&builder, &text));
  const bool made =
      standard_headers(&recipe->options, &names, &texts) == LATUNE_OK &&
      compilation->nvrtc.nvrtcCreateProgram(&compilation->unit, text, recipe->path,
                                            (int)names.count, (const char *const *)texts.items,
                                            (const char *const *)names.items) == NVRTC_SUCCESS;
  words_free(&texts);
  words_free(&names);
  free(text);
  return ALLOCATED(made);
}

/* NVRTC's own cache would open the GPU, and leave out the assembler's report. */
static latune_status list_options(const struct compilation *compilation, struct words *options) {
  TRY(add_cuda_options(compilation->build->recipe, !compilation->precompiled, options));
  if (compilation->precompiled) {
    TRY(words_split(options, "--pch --pch-messages=false --pch-verbose=false", " "));
    TRY(words_format(options, "--pch-dir=%s", compilation->precompiled));
  }
  if (100 * compilation->nvrtc.major + compilation->nvrtc.minor >= 1209)
    TRY(words_add(options, "--no-cache"));
  for (size_t i = 0; i < compilation->toolkit.count; i++)
    TRY(words_format(options, "-I%s", compilation->toolkit.items[i]));
  return LATUNE_OK;
}

/* The expressions whose symbols NVRTC is asked for: each variable's, and a template's. */
static latune_status list_expressions(const struct recipe *recipe, struct words *expressions) {
  for (size_t i = 0; i < recipe->symbols.count; i++)
    TRY(words_format(expressions, "&%s", recipe->symbols.items[i]));
  return strchr(recipe->name, '<') ? words_add(expressions, recipe->name) : LATUNE_OK;
}

static latune_status run(struct compilation *compilation, const struct words *options,
                         const struct words *expressions) {
  const struct compiler *nvrtc = &compilation->nvrtc;
  struct binary *binary = &compilation->build->binary;
  size_t log_bytes = 0;
  for (size_t i = 0; i < expressions->count; i++)
    nvrtc->nvrtcAddNameExpression(compilation->unit, expressions->items[i]);
  if (compilation->asks_types)
    nvrtc->nvrtcAddNameExpression(compilation->unit, KERNEL_TYPES_EXPRESSION);
  observe_opening(note_file, compilation);
  const nvrtcResult result = nvrtc->nvrtcCompileProgram(compilation->unit, (int)options->count,
                                                        (const char *const *)options->items);
  observe_opening(NULL, NULL);
  TRY(ALLOCATED(compilation->noting == LATUNE_OK));
  nvrtc->nvrtcGetProgramLogSize(compilation->unit, &log_bytes);
  TRY(NEW(binary->log, log_bytes + 1));
  nvrtc->nvrtcGetProgramLog(compilation->unit, binary->log);
  for (size_t i = 0; i + 1 < log_bytes; i++) /* the assembler's errors follow a zero byte */
    if (!binary->log[i]) binary->log[i] = '\n';
  if (result != NVRTC_SUCCESS)
    return FAIL(LATUNE_ERROR_COMPILE, "NVRTC failed: %s", nvrtc->nvrtcGetErrorString(result));
  return compilation->saw_probe
             ? LATUNE_OK
             : FAIL(LATUNE_ERROR_UNAVAILABLE,
                    "cannot tell which headers NVRTC %d.%d reads; use nvcc as the compiler",
                    nvrtc->major, nvrtc->minor);
}

static latune_status take_results(struct compilation *compilation,
                                  const struct words *expressions) {
  const struct compiler *nvrtc = &compilation->nvrtc;
  const struct recipe *recipe = compilation->build->recipe;
  struct binary *binary = &compilation->build->binary;
  size_t ptx_bytes = 0;
  char *ptx;
  for (size_t i = 0; i < expressions->count; i++) {
    const char *symbol = "";
    nvrtc->nvrtcGetLoweredName(compilation->unit, expressions->items[i], &symbol);
    TRY(i < recipe->symbols.count ? words_add(&binary->symbols, symbol)
                                  : text_set(&binary->entry, symbol));
  }
  struct cubin code;
  TRY(compiler_take_code(nvrtc, compilation->unit, &code));
  binary->code = code.data, binary->bytes = code.bytes;
  nvrtc->nvrtcGetPTXSize(compilation->unit, &ptx_bytes);
  TRY(NEW(ptx, ptx_bytes + 1));
  nvrtc->nvrtcGetPTX(compilation->unit, ptx);
  const latune_status status = inspect_kernel(recipe, ptx, binary);
  free(ptx);
  TRY(status);
  if (!compilation->asks_types || text_starts_with(binary->entry, "_Z")) return LATUNE_OK;
  const char *answer = "";
  nvrtc->nvrtcGetLoweredName(compilation->unit, KERNEL_TYPES_EXPRESSION, &answer);
  return kernel_types_read(answer, binary);
}

static latune_status compile_unit(struct build *build, bool asks_types, bool *precompiles) {
  latune_status status;
  struct compilation compilation = {.build = build, .asks_types = asks_types};
  struct words options = {0}, expressions = {0};
  CHECK(compiler_load_path(build->recipe->tool, &compilation.nvrtc));
  CHECK(toolkit_header_folders(compilation.nvrtc.path, &compilation.toolkit));
  build->binary.compiler_major = compilation.nvrtc.major;
  snprintf(build->binary.compiler, sizeof build->binary.compiler, "NVRTC %d.%d",
           compilation.nvrtc.major, compilation.nvrtc.minor);
  if (*precompiles && 100 * compilation.nvrtc.major + compilation.nvrtc.minor >= 1208)
    CHECK(preamble_headers(build->recipe, &compilation.preamble));
  *precompiles = compilation.preamble.count;
  if (*precompiles) CHECK(scratch_create(SCRATCH_OF_WORKER, &compilation.precompiled));
  CHECK(list_options(&compilation, &options));
  CHECK(list_expressions(build->recipe, &expressions));
  CHECK(create_unit(&compilation));
  CHECK(run(&compilation, &options, &expressions));
  CHECK(take_results(&compilation, &expressions));
done:
  if (compilation.unit) compilation.nvrtc.nvrtcDestroyProgram(&compilation.unit);
  words_free(&compilation.toolkit);
  words_free(&compilation.preamble);
  words_free(&expressions);
  words_free(&options);
  return status;
}

static latune_status compile_once(struct build *build, bool *precompiles) {
  const bool asks_types = kernel_types_may_be_hidden(build->recipe);
  const latune_status status = compile_unit(build, asks_types, precompiles);
  if (!asks_types || !build_blames_types(build, status)) return status;
  binary_free(&build->binary);
  return compile_unit(build, false, precompiles);
}

/* Precompiling writes a large file, for which there may be no room. So until it has worked once, a
 * failure is tried again without it, which shows whether the source is at fault. */
static latune_status compile(struct build *build) {
  static enum { UNTRIED, WORKS, FAILS } precompiling;
  bool precompiles = precompiling != FAILS;
  latune_status status = compile_once(build, &precompiles);
  if (precompiles && status == LATUNE_OK) precompiling = WORKS;
  if (!precompiles || status == LATUNE_OK || (precompiling == WORKS && status != LATUNE_ERROR_FILE))
    return status;
  precompiles = false;
  binary_free(&build->binary);
  status = compile_once(build, &precompiles);
  if (status == LATUNE_OK) precompiling = FAILS;
  return status;
}

const struct compiler_steps nvrtc_steps = {NULL, compile, NULL};
