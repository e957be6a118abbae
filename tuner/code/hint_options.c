#include "tuner/code/hint_options.h"

#include "core/problem/knobs.h"

static bool any_has(const struct words *words, const char *part) {
  for (size_t i = 0; i < words->count; i++)
    if (strstr(words->items[i], part)) return true;
  return false;
}

/* Whether the user gives or tunes such an option. */
static bool is_users_choice(const struct problem *problem, const char *option) {
  for (size_t k = 0; k < problem->knob_count; k++)
    if (any_has(&problem->knobs[k].values, option)) return true;
  return any_has(&problem->options, option);
}

/* Nothing is known of where a buffer with no size lies. */
static bool may_overlap(const struct argument_list *list) {
  for (size_t i = 0; i < list->count; i++) {
    if (argument_is_buffer(&list->items[i]) && !list->items[i].bytes) return true;
    for (size_t other = 0; other < i; other++)
      if (arguments_overlap(&list->items[i], &list->items[other])) return true;
  }
  return false;
}

/* A launch's plan tells apart only the overlaps of its buffers. A pointer in a struct or a table,
 * or one that is passed as a value, could be aimed at one of them in any later call. So each
 * parameter has to be a number or a buffer of numbers. */
static bool may_hide_pointers(const struct binary *binary, const struct argument_list *list) {
  size_t next = 0;
  for (const struct argument *argument = list->items; argument < list->items + list->count;
       argument++) {
    if (!argument->is_parameter && !argument->symbol) return true;
    if (!argument->is_parameter) continue;
    if (next == binary->parameter_count) return true;
    const struct parameter_type *type = &binary->parameters[next++];
    if (!type->is_known || type->is_pointer != argument_is_buffer(argument)) return true;
  }
  return list->address_count;
}

struct hint_kinds hints_allowed(const struct problem *problem, const struct binary *binary,
                                const struct argument_list *list) {
  const bool is_cuda = problem->code.language == LANGUAGE_CUDA;
  if (problem->flags & (LATUNE_NO_HINTS | LATUNE_ONLY_TIMES) ||
      problem_find_knob(problem, HINTS_NAME))
    return (struct hint_kinds){0};
  const bool can_be_told = is_cuda ? !is_users_choice(problem, "-restrict")
                                   : identifier_find(problem->code.source.text, RESTRICT_MACRO) &&
                                         !is_users_choice(problem, RESTRICT_MACRO) &&
                                         !problem_find_knob(problem, RESTRICT_MACRO);
  return (struct hint_kinds){can_be_told && !may_overlap(list) && !may_hide_pointers(binary, list),
                             is_cuda && !is_users_choice(problem, "maxrregcount")};
}

latune_status hints_add_options(struct hints hints, enum language language, struct words *options) {
  if (hints.restricts)
    TRY(words_add(options,
                  language == LANGUAGE_CUDA ? "--restrict" : "-D" RESTRICT_MACRO "=__restrict__"));
  return hints.registers ? words_format(options, "-maxrregcount=%d", hints.registers) : LATUNE_OK;
}
