#include "tuner/compile/compilers/cuda/architecture.h"

/* From this one on, an architecture has features that no later one need have, such as wgmma. */
enum { FIRST_WITH_OWN_FEATURES = 90 };

/* As in sm_90a. The number is 0 for none, and for words such as "native". */
struct architecture {
  int number;
  char suffix[2]; /* "a" for that very architecture, "f" for its family, or "" */
};

enum option_kind { OPTION_ARCH, OPTION_GENCODE, OPTION_CODE, OPTION_OTHER };
static const char *const spellings[OPTION_OTHER][2] = {
    {"-arch", "--gpu-architecture"}, {"-gencode", "--generate-code"}, {"-code", "--gpu-code"}};

/* `*operand` is what follows an equals sign or a space; NULL if that is the next option. */
static enum option_kind read_option(const char *option, const char **operand) {
  const size_t length = strcspn(option, "= ");
  *operand = option[length] ? option + length + 1 : NULL;
  for (enum option_kind kind = OPTION_ARCH; kind < OPTION_OTHER; kind++)
    for (size_t i = 0; i < COUNT_OF(*spellings); i++)
      if (strlen(spellings[kind][i]) == length && text_starts_with(option, spellings[kind][i]))
        return kind;
  return OPTION_OTHER;
}

static struct architecture read_name(const char *name) {
  struct architecture found = {0};
  char *end;
  if (!text_starts_with(name, "sm_") && !text_starts_with(name, "compute_")) return found;
  found.number = (int)strtol(strchr(name, '_') + 1, &end, 10);
  if (*end == 'a' || *end == 'f') *found.suffix = *end;
  return found;
}

/* A compiler that does not know the card aims at an earlier architecture, with PTX. */
static bool knows_card(const struct recipe *recipe) {
  return text_starts_with(recipe->arch, "sm_");
}

/* A card gets all its features, since the binary is for it alone. */
static struct architecture own_architecture(const struct recipe *recipe) {
  struct architecture own = read_name(recipe->arch);
  if (knows_card(recipe) && own.number >= FIRST_WITH_OWN_FEATURES) *own.suffix = 'a';
  return own;
}

static bool is_of_family(const struct recipe *recipe, struct architecture architecture) {
  return knows_card(recipe) && architecture.number / 10 == read_name(recipe->arch).number / 10;
}

/* How well it suits the card; 0 if the card cannot run it. */
static int rank_of(const struct recipe *recipe, struct architecture architecture) {
  const int card = read_name(recipe->arch).number;
  const char suffix = *architecture.suffix;
  if (architecture.number > card || (suffix && !is_of_family(recipe, architecture)) ||
      (suffix == 'a' && architecture.number != card))
    return 0;
  return 3 * architecture.number + (suffix == 'a') + (suffix != '\0');
}

/* What the options ask for. As in nvcc, the last -arch counts, and every -gencode. */
struct wishes {
  bool has_any;
  struct architecture named, generated;
};

static latune_status note(const struct recipe *recipe, enum option_kind kind, const char *operand,
                          struct wishes *wishes) {
  if (kind == OPTION_CODE) return LATUNE_OK;
  const char *name = operand + strspn(operand, " "), *key = strstr(name, "arch=");
  if (kind == OPTION_GENCODE) name = key ? key + strlen("arch=") : "";
  const bool means_card =
      strcmp(name, "native") == 0 || strcmp(name, "all") == 0 || strcmp(name, "all-major") == 0;
  const struct architecture found = means_card ? own_architecture(recipe) : read_name(name);
  if (!found.number)
    return FAIL(LATUNE_ERROR_COMPILE, "'%.100s' names no architecture; write %s", operand,
                kind == OPTION_ARCH ? "-arch=sm_90a" : "-gencode arch=compute_90a,code=sm_90a");
  wishes->has_any = true;
  if (kind == OPTION_ARCH)
    wishes->named = found;
  else if (rank_of(recipe, found) > rank_of(recipe, wishes->generated))
    wishes->generated = found;
  return LATUNE_OK;
}

/* Sorts the options into wishes and `others`. */
static latune_status sort(const struct recipe *recipe, const struct words *options,
                          struct wishes *wishes, struct words *others) {
  for (size_t i = 0; i < options->count; i++) {
    const char *operand;
    const enum option_kind kind = read_option(options->items[i], &operand);
    if (kind != OPTION_OTHER && !operand) operand = ++i < options->count ? options->items[i] : "";
    TRY(kind == OPTION_OTHER ? words_add(others, options->items[i])
                             : note(recipe, kind, operand, wishes));
  }
  return LATUNE_OK;
}

/* For an earlier family NVRTC gives PTX, which the driver compiles, and nvcc does both steps. Given
 * only -arch=sm_90a, nvcc may compile for plain sm_90 as well. */
static latune_status add_target(const struct recipe *recipe, struct architecture target,
                                struct words *options) {
  if (!recipe->by_nvcc)
    return words_format(options, "--gpu-architecture=%s_%d%s",
                        is_of_family(recipe, target) ? "sm" : "compute", target.number,
                        target.suffix);
  const struct architecture real = is_of_family(recipe, target) ? target : read_name(recipe->arch);
  return words_format(options, "--generate-code=arch=compute_%d%s,code=sm_%d%s", target.number,
                      target.suffix, real.number, real.suffix);
}

latune_status architecture_settle(const struct recipe *recipe, struct words *options) {
  latune_status status;
  struct wishes wishes = {0};
  struct words given = *options;
  *options = (struct words){0};
  CHECK(sort(recipe, &given, &wishes, options));
  if (!wishes.has_any) wishes.named = own_architecture(recipe);
  const struct architecture best = rank_of(recipe, wishes.named) > rank_of(recipe, wishes.generated)
                                       ? wishes.named
                                       : wishes.generated;
  if (!rank_of(recipe, best))
    CHECK(FAIL(LATUNE_ERROR_COMPILE,
               "the options name no architecture that runs on %s; add one, or leave them out",
               recipe->arch));
  CHECK(add_target(recipe, best, options));
done:
  words_free(&given);
  return status;
}
