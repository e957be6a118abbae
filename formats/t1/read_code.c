/* A problem file's source, compiler and reference kernel. */
#include "core/base/parsing.h"
#include "core/base/words.h"
#include "formats/t1/sections.h"

#include <ctype.h>

static latune_status read_source(const struct t1_reader *reader, struct t1_field kernel,
                                 char **kernel_name, struct source *source) {
  const char *name, *file;
  TRY(field_text(field_member(kernel, "KernelName"), true, &name));
  TRY(field_text(field_member(kernel, "KernelFile"), false, &file));
  TRY(text_set(kernel_name, name));
  return file ? t1_find_file(reader, file, &source->path) : LATUNE_OK;
}

static latune_status add_option(const struct t1_reader *reader, const char *option) {
  char *folder;
  if (!text_starts_with(option, "-I") || !option[2])
    return words_add(&reader->problem->options, option);
  TRY(t1_find_file(reader, option + 2 + strspn(option + 2, " "), &folder));
  const latune_status status = words_format(&reader->problem->options, "-I%s", folder);
  free(folder);
  return status;
}

/* The next option starts after a space, outside brackets, and is no negative number. */
static size_t option_length(const char *text) {
  const char *end = text + length_outside_brackets(text, ' ');
  while (*end && !(end[1] == '-' && (end[2] == '-' || isalpha((unsigned char)end[2]))))
    end += 1 + length_outside_brackets(end + 1, ' ');
  return (size_t)(end - text);
}

/* KTT joins its options and splits them again, so one item may hold several. */
static latune_status read_options(const struct t1_reader *reader, struct t1_field options) {
  for (size_t i = 0; i < field_length(options); i++) {
    const char *text;
    TRY(field_text(field_item(options, i), true, &text));
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
      char *option;
      TRY(text_format(&option, "%.*s", (int)option_length(text), text));
      const latune_status status = add_option(reader, option);
      text += strlen(option);
      free(option);
      TRY(status);
    }
  }
  return LATUNE_OK;
}

static latune_status read_language(const struct t1_reader *reader, struct t1_field field) {
  static const char *const languages[] = {"CUDA", "C", "OpenCL", "Vulkan", "HIP", "Hypertuner"};
  size_t row = LANGUAGE_CUDA;
  TRY(field_choice(field, NAME_TABLE(languages), &row));
  reader->problem->code.language = row == LANGUAGE_C ? LANGUAGE_C : LANGUAGE_CUDA;
  return row <= LANGUAGE_C
             ? LATUNE_OK
             : text_format(
                   &reader->problem->code.bad_source,
                   "%s: %s is %s, and latune tunes CUDA and C; give such a source in its place",
                   reader->path, field.name, languages[row]);
}

static latune_status read_strictness(struct problem *problem, struct t1_field kernel) {
  const struct t1_field domain = field_member(kernel, "Domain"),
                        cache = field_member(kernel, "Cache");
  const char *text;
  bool needs_same_bits = false;
  TRY(field_number(field_member(kernel, "Tolerance"), 0, &problem->tolerance));
  TRY(field_flag(field_member(kernel, "SameBits"), &needs_same_bits));
  if (needs_same_bits) problem->flags |= LATUNE_SAME_BITS;
  TRY(field_text(field_member(kernel, "WorkKnobs"), false, &text));
  TRY(text_set(&problem->work_knobs, text));
  TRY(field_text(cache, false, &text));
  TRY(field_blame(cache, problem_set_cache(problem, text)));
  TRY(field_text(domain, false, &text));
  return field_blame(domain, problem_set_domain(problem, text));
}

latune_status t1_read_code(struct t1_reader *reader, struct t1_field kernel) {
  static const char *const compilers[] = {"auto", "nvrtc", "nvcc"};
  struct problem *problem = reader->problem;
  const struct t1_field reference = field_member(kernel, "ReferenceKernel");
  size_t compiler = COMPILER_ANY;
  TRY(read_language(reader, field_member(kernel, "Language")));
  TRY(read_source(reader, kernel, &problem->name, &problem->code.source));
  if (!problem->code.source.path) {
    /* Without the source, its writer could only guess at some types, as `advise --save` does. */
    problem->flags |= LATUNE_ANY_TYPES;
    problem->saved.lacks_source = true;
    TRY(text_set(&problem->code.source.text, ""));
    if (!problem->code.bad_source)
      TRY(text_format(&problem->code.bad_source,
                      "%s: %s.KernelFile is missing; give the source with --source", reader->path,
                      kernel.name));
  }
  TRY(read_options(reader, field_member(kernel, "CompilerOptions")));
  TRY(field_choice(field_member(kernel, "Compiler"), NAME_TABLE(compilers), &compiler));
  problem->code.compiler = (enum cuda_compiler)compiler;
  problem->kernel_tuner = true;
  TRY(field_flag(field_member(kernel, "KernelTunerMacros"), &problem->kernel_tuner));
  TRY(read_strictness(problem, kernel));
  TRY(field_number(field_member(kernel, "Flops"), 0, &problem->flops));
  TRY(field_number(field_member(kernel, "Bytes"), 0, &problem->bytes));
  TRY(field_check_object(reader, reference,
                         (struct members){"KernelName KernelFile LocalSize", .strict = true}));
  return reference.value
             ? read_source(reader, reference, &problem->reference.name, &problem->reference.source)
             : LATUNE_OK;
}
