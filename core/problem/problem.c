#include "core/problem/problem.h"

#include "core/base/files.h"
#include "core/base/words.h"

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

static void knob_free(struct problem_knob *knob) {
  free(knob->name);
  free(knob->present);
  words_free(&knob->values);
}

void problem_free(struct problem *problem) {
  char **const strings[] = STRINGS_OF(problem);
  for (size_t i = 0; i < COUNT_OF(strings); i++) free(*strings[i]);
  for (size_t k = 0; k < problem->knob_count; k++) knob_free(&problem->knobs[k]);
  free(problem->knobs);
  arguments_free(&problem->arguments, &problem->argument_count);
  free(problem->addresses);
  words_free(&problem->options);
  words_free(&problem->constraints);
  *problem = (struct problem){0};
}

/* The launcher's and the comparer's addresses go along too. Another process may only ask whether
 * they are NULL. It needs no filter or generator, since it is sent allowed points and their code.
 */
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
  PACKET_ARRAY(packet, problem->addresses, problem->address_count);
  for (size_t i = 0; i < problem->address_count; i++) PACKET_VALUE(packet, problem->addresses[i]);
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
