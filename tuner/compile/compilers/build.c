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

bool build_blames_types(const struct build *build, latune_status status) {
  return status == LATUNE_ERROR_COMPILE && build->binary.log &&
         strstr(build->binary.log, TYPES_MARK);
}

void build_forget_log(struct build *build) {
  char log[PATH_MAX];
  snprintf(log, sizeof log, "%s/log", build->scratch);
  remove(log);
}

void build_start_again(struct build *build) {
  build_forget_log(build);
  free(build->prepared);
  build->prepared = NULL;
}

int source_directory_length(const struct recipe *recipe) {
  const char *slash = strrchr(recipe->path, '/');
  return slash ? (int)(slash - recipe->path) + 1 : 0;
}

latune_status move_macros_to_source(struct recipe *recipe) {
  for (size_t i = 0; i < recipe->settings.count; i++) {
    const char *setting = recipe->settings.items[i];
    if (!text_starts_with(setting, "-D")) continue;
    const char *name = setting + 2, *equals = name + strcspn(name, "=");
    TRY(words_format(&recipe->constants, "#define %.*s %s", (int)(equals - name), name,
                     *equals ? equals + 1 : "1"));
  }
  return LATUNE_OK;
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
  if (status == LATUNE_OK) status = source_files_copy(&build->inputs.found, &binary->headers);
  if (status == LATUNE_ERROR_COMPILE && binary->log && *binary->log)
    diagnostic_explain(build->recipe, binary->log);
  binary->status = status == LATUNE_ERROR_DEVICE ? LATUNE_ERROR_COMPILE : status;
  if (status != LATUNE_OK) text_set(&binary->log, error_message());
  binary->facts.source_hash = build->inputs.source_hash;
  binary->facts.code_hash =
      status == LATUNE_OK ? hash_bytes(HASH_START, binary->code, binary->bytes) : 0;
  binary->mentions = build->inputs.mentions;
}

static latune_status prepare(struct build *build, const struct compiler_steps *steps) {
  if (chdir(build->recipe->directory) != 0 && *build->recipe->path != '/')
    return FAIL(LATUNE_ERROR_FILE, "cannot enter %s: %s", build->recipe->directory,
                strerror(errno));
  if (!steps->prepare) return LATUNE_OK;
  TRY(scratch_create(SCRATCH_OF_BUILD, &build->scratch));
  return steps->prepare(build);
}

/* The entry is as conclude leaves it, since the pool reads NVRTC's entries itself. */
static latune_status compile_or_find(struct build *build, const struct compiler_steps *steps,
                                     double start, bool *compiled, char **cache_problem) {
  struct binary cached = {0};
  char name[ENTRY_NAME_BYTES];
  bool found = false;
  if (steps->prepare) {
    build->cache_extra =
        hash_bytes(build->cache_extra, &build->inputs.source_hash, sizeof(uint64_t));
    TRY(command_hash_surroundings(build->recipe, &build->cache_extra));
  }
  TRY(entry_name(build->recipe, build->cache_extra, name));
  if (steps->prepare && entry_read(name, build->recipe, &cached, &found) != LATUNE_OK)
    text_set(cache_problem, error_message());
  if (found) {
    binary_free(&build->binary);
    build->binary = cached;
    return LATUNE_OK;
  }
  *compiled = true;
  TRY(steps->compile(build));
  conclude(build, LATUNE_OK);
  build->binary.compile_seconds = clock_seconds() - start;
  if (entry_write(name, &build->inputs, &build->binary) != LATUNE_OK)
    text_set(cache_problem, error_message());
  return LATUNE_OK;
}

void build_recipe(struct recipe *recipe, struct binary *binary, bool *compiled,
                  char **cache_problem) {
  const struct compiler_steps *steps = recipe->language == LANGUAGE_C ? &c_steps
                                       : recipe->by_nvcc              ? &nvcc_steps
                                                                      : &nvrtc_steps;
  const double start = clock_seconds();
  struct build build = {.recipe = recipe, .cache_extra = HASH_START};
  *compiled = false;
  inputs_begin(recipe, &build.inputs);
  latune_status status = prepare(&build, steps);
  if (status == LATUNE_OK) status = compile_or_find(&build, steps, start, compiled, cache_problem);
  if (status == LATUNE_OK && steps->link) status = steps->link(&build);
  conclude(&build, status);
  build.binary.compile_seconds = fmax(build.binary.compile_seconds, clock_seconds() - start);
  *binary = build.binary;
  scratch_remove(SCRATCH_OF_BUILD);
  inputs_free(&build.inputs);
  free(build.prepared);
}
