#include "core/problem/problem.h"

#include "core/base/files.h"

#include <unistd.h>

enum { LARGEST_SOURCE_BYTES = 16 << 20 };

latune_status problem_begin(struct problem *problem) {
  *problem = (struct problem){.tolerance = NAN, .directory = getcwd(NULL, 0)};
  return problem->directory ? LATUNE_OK : text_set(&problem->directory, "/");
}

static void knob_free(struct problem_knob *knob) {
  free(knob->name);
  free(knob->present);
  words_free(&knob->values);
}

void problem_remove_knob(struct problem *problem, struct problem_knob *knob) {
  knob_free(knob);
  problem->knob_count--;
  memmove(knob, knob + 1, (size_t)(problem->knobs + problem->knob_count - knob) * sizeof *knob);
}

void problem_free(struct problem *problem) {
  char *const strings[] = {problem->name,
                           problem->code.source.path,
                           problem->code.source.text,
                           problem->code.version,
                           problem->code.bad_source,
                           problem->directory,
                           problem->block,
                           problem->covers,
                           problem->grid,
                           problem->cluster,
                           problem->work_knobs,
                           problem->shared_bytes,
                           problem->reference.name,
                           problem->reference.block,
                           problem->reference.source.path,
                           problem->reference.source.text,
                           problem->objective,
                           problem->search.strategy,
                           problem->bad_block};
  for (size_t i = 0; i < COUNT_OF(strings); i++) free(strings[i]);
  for (size_t k = 0; k < problem->knob_count; k++) knob_free(&problem->knobs[k]);
  free(problem->knobs);
  arguments_free(&problem->arguments);
  words_free(&problem->options);
  words_free(&problem->constraints);
  *problem = (struct problem){0};
}

latune_status problem_path(const struct problem *problem, const char *path, char **whole) {
  return *path == '/' ? text_format(whole, "%s", path)
                      : text_format(whole, "%s/%s", problem->directory, path);
}

latune_status problem_require_usable(const struct problem *problem) {
  const char *cause = problem->code.bad_source ? problem->code.bad_source : problem->bad_block;
  return cause ? FAIL(LATUNE_ERROR_FILE, "%s", cause) : LATUNE_OK;
}

static latune_status read_source(struct source *source) {
  return source->path && !source->text
             ? text_file_read(source->path, LARGEST_SOURCE_BYTES, &source->text)
             : LATUNE_OK;
}

latune_status problem_read_sources(struct problem *problem) {
  TRY(read_source(&problem->code.source));
  return read_source(&problem->reference.source);
}

bool problem_states_reference(const struct problem *problem, const struct argument_list *list) {
  bool found =
      problem->reference.name || problem->expecter || problem->flags & LATUNE_ALWAYS_COMPARE;
  for (size_t i = 0; i < list->count; i++) found |= list->items[i].expected.kind != CONTENT_NONE;
  return found;
}
