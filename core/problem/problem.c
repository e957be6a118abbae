#include "core/problem/problem.h"

#include "core/files.h"
#include "core/problem/knobs.h"
#include "core/problem/scope.h"

#include <unistd.h>

enum { LARGEST_SOURCE_BYTES = 16 << 20 };

latune_status problem_begin(struct problem *problem) {
  *problem = (struct problem){.tolerance = USUAL_TOLERANCE, .directory = getcwd(NULL, 0)};
  return problem->directory ? LATUNE_OK : text_set(&problem->directory, "/");
}

/* Every member that is a string, so that freeing and packing agree on them. */
#define STRINGS_OF(p)                                                                              \
  {                                                                                                \
    &(p)->source.name, &(p)->source.path, &(p)->source.text, &(p)->directory, &(p)->version,       \
        &(p)->block, &(p)->covers, &(p)->grid, &(p)->cluster, &(p)->shared_bytes,                  \
        &(p)->reference.name, &(p)->reference.path, &(p)->reference.text, &(p)->reference_block,   \
        &(p)->objective, &(p)->search.strategy, &(p)->bad_source, &(p)->bad_block                  \
  }

void problem_free(struct problem *problem) {
  char **const strings[] = STRINGS_OF(problem);
  for (size_t i = 0; i < COUNT_OF(strings); i++) free(*strings[i]);
  for (size_t k = 0; k < problem->knob_count; k++) problem_knob_free(&problem->knobs[k]);
  free(problem->knobs);
  arguments_free(&problem->arguments, &problem->argument_count);
  words_free(&problem->options);
  words_free(&problem->constraints);
  *problem = (struct problem){0};
}

/* The callbacks' addresses go along too. Another process may only ask whether they are NULL. */
void problem_pack(struct packet *packet, struct problem *problem) {
  char **const strings[] = STRINGS_OF(problem);
  for (size_t i = 0; i < COUNT_OF(strings); i++) packet_text(packet, strings[i]);
  packet_words(packet, &problem->options);
  packet_words(packet, &problem->constraints);
  PACKET_VALUE(packet, problem->language);
  PACKET_VALUE(packet, problem->compiler);
  PACKET_VALUE(packet, problem->kernel_tuner);
  PACKET_VALUE(packet, problem->launcher);
  PACKET_VALUE(packet, problem->comparer);
  PACKET_VALUE(packet, problem->user_data);
  PACKET_VALUE(packet, problem->extents);
  PACKET_VALUE(packet, problem->present_block);
  PACKET_VALUE(packet, problem->default_may_move);
  PACKET_VALUE(packet, problem->flags);
  PACKET_VALUE(packet, problem->tolerance);
  PACKET_VALUE(packet, problem->flops);
  PACKET_VALUE(packet, problem->bytes);
  PACKET_ARRAY(packet, problem->knobs, problem->knob_count);
  for (size_t k = 0; k < problem->knob_count; k++) {
    packet_text(packet, &problem->knobs[k].name);
    packet_text(packet, &problem->knobs[k].present);
    packet_words(packet, &problem->knobs[k].values);
    PACKET_VALUE(packet, problem->knobs[k].role);
  }
  PACKET_ARRAY(packet, problem->arguments, problem->argument_count);
  for (size_t i = 0; i < problem->argument_count; i++)
    argument_pack(packet, &problem->arguments[i]);
}

static latune_status check(const struct problem *problem) {
  const char *name = problem->source.name;
  const size_t *extents = problem->extents;
  if (!name || !*name) return FAIL(LATUNE_ERROR_ARGUMENT, "a kernel needs a name");
  if (!(problem->source.path || problem->source.text) == !problem->launcher)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "%s needs exactly one of source_file, source_text and launcher", name);
  if (problem->launcher && !problem->version)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s needs a version, which says when its tunings are stale",
                name);
  if (problem->launcher && problem->reference.name)
    return FAIL(LATUNE_ERROR_ARGUMENT, "a reference kernel needs source, and %s is a callback",
                name);
  if (!extents[0] || (extents[2] && !extents[1]) || (extents[0] | extents[1] | extents[2]) >> 48)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "%s needs a problem of one to three extents, each from 1 to 2^48", name);
  if (problem->covers && problem->grid)
    return FAIL(LATUNE_ERROR_ARGUMENT, "give what a block covers or the grid's size, not both");
  return problem->tolerance >= 0 ? LATUNE_OK
                                 : FAIL(LATUNE_ERROR_ARGUMENT, "the tolerance must be 0 or more");
}

latune_status problem_finish(struct problem *problem) {
  latune_status status;
  struct scope scope = {0};
  TRY(check(problem));
  TRY(problem_add_implied_knobs(problem));
  CHECK(scope_open(problem, &scope));
  for (size_t i = 0; i < problem->argument_count; i++)
    if ((status = argument_evaluate(&problem->arguments[i], &scope)) != LATUNE_OK)
      CHECK(FAIL(status, "argument %zu: %s", i + 1, error_message()));
done:
  scope_close(&scope);
  return status;
}

latune_status problem_path(const struct problem *problem, const char *path, char **whole) {
  return *path == '/' ? text_format(whole, "%s", path)
                      : text_format(whole, "%s/%s", problem->directory, path);
}

latune_status problem_require_usable(const struct problem *problem) {
  const char *cause = problem->bad_source ? problem->bad_source : problem->bad_block;
  return cause ? FAIL(LATUNE_ERROR_FILE, "%s", cause) : LATUNE_OK;
}

static latune_status read_source(struct source *source) {
  return source->path && !source->text
             ? text_file_read(source->path, LARGEST_SOURCE_BYTES, &source->text)
             : LATUNE_OK;
}

latune_status problem_read_sources(struct problem *problem) {
  TRY(read_source(&problem->source));
  return read_source(&problem->reference);
}
