#include "tuner/code/recipes.h"

#include "core/problem/knobs.h"

#include <ctype.h>

static const char *const grid_names[3] = {"grid_size_x", "grid_size_y", "grid_size_z"};

/* A template argument spells a boolean as a word, and a macro as a number. */
static latune_status spell(struct value value, bool as_word, char **text) {
  if (value.kind == VALUE_TEXT) return text_format(text, "%s", value.text);
  if (value.kind == VALUE_BOOLEAN && !as_word) value.kind = VALUE_INTEGER;
  return value_json(value, text);
}

/* Copies `text` with each knob's name replaced by its value; with `braced`, each {NAME}. */
static latune_status substitute(const struct scope *scope, const char *text, bool braced,
                                char **result) {
  struct text_builder builder;
  latune_status status = LATUNE_OK;
  TRY(builder_open(&builder));
  while (*text && status == LATUNE_OK) {
    const char *name = text + (braced && *text == '{');
    const size_t length = identifier_length(name);
    size_t k = !braced || (name > text && name[length] == '}') ? 0 : scope->knob_count + 3;
    while (k < scope->knob_count + 3 && (!length || strlen(scope->variables[k].name) != length ||
                                         strncmp(scope->variables[k].name, name, length) != 0))
      k++;
    char *value = NULL;
    const bool found = k < scope->knob_count + 3;
    const size_t step = found ? length + (braced ? 2 : 0) : MAX(identifier_length(text), 1);
    if (found) status = spell(scope->variables[k].value, !braced, &value);
    fwrite(value ? value : text, 1, value ? strlen(value) : step, builder.file);
    free(value);
    text += step;
  }
  TRY(builder_finish(&builder, result));
  return status;
}

/* A macro of the same name would break such a declaration. */
static bool is_template_parameter(const char *text, const char *name) {
  for (const char *at = text; (at = identifier_find(at, "template"));) {
    at += strlen("template");
    at += strspn(at, " \t\r\n");
    if (*at != '<') continue;
    const char *end = at;
    for (int depth = 0; *end && (depth += (*end == '<') - (*end == '>')) > 0;) end++;
    for (const char *use = at; (use = identifier_find(use + 1, name)) && use < end;) {
      const char *before = use - 1;
      while (isspace((unsigned char)*before)) before--;
      if (is_identifier_character(*before)) return true; /* it follows a type */
    }
  }
  return false;
}

/* A negative literal, such as -1.0f, is no option. */
static bool is_option(struct value value) {
  return value.kind == VALUE_TEXT && value.text[0] == '-' &&
         (value.text[1] == '-' || isalpha((unsigned char)value.text[1]));
}

static bool chooses_options(const struct variable *knob) {
  for (size_t v = 0; v < knob->domain.count; v++)
    if (is_option(knob->domain.items[v])) return true;
  return false;
}

static bool is_in_an_option(const struct problem *problem, const char *name) {
  for (size_t i = 0; i < problem->options.count; i++)
    for (const char *option = problem->options.items[i], *at = option;
         (at = identifier_find(at, name)); at++)
      if (at > option && at[-1] == '{') return true;
  return false;
}

/* Kernel Tuner's convention: a factor of 0 leaves the unrolling to the compiler. */
static void blank_unroll_pragmas(char *text, const char *name) {
  for (char *at = text; (at = (char *)identifier_find(at, name)); at++) {
    char *line = at;
    int length = 0;
    while (line > text && line[-1] != '\n') line--;
    sscanf(line, " # pragma unroll %n", &length);
    if (line + length == at && length) memset(line, ' ', (size_t)length + strlen(name));
  }
}

static latune_status add_knob(const struct problem *problem, const struct variable *knob,
                              struct recipe *recipe) {
  latune_status status = LATUNE_OK;
  const char *name = knob->name;
  char *value;
  TRY(spell(knob->value, false, &value));
  if (chooses_options(knob)) {
    if (*value == '-') CHECK(words_split(&recipe->settings, value, " "));
  } else if (problem->code.language == LANGUAGE_CUDA && strstr(name, "loop_unroll_factor") &&
             problem->kernel_tuner) {
    if (strcmp(value, "0") == 0) blank_unroll_pragmas(recipe->text, name);
    CHECK(words_format(&recipe->constants, "constexpr int %s = %s;", name, value));
  } else if (!(is_in_an_option(problem, name) && !identifier_find(recipe->text, name)) &&
             !(identifier_find(problem->name, name) &&
               (!identifier_find(recipe->text, name) ||
                is_template_parameter(recipe->text, name)))) {
    CHECK(words_format(&recipe->settings, "-D%s=%s", name, value));
  }
done:
  free(value);
  return status;
}

