/* What the compilers share: the cache, their source, and what they say of it. */
#include "core/base/replacement.h"
#include "tuner/compile/binary_cache.h"
#include "tuner/compile/compilers/compilers.h"
#include "tuner/compile/compilers/diagnostic.h"
#include "tuner/compile/compilers/scratch.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

void build_start_again(struct build *build) {
  char log[PATH_MAX];
  snprintf(log, sizeof log, "%s/log", build->scratch);
  remove(log);
  free(build->prepared);
  build->prepared = NULL;
}

int source_directory_length(const struct recipe *recipe) {
  const char *slash = strrchr(recipe->path, '/');
  return slash ? (int)(slash - recipe->path) + 1 : 0;
}

void print_source(FILE *file, const struct recipe *recipe) {
  for (size_t i = 0; i < recipe->constants.count; i++)
    fprintf(file, "%s\n", recipe->constants.items[i]);
  fputs("#line 1 \"", file);
  for (const char *at = recipe->path; *at; at++)
    fputc(*at == '"' || *at == '\\' || iscntrl((unsigned char)*at) ? '_' : *at, file);
  fprintf(file, "\"\n%s\n\n", recipe->text);
}

latune_status build_write_source(const struct build *build, const char *suffix, const char *ending,
                                 char **path) {
  struct text_builder builder;
  char *text;
  *path = NULL;
  TRY(builder_open(&builder));
  print_source(builder.file, build->recipe);
  fputs(ending, builder.file);
  TRY(builder_finish(&builder, &text));
  latune_status status = text_format(path, "%s/latune_source%s", build->scratch, suffix);
  if (status == LATUNE_OK) status = file_replace(*path, text, strlen(text));
  free(text);
  return status;
}

/* A marker is `# LINE "PATH" FLAGS`, where 1 means that the file is entered and 3 that it is the
 * system's. A path of the user's may be marked so too, by -isystem. */
static latune_status read_marker(struct build *build, const char *line, const char *toolkit) {
  char path[PATH_MAX], real[PATH_MAX];
  size_t length = 0;
  const char *at = line + strcspn(line, "\"\n");
  if (*at++ != '"') return LATUNE_OK;
  for (; *at && *at != '"' && length + 1 < sizeof path; at++) path[length++] = *(at += *at == '\\');
  path[length] = '\0';
  if (!text_starts_with(at, "\" 1") || !realpath(path, real) ||
      (toolkit && text_starts_with(real, toolkit)) ||
      (text_starts_with(at, "\" 1 3") && text_starts_with(real, "/usr/")))
    return LATUNE_OK;
  return inputs_add(build->recipe, path, &build->inputs);
}

latune_status build_read_preprocessed(struct build *build, const char *toolkit) {
  for (const char *line = build->prepared; *line; line += *line == '\n') {
    const size_t length = strcspn(line, "\n");
    if (line[0] == '#' && line[1] == ' ')
      TRY(read_marker(build, line, toolkit));
    else
      build->cache_extra = hash_bytes(build->cache_extra, line, length + 1);
    line += length;
  }
  return LATUNE_OK;
}

static void conclude(struct build *build, latune_status status) {
  struct binary *binary = &build->binary;
  if (status == LATUNE_ERROR_COMPILE && binary->log && *binary->log)
    diagnostic_explain(build->recipe, binary->log);
  binary->status = status == LATUNE_ERROR_DEVICE ? LATUNE_ERROR_COMPILE : status;
  if (status != LATUNE_OK) text_set(&binary->log, error_message());
  binary->facts.source_hash = build->inputs.source_hash;
  binary->facts.code_hash =
      status == LATUNE_OK ? hash_bytes(HASH_START, binary->code, binary->bytes) : 0;
  binary->mentions = build->inputs.mentions;
}

/* Only a fault of the source is worth keeping. A compiler that was killed, or that lacked memory,
 * disk or a library, may do better another time. */
static bool is_lasting(const char *log, latune_status status) {
  static const char *const passing[] = {"memory", "killed",      "died due to signal", "no space",
                                        "quota",  "ld returned", "linker command"};
  if (status != LATUNE_ERROR_COMPILE || !log) return status == LATUNE_OK;
  for (size_t i = 0; i < COUNT_OF(passing); i++)
    if (strcasestr(log, passing[i])) return false;
  return true;
}

static latune_status prepare(struct build *build, const struct compiler_steps *steps) {
  if (chdir(build->recipe->directory) != 0 && *build->recipe->path != '/')
    return FAIL(LATUNE_ERROR_FILE, "cannot enter %s: %s", build->recipe->directory,
                strerror(errno));
  if (!steps->prepare) return LATUNE_OK;
  TRY(scratch_create(SCRATCH_OF_BUILD, &build->scratch));
  return steps->prepare(build);
}

void build_recipe(struct recipe *recipe, struct binary *binary, bool *compiled,
                  char **cache_problem) {
  const struct compiler_steps *steps = recipe->language == LANGUAGE_C ? &c_steps
                                       : recipe->by_nvcc              ? &nvcc_steps
                                                                      : &nvrtc_steps;
  const double start = clock_seconds();
  struct build build = {.recipe = recipe, .cache_extra = HASH_START};
  char name[ENTRY_NAME_BYTES];
  bool found = false;
  inputs_begin(recipe, &build.inputs);
  latune_status status = prepare(&build, steps);
  if (status == LATUNE_OK && steps->prepare)
    build.cache_extra = hash_bytes(build.cache_extra, &build.inputs.source_hash, sizeof(uint64_t));
  if (status == LATUNE_OK) status = entry_name(recipe, build.cache_extra, name);
  const bool prepared = status == LATUNE_OK;
  if (prepared && steps->prepare && entry_read(name, recipe, binary, &found) != LATUNE_OK)
    text_set(cache_problem, error_message());
  *compiled = prepared && !found;
  if (*compiled) status = steps->compile(&build);
  const bool keeps = *compiled && is_lasting(build.binary.log, status);
  if (!found) {
    conclude(&build, status);
    build.binary.compile_seconds = clock_seconds() - start;
    *binary = build.binary;
    build.binary = (struct binary){0};
  }
  if (keeps && entry_write(name, &build.inputs, binary) != LATUNE_OK)
    text_set(cache_problem, error_message());
  scratch_remove(SCRATCH_OF_BUILD);
  binary_free(&build.binary);
  inputs_free(&build.inputs);
  free(build.prepared);
}
