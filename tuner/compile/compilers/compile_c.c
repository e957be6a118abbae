/* C or C++ source for the CPU device, through the host's compiler, into a shared library. */
#include "core/base/files.h"
#include "core/base/replacement.h"
#include "core/base/words.h"
#include "tuner/compile/compilers/c_types.h"
#include "tuner/compile/compilers/c_wrapper.h"
#include "tuner/compile/compilers/compilers.h"
#include "tuner/compile/compilers/dialect.h"
#include "tuner/compile/compilers/linked_files.h"

#include <limits.h>

enum { LARGEST_OUTPUT_BYTES = 256 << 20 };

/* The preprocessor turns this into the compiler's version. */
#define VERSION_MARK "latune_compiler"
static const char ending[] = "#ifdef __clang__\n" VERSION_MARK " __clang_major__ \"Clang\"\n"
                             "#else\n" VERSION_MARK " __GNUC__ \"GNU\"\n#endif\n__VERSION__\n";

static bool looks_like_cxx(const char *text) {
  return strstr(text, "std::") || strstr(text, "extern \"C\"");
}

/* An assembly file would be a second thing to compile, so it waits for the link. */
static latune_status add_options(const struct words *options, bool links, bool with_macros,
                                 struct words *arguments) {
  for (size_t i = 0; i < options->count; i++) {
    const char *option = options->items[i];
    if ((links || *option == '-' || !text_ends_with(option, ".s")) &&
        (with_macros || !text_starts_with(option, "-D")))
      TRY(words_add(arguments, option));
  }
  return LATUNE_OK;
}

/* The user's options come after ours, so that they win, and after the file, as libraries must. */
static latune_status run(struct build *build, const char *flags, const char *input,
                         const char *output, char **result, size_t *bytes) {
  latune_status status;
  const struct recipe *recipe = build->recipe;
  const struct dialect *dialect = dialect_of(recipe);
  struct words arguments = {0};
  char *path = NULL;
  CHECK(text_format(&path, "%s/%s", build->scratch, output));
  CHECK(words_split(&arguments, dialect->first, " "));
  CHECK(words_split(&arguments, flags, " "));
  CHECK(words_format(&arguments, "%s%.*s.", dialect->include, source_directory_length(recipe),
                     recipe->path));
  CHECK(words_add(&arguments, input));
  CHECK(add_options(&recipe->options, build->printed, true, &arguments));
  CHECK(add_options(&recipe->settings, build->printed, !dialect->only_suffix, &arguments));
  if (build->is_cxx) CHECK(words_split(&arguments, dialect->for_cxx, " "));
  CHECK(words_split(&arguments, dialect->last, " "));
  CHECK(words_add(&arguments, "-o"));
  CHECK(words_add(&arguments, path));
  CHECK(build_run(build, &arguments));
  CHECK(file_read(path, LARGEST_OUTPUT_BYTES, result, bytes));
done:
  free(path);
  words_free(&arguments);
  return status;
}

static latune_status run_preprocessor(struct build *build) {
  char *source;
  size_t bytes;
  const char *suffix = dialect_of(build->recipe)->only_suffix;
  if (!suffix) suffix = build->is_cxx ? ".cpp" : ".c";
  latune_status status = build_write_source(build, suffix, ending, &source);
  if (status == LATUNE_OK) status = run(build, "-E", source, "source.i", &build->prepared, &bytes);
  free(source);
  return status;
}

/* C may look like C++ in a comment, or in a branch for another compiler. So what decides is whether
 * it still does once it has been preprocessed as C. */