static latune_status add_three(struct recipe *recipe, const struct problem *problem,
                               const char *const names[3], const unsigned *numbers) {
  for (size_t d = 0; d < 3; d++) {
    const struct problem_knob *knob = problem_find_knob(problem, names[d]);
    if (!knob || knob->role == KNOB_BLOCK)
      TRY(words_format(&recipe->settings, "-D%s=%u", names[d], numbers[d]));
  }
  return LATUNE_OK;
}

/* An axis that is a knob of another name has only that macro, so the source may use the usual name
 * for something else. */
static latune_status add_kernel_tuner_block(const struct shape *shape, const struct launch *launch,
                                            struct recipe *recipe) {
  latune_status status;
  const struct problem *problem = shape->problem;
  struct words extents = {0};
  CHECK(words_split_outside_brackets(&extents, expression_body(problem->block), ','));
  for (size_t d = 0; d < 3; d++) {
    const char *name = kernel_tuner_block_names[d];
    const struct problem_knob *knob = problem_find_knob(problem, name);
    const bool is_knob = d < extents.count && problem_find_knob(problem, extents.items[d]);
    if (knob && knob->role == KNOB_BLOCK)
      CHECK(words_format(&recipe->settings, "-D%s=%lld", name,
                         (long long)shape->scope.variables[knob - problem->knobs].value.integer));
    else if (!knob && !is_knob)
      CHECK(words_format(&recipe->settings, "-D%s=%u", name, launch->block[d]));
  }
done:
  words_free(&extents);
  return status;
}

static bool is_one_of(const char *name, const char *const names[3]) {
  return strcmp(name, names[0]) == 0 || strcmp(name, names[1]) == 0 || strcmp(name, names[2]) == 0;
}

/* Whether this block knob gets its macro together with the other axes. */
static bool has_usual_name(const struct problem *problem, const char *name) {
  return is_one_of(name, block_names) ||
         (problem->kernel_tuner && is_one_of(name, kernel_tuner_block_names));
}

static bool is_only_for_launch(const struct shape *shape, size_t index) {
  const struct problem_knob *knob = &shape->problem->knobs[index];
  return knob->role == KNOB_USER && shape_uses_knob(shape, index) &&
         !chooses_options(&shape->scope.variables[index]) &&
         !identifier_find(shape->problem->code.source.text, knob->name);
}

static latune_status add_settings(const struct shape *shape, const struct launch *launch,
                                  unsigned optional, struct recipe *recipe) {
  const struct problem *problem = shape->problem;
  if (problem->flags & LATUNE_NO_MACROS) return LATUNE_OK;
  if (optional & MACROS_BLOCK) TRY(add_three(recipe, problem, block_names, launch->block));
  if (optional & MACROS_OWN_BLOCK && problem->kernel_tuner)
    TRY(add_kernel_tuner_block(shape, launch, recipe));
  if (optional & MACROS_GRID) TRY(add_three(recipe, problem, grid_names, launch->grid));
  if (problem->kernel_tuner) TRY(words_add(&recipe->settings, "-Dkernel_tuner=1"));
  for (size_t k = 0; k < problem->knob_count; k++) {
    const struct problem_knob *knob = &problem->knobs[k];
    if (is_only_for_launch(shape, k) && !(optional & MACROS_LAUNCH)) continue;
    if (knob->role == KNOB_USER || (knob->role == KNOB_BLOCK && optional & MACROS_OWN_BLOCK &&
                                    !has_usual_name(problem, knob->name)))
      TRY(add_knob(problem, &shape->scope.variables[k], recipe));
  }
  return LATUNE_OK;
}

