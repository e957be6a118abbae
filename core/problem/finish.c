/* Checking a problem that has been filled in, and working out what follows from it. */
#include "core/base/words.h"
#include "core/data/image.h"
#include "core/problem/knobs.h"
#include "core/problem/scope.h"

static latune_status check(const struct problem *problem) {
  const char *name = problem->name;
  const size_t *extents = problem->extents;
  if (!name || !*name) return FAIL(LATUNE_ERROR_ARGUMENT, "a kernel needs a name");
  if (!(problem->code.source.path || problem->code.source.text || problem->code.binary) ==
      !problem->code.launcher)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "%s needs exactly one of source_file, source_text, generator and launcher", name);
  if (problem->code.launcher && !problem->code.version)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s needs a version, which says when its tunings are stale",
                name);
  if (problem->code.launcher && problem->reference.name)
    return FAIL(LATUNE_ERROR_ARGUMENT, "a reference kernel needs source, and %s is a callback",
                name);
  if (!extents[0] || (extents[2] && !extents[1]) || (extents[0] | extents[1] | extents[2]) >> 48)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "%s needs a problem of one to three extents, each from 1 to 2^48", name);
  if (problem->flags & LATUNE_ALWAYS_COMPARE && !problem->comparer)
    return FAIL(LATUNE_ERROR_ARGUMENT, "LATUNE_ALWAYS_COMPARE needs a comparer");
  if (problem->code.generator && problem->reference.name && !problem->reference.source.path)
    return FAIL(LATUNE_ERROR_ARGUMENT, "with a generator, give the reference as FILE:NAME");
  if (problem->covers && problem->grid)
    return FAIL(LATUNE_ERROR_ARGUMENT, "give what a block covers or the grid's size, not both");
  return !(problem->tolerance < 0) ? LATUNE_OK
                                   : FAIL(LATUNE_ERROR_ARGUMENT, "the tolerance must be 0 or more");
}

/* The default launch gets the same arguments, and its block need not be among those listed. */
static void count_default_block(const struct problem *problem, struct scope *scope) {
  for (size_t k = 0; k < problem->knob_count; k++) {
    const struct problem_knob *knob = &problem->knobs[k];
    if (knob->role == KNOB_BLOCK && knob->present &&
        words_find(&knob->values, knob->present) == knob->values.count)
      scope->variables[k].domain.count++;
  }
}

/* Data files are read when the kernel is tuned, by when the working directory may be another. */
static latune_status anchor_data_files(struct problem *problem) {
  for (size_t i = 0; i < 2 * problem->arguments.count; i++) {
    struct argument *argument = &problem->arguments.items[i / 2];
    struct content *content = i % 2 ? &argument->expected : &argument->initial;
    char *whole;
    if (content->kind != CONTENT_FILE) continue;
    TRY(problem_path(problem, content->text, &whole));
    free(content->text);
    content->text = whole;
  }
  return LATUNE_OK;
}

latune_status problem_evaluate_arguments(struct problem *problem) {
  latune_status status;
  struct scope scope = {0};
  CHECK(scope_open(problem, &scope));
  count_default_block(problem, &scope);
  for (size_t i = 0; i < problem->arguments.count; i++)
    if (problem->arguments.items[i].expression &&
        (status = argument_evaluate(&problem->arguments.items[i], &scope)) != LATUNE_OK)
      CHECK(FAIL(status, "argument %zu: %s", i + 1, error_message()));
  image_lay_out(&problem->arguments);
done:
  scope_close(&scope);
  return status;
}

static latune_status check_addresses(const struct argument_list *list) {
  for (size_t i = 0; i < list->address_count; i++) {
    const struct address *address = &list->addresses[i];
    if (address->at + sizeof(void *) > list->items[address->value].bytes)
      return FAIL(LATUNE_ERROR_ARGUMENT, "argument %zu is too short for a pointer at byte %zu",
                  address->value + 1, address->at);
    if (address->offset > list->items[address->buffer].bytes)
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "a pointer in argument %zu leads past the end of argument %zu",
                  address->value + 1, address->buffer + 1);
  }
  return LATUNE_OK;
}

latune_status problem_finish(struct problem *problem) {
  TRY(check(problem));
  TRY(problem_add_implied_knobs(problem));
  TRY(anchor_data_files(problem));
  TRY(problem_evaluate_arguments(problem));
  return check_addresses(&problem->arguments);
}
