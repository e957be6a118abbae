/* CUDA source through nvcc, for files that hold host code too. */
#include "core/base/files.h"
#include "core/base/words.h"
#include "tuner/compile/compilers/cuda/inspect.h"
#include "tuner/compile/compilers/cuda/kernel_types.h"

#include <limits.h>

enum { LARGEST_OUTPUT_BYTES = 256 << 20 };

#define VERSION_MARK "latune_compiler"

/* Taking an address instantiates a template, and shows its symbol in the PTX. */
static latune_status write_ending(const struct recipe *recipe, char **ending) {
  struct text_builder builder;
  TRY(builder_open(&builder));
  fputs("#define " VERSION_MARK "_of(a, b) " VERSION_MARK "_##a##_##b\n"
        "#define " VERSION_MARK "_now(a, b) " VERSION_MARK "_of(a, b)\n"
        "typedef int " VERSION_MARK "_now(__CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__);\n",
        builder.file);
  for (size_t i = 0; i < recipe->symbols.count; i++)
    fprintf(builder.file, "__device__ const void *latune_name%zu = &%s;\n", i,
            recipe->symbols.items[i]);
  if (strchr(recipe->name, '<'))
    fprintf(builder.file, "__device__ const void *latune_name%zu = (const void *)(%s);\n",
            recipe->symbols.count, recipe->name);
  return builder_finish(&builder, ending);
}

static latune_status run(struct build *build, const char *action, const char *output, char **result,
                         size_t *bytes) {
  latune_status status;
  struct words arguments = {0};
  char *ending = NULL, *source = NULL, path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", build->scratch, output);
  CHECK(write_ending(build->recipe, &ending));
  CHECK(build_write_source(build, ".cu", ending, &source));
  CHECK(add_cuda_options(build->recipe, false, &arguments));
  const char *const rest[] = {action, "--keep", "--keep-dir", build->scratch, source, "-o", path};
  for (size_t i = 0; i < COUNT_OF(rest); i++) CHECK(words_add(&arguments, rest[i]));
  CHECK(build_run(build, &arguments));
  CHECK(file_read(path, LARGEST_OUTPUT_BYTES, result, bytes));
done:
  words_free(&arguments);
  free(source);
  free(ending);
  return status;
}

/* nvcc includes cuda_runtime.h first, which shows where its toolkit is. */
static const char *find_toolkit(const char *preprocessed, char real[PATH_MAX]) {
  const char *end = strstr(preprocessed, "cuda_runtime.h\" 1"), *start = end;
  char path[PATH_MAX];
  if (!end) return NULL;
  while (start > preprocessed && start[-1] != '"') start--;
  snprintf(path, sizeof path, "%.*s", (int)(end - start), start);
  return realpath(path, real);
}

static latune_status preprocess(struct build *build) {
  char toolkit[PATH_MAX];
  size_t bytes;
  TRY(move_macros_to_source(build->recipe));
  TRY(run(build, "-E", "source.ii", &build->prepared, &bytes));
  return build_read_preprocessed(build, find_toolkit(build->prepared, toolkit));
}

/* The PTX has `latune_nameN = SYMBOL;` or `latune_nameN = generic(SYMBOL);`. */
static latune_status read_symbols(const struct recipe *recipe, const char *ptx,
                                  struct binary *binary) {
  for (size_t i = 0; i < recipe->symbols.count + (strchr(recipe->name, '<') != NULL); i++) {
    char start[48];
    snprintf(start, sizeof start, "latune_name%zu = ", i);
    const char *at = strstr(ptx, start);
    if (!at) return FAIL(LATUNE_ERROR_ARGUMENT, "nvcc gave no symbol for a name");
    at += strlen(start);
    at += text_starts_with(at, "generic(") ? strlen("generic(") : 0;
    TRY(i < recipe->symbols.count
            ? words_add_part(&binary->symbols, at, strcspn(at, ");"))
            : text_format(&binary->entry, "%.*s", (int)strcspn(at, ");"), at));
  }
  return LATUNE_OK;
}

/* Without that file the types stay unknown. */
static latune_status read_stubs(struct build *build) {
  char path[PATH_MAX], *stubs;
  size_t bytes;
  snprintf(path, sizeof path, "%s/latune_source.cudafe1.stub.c", build->scratch);
  if (file_read(path, LARGEST_OUTPUT_BYTES, &stubs, &bytes) != LATUNE_OK) return LATUNE_OK;
  const latune_status status = kernel_types_read_stubs(stubs, &build->binary);
  free(stubs);
  return status;
}

static latune_status compile(struct build *build) {
  latune_status status;
  struct binary *binary = &build->binary;
  char *version = strstr(build->prepared, "typedef int " VERSION_MARK "_"), *ptx = NULL;
  char path[PATH_MAX];
  size_t bytes;
  if (version) {
    binary->compiler_major = (int)strtol(version + strcspn(version, "0123456789"), &version, 10);
    snprintf(binary->compiler, sizeof binary->compiler, "nvcc %d.%ld", binary->compiler_major,
             strtol(version + 1, NULL, 10));
  }
  snprintf(path, sizeof path, "%s/latune_source.ptx", build->scratch);
  CHECK(run(build, "-cubin", "kernel.cubin", &binary->code, &binary->bytes));
  CHECK(file_read(path, LARGEST_OUTPUT_BYTES, &ptx, &bytes));
  CHECK(read_symbols(build->recipe, ptx, binary));
  CHECK(inspect_kernel(build->recipe, ptx, binary));
  if (!text_starts_with(binary->entry, "_Z")) CHECK(read_stubs(build));
done:
  free(ptx);
  return status;
}

const struct compiler_steps nvcc_steps = {preprocess, compile, NULL};