static latune_status add_options(const struct shape *shape, struct recipe *recipe) {
  const struct words *options = &shape->problem->options;
  for (size_t i = 0; i < options->count; i++) {
    char *option = NULL;
    latune_status status = substitute(&shape->scope, options->items[i], true, &option);
    if (status == LATUNE_OK && *option)
      status = words_add(
          strcmp(option, options->items[i]) == 0 ? &recipe->options : &recipe->settings, option);
    free(option);
    TRY(status);
  }
  return LATUNE_OK;
}

static latune_status add_to_probe(struct recipe *recipe, size_t group, const char *name) {
  char *shorter = recipe->probes.items[group], *longer;
  TRY(text_format(&longer, "%s%s,", shorter, name));
  recipe->probes.items[group] = longer;
  free(shorter);
  return LATUNE_OK;
}

/* The groups are in the order of their bits. */
static latune_status add_probes(const struct shape *shape, struct recipe *recipe) {
  const struct problem *problem = shape->problem;
  TRY(words_add(&recipe->probes, "BLOCK_X,BLOCK_Y,BLOCK_Z"));
  TRY(words_add(&recipe->probes,
                problem->kernel_tuner ? "block_size_x,block_size_y,block_size_z," : ""));
  TRY(words_add(&recipe->probes,
                problem->kernel_tuner ? "grid_size_x,grid_size_y,grid_size_z" : ""));
  TRY(words_add(&recipe->probes, ""));
  for (size_t k = 0; k < problem->knob_count; k++) {
    const struct problem_knob *knob = &problem->knobs[k];
    if (knob->role == KNOB_BLOCK && !has_usual_name(problem, knob->name))
      TRY(add_to_probe(recipe, 1, knob->name));
    if (is_only_for_launch(shape, k)) TRY(add_to_probe(recipe, 3, knob->name));
  }
  return LATUNE_OK;
}

static latune_status choose_tool(const struct device *device, const struct problem_code *code,
                                 struct recipe *recipe) {
  const char *compiler = *code->host_compiler ? code->host_compiler : getenv("CC");
  snprintf(recipe->arch, sizeof recipe->arch, "%s",
           !device_is_gpu(device) ? device->model.name
           : recipe->by_nvcc      ? device->model.arch
                                  : device->compiler_target);
  if (recipe->language == LANGUAGE_C)
    return text_set(&recipe->tool, compiler && *compiler ? compiler : "cc");
  return text_set(&recipe->tool, recipe->by_nvcc ? "nvcc" : device->compiler_path);
}

static latune_status generate(const struct shape *shape, struct recipe *recipe) {
  char *params;
  TRY(scope_params(&shape->scope, &params));
  const char *text = shape->problem->code.generator(params, shape->problem->user_data);
  free(params);
  recipe->is_generated = true;
  return text ? text_set(&recipe->text, text) : FAIL_STOPPED();
}

latune_status recipe_make(const struct shape *shape, const struct launch *launch, bool reference,
                          const struct device *device, struct recipe_choices choices,
                          struct recipe *recipe) {
  const struct problem *problem = shape->problem;
  const struct source *source = reference && problem->reference.source.text
                                    ? &problem->reference.source
                                    : &problem->code.source;
  *recipe = (struct recipe){
      .language = problem->code.language, .by_nvcc = choices.by_nvcc, .as_cxx = choices.as_cxx};
  TRY(choose_tool(device, &problem->code, recipe));
  TRY(text_set(&recipe->directory, problem->directory));
  TRY(text_set(&recipe->path, source->path ? source->path : "source_text"));
  TRY(problem->code.generator && source == &problem->code.source
          ? generate(shape, recipe)
          : text_set(&recipe->text, source->text));
  TRY(substitute(&shape->scope, reference ? problem->reference.name : problem->name, false,
                 &recipe->name));
  TRY(add_options(shape, recipe));
  TRY(add_settings(shape, launch, choices.optional_macros, recipe));
  for (size_t i = 0; i < problem->arguments.count; i++)
    if (problem->arguments.items[i].symbol)
      TRY(words_add(&recipe->symbols, problem->arguments.items[i].symbol));
  return add_probes(shape, recipe);
}