static latune_status preprocess(struct build *build) {
  const struct recipe *recipe = build->recipe;
  if (dialect_of(recipe)->only_suffix) TRY(move_macros_to_source(build->recipe));
  build->is_cxx = recipe->as_cxx || dialect_of(recipe)->only_suffix ||
                  text_ends_with(recipe->path, ".cpp") || text_ends_with(recipe->path, ".cc") ||
                  text_ends_with(recipe->path, ".cxx") || strchr(recipe->name, '<');
  latune_status status = run_preprocessor(build);
  if (!build->is_cxx && looks_like_cxx(recipe->text) &&
      (status == LATUNE_OK ? looks_like_cxx(build->prepared) : status == LATUNE_ERROR_COMPILE)) {
    build_start_again(build);
    build->is_cxx = true;
    status = run_preprocessor(build);
  }
  TRY(status);
  return build_read_preprocessed(build, NULL);
}

static latune_status cut_version(struct build *build) {
  struct binary *binary = &build->binary;
  char *mark = (char *)identifier_find(build->prepared, VERSION_MARK), *end;
  if (!mark)
    return FAIL(LATUNE_ERROR_COMPILE, "%s did not preprocess the source", build->recipe->tool);
  binary->compiler_major = (int)strtol(mark + strlen(VERSION_MARK), &end, 10);
  snprintf(binary->compiler, sizeof binary->compiler, "%s %d",
           strstr(end, "\"Clang\"") ? "Clang" : "GNU", binary->compiler_major);
  *mark = '\0';
  return LATUNE_OK;
}

/* Gives the path of the source with the wrapper after it, which the caller frees. */
static latune_status write_whole(struct build *build, const char *wrapper, char **path) {
  const char *suffix = dialect_of(build->recipe)->only_suffix;
  if (suffix) return build_write_source(build, suffix, wrapper, path);
  TRY(text_format(path, "%s/whole.%s", build->scratch, build->is_cxx ? "ii" : "i"));
  TRY(file_replace(*path, build->prepared, strlen(build->prepared)));
  return file_append(*path, wrapper, strlen(wrapper));
}

static latune_status make_object(struct build *build, bool asks_types) {
  latune_status status;
  struct binary *binary = &build->binary;
  const struct recipe *recipe = build->recipe;
  char *wrapper = NULL, *path = NULL;
  CHECK(c_wrapper_write(build->is_cxx ? NULL : build->prepared, recipe->name, &recipe->symbols,
                        asks_types, &wrapper));
  CHECK(write_whole(build, wrapper, &path));
  CHECK(run(build, "-c", path, "whole.o", &binary->code, &binary->bytes));
done:
  free(path);
  free(wrapper);
  return status;
}

static latune_status compile(struct build *build) {
  struct binary *binary = &build->binary;
  TRY(cut_version(build));
  latune_status status = make_object(build, true);
  if (build_blames_types(build, status)) {
    build_forget_log(build);
    status = make_object(build, false);
  }
  TRY(status);
  TRY(text_set(&binary->entry, "latune_call"));
  return words_extend(&binary->symbols, &build->recipe->symbols);
}

/* Only the linker knows which files it would read now, and it takes a hundredth of a second. */
static latune_status link_library(struct build *build) {
  struct binary *binary = &build->binary;
  char object[PATH_MAX], trace[PATH_MAX];
  snprintf(object, sizeof object, "%s/whole.o", build->scratch);
  snprintf(trace, sizeof trace, "%s/trace", build->scratch);
  TRY(file_replace(object, binary->code, binary->bytes));
  free(binary->code);
  binary->code = NULL, binary->bytes = 0;
  char *warnings = binary->log;
  binary->log = NULL;
  build_start_again(build);
  build->printed = trace;
  const latune_status status = run(build, dialect_of(build->recipe)->link, object, "library.so",
                                   &binary->code, &binary->bytes);
  build->printed = NULL;
  free(status == LATUNE_OK ? binary->log : warnings);
  TRY(status);
  binary->log = warnings;
  TRY(c_types_read(binary, build->is_cxx));
  return linked_files_hash(trace, build->scratch, &build->inputs.source_hash);
}

const struct compiler_steps c_steps = {preprocess, compile, link_library};
