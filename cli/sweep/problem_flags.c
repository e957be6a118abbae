#include "cli/sweep/problem_flags.h"

#include "api/user_kernels.h"
#include "core/base/parsing.h"
#include "core/base/words.h"

/* The options, and the strings that they point to. */
struct description {
  latune_kernel_options options;
  struct words flags, arguments;
  char *knobs, *constraints;
};

static latune_status read_extents(const char *text, const char *what, long long most,
                                  size_t extents[3]) {
  latune_status status;
  struct words parts = {0};
  long long extent;
  CHECK(words_split(&parts, text, "xX"));
  if (parts.count < 1 || parts.count > 3)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "--%s needs one to three extents, such as 64 or 32x8", what));
  for (size_t d = 0; d < parts.count; d++) {
    CHECK(parse_integer(parts.items[d], what, 1, most, &extent));
    extents[d] = (size_t)extent;
  }
done:
  words_free(&parts);
  return status;
}

static latune_status add_prefixed(struct words *words, const char *prefix,
                                  const struct words *values) {
  for (size_t i = 0; i < values->count; i++)
    TRY(words_format(words, "%s%s", prefix, values->items[i]));
  return LATUNE_OK;
}

static latune_status end_with_null(struct words *words, const char *const **list) {
  TRY(GROW(words->items, words->count));
  *list = words->count ? (const char *const *)words->items : NULL;
  return LATUNE_OK;
}

static latune_status read_code(const struct arguments *arguments, struct description *description) {
  latune_kernel_options *options = &description->options;
  options->problem_file = option_text(arguments, "problem", NULL);
  options->source_file = option_text(arguments, "source", NULL);
  options->name = option_text(arguments, "kernel", NULL);
  options->compiler = option_text(arguments, "compiler", NULL);
  if (!options->problem_file && !(options->name && *options->name))
    return FAIL(LATUNE_ERROR_ARGUMENT, "--source needs --kernel NAME");
  TRY(add_prefixed(&description->flags, "-I", option_values(arguments, "I")));
  TRY(add_prefixed(&description->flags, "-D", option_values(arguments, "D")));
  TRY(words_extend(&description->flags, option_values(arguments, "compiler-option")));
  return end_with_null(&description->flags, &options->compiler_options);
}

static latune_status read_space(const struct arguments *arguments,
                                struct description *description) {
  latune_kernel_options *options = &description->options;
  TRY(words_join(option_values(arguments, "knob"), " ", &description->knobs));
  TRY(words_join(option_values(arguments, "constraint"), ";", &description->constraints));
  options->knobs = description->knobs;
  options->constraint = description->constraints;
  options->carveout = option_text(arguments, "carveout", NULL);
  return LATUNE_OK;
}

static latune_status read_launch(const struct arguments *arguments,
                                 latune_kernel_options *options) {
  size_t block[3] = {0};
  options->shared_bytes = option_text(arguments, "shared-bytes", NULL);
  options->covers = option_text(arguments, "covers", NULL);
  options->block_size = option_text(arguments, "block-size", NULL);
  options->grid_size = option_text(arguments, "grid-size", NULL);
  options->cluster = option_text(arguments, "cluster", NULL);
  options->flags = (option_given(arguments, "grid-stride") ? LATUNE_GRID_STRIDE : 0U) |
                   (option_given(arguments, "repeatable") ? LATUNE_REPEATABLE : 0U) |
                   (option_given(arguments, "same-bits") ? LATUNE_SAME_BITS : 0U);
  if (option_given(arguments, "default-block"))
    TRY(read_extents(option_text(arguments, "default-block", ""), "default-block", 1024, block));
  for (size_t d = 0; d < 3; d++) options->block[d] = (unsigned)block[d];
  TRY(option_number(arguments, "flops", &options->flops));
  return option_number(arguments, "bytes", &options->bytes);
}

static bool uses_extents(const struct words *specs) {
  for (size_t i = 0; i < specs->count; i++)
    if (strcasestr(specs->items[i], "SIZE_X")) return true;
  return false;
}

static latune_status read_data(const struct arguments *arguments, const char *volume,
                               struct description *description) {
  latune_kernel_options *options = &description->options;
  options->cache = option_text(arguments, "cache", NULL);
  options->work_knobs = option_text(arguments, "work-knobs", NULL);
  options->domain = option_text(arguments, "domain", NULL);
  options->reference = option_text(arguments, "reference", NULL);
  options->reference_block = option_text(arguments, "reference-block", NULL);
  if (volume)
    TRY(read_extents(volume, "volume", 1LL << 47, options->problem));
  else if (!options->problem_file && text_ends_with(options->source_file, ".c") &&
           !uses_extents(option_values(arguments, "arg")))
    options->problem[0] = 1; /* a C function has no grid */
  else if (!options->problem_file)
    return FAIL(LATUNE_ERROR_ARGUMENT, "--volume needs one to three extents, such as 64 or 32x8");
  TRY(option_number(arguments, "tolerance", &options->tolerance));
  TRY(words_extend(&description->arguments, option_values(arguments, "arg")));
  return end_with_null(&description->arguments, &options->arguments);
}

latune_status problem_from_flags(const struct arguments *arguments, const char *volume,
                                 const struct logger *logger, struct problem *problem) {
  latune_status status;
  struct description description = {.options = LATUNE_KERNEL_OPTIONS_INIT};
  *problem = (struct problem){0};
  CHECK(read_code(arguments, &description));
  CHECK(read_space(arguments, &description));
  CHECK(read_launch(arguments, &description.options));
  CHECK(read_data(arguments, volume, &description));
  CHECK(problem_from_options(&description.options, logger, problem));
done:
  words_free(&description.flags);
  words_free(&description.arguments);
  free(description.knobs);
  free(description.constraints);
  return status;
}
