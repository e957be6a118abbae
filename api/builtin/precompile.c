#include "api/builtin/precompile.h"

#include "core/types/objective.h"
#include "db/ranking.h"
#include "kernels/fields/transfer.h"
#include "kernels/profile.h"

#include <omp.h>
#include <stdio.h>

/* More tunings than this on one lattice come from a sweep, and say nothing about this program. */
enum { MOST_STORED_CASES = 32 };

/* The code variant that a case's first call will launch: its stored winner's, or else the default.
 */
static latune_status find_code(const struct runtime *runtime, const struct operation_case *c,
                               int *code, bool *stored) {
  latune_status status;
  const struct device *device = runtime->device;
  const struct code_list codes = case_codes(device, c);
  struct ranked_winner *ranked = NULL;
  size_t count = 0;
  struct key key;
  *code = 0;
  TRY(case_key(c, device->model.name, false, runtime->objective, &key));
  CHECK(winners_rank(&runtime->winners,
                     (struct winner_query){&key, &device->model, case_source_hash(device, c),
                                           .anywhere = runtime->policy == LATUNE_POLICY_NEAREST},
                     &ranked, &count));
  for (size_t i = 0; count && i < codes.count; i++) {
    char quoted[64];
    snprintf(quoted, sizeof quoted, "\"%s\"", codes.names[i]);
    if (strstr(ranked->winner->params, quoted)) *code = (int)i;
  }
done:
  *stored = count;
  free(ranked);
  key_free(&key);
  return status;
}

/* Those that fill and read a case's fields. */
static latune_status add_field_programs(const struct operation_case *c, struct program_set *set) {
  const struct field_shape shape = case_field_shape(c, 0);
  for (int which = 0; which < case_operation(c)->link_count; which++) {
    TRY(program_set_add(set, gauge_transfer_program(c->precision, case_link_reals(c, which))));
    TRY(program_set_add(set, gauge_random_program(c->precision, case_link_reals(c, which))));
    if (c->split)
      TRY(program_set_add(set, gauge_face_program(c->precision, case_link_reals(c, which))));
  }
  TRY(program_set_add(set, field_transfer_program(&shape)));
  return program_set_add(set, field_random_program(&shape));
}

/* Cases that a program has not `named` count only if they have a tuning that it will use. */
static latune_status compile_cases(const struct runtime *runtime, const struct profile *cases,
                                   bool named) {
  latune_status status = LATUNE_OK;
  struct program_set set = {0};
  bool some_miss = false;
  for (int stencils = 1; stencils >= 0; stencils--) /* they take longest, so they start first */
    for (size_t i = 0; i < cases->count; i++) {
      const struct operation_case *c = &cases->entries[i].c;
      bool stored;
      int code;
      if ((case_operation(c)->link_count != 0) != stencils) continue;
      CHECK(find_code(runtime, c, &code, &stored));
      if (stored || named) CHECK(program_set_add(&set, case_program(c, code)));
      some_miss |= !stored;
    }
  for (size_t i = 0; named && i < cases->count; i++)
    CHECK(add_field_programs(&cases->entries[i].c, &set));
  if (named && some_miss) CHECK(program_set_add(&set, checksum_program));
  runtime->device->backend->precompile(runtime->device, set.programs, set.count);
done:
  program_set_free(&set);
  return status;
}

/* A key that is no built-in case, such as that of a user's kernel, is passed over. The objective is
 * no part of a case. */
static void add_stored_case(const struct key *key, struct profile *cases) {
  char line[512];
  key_format(key, line, sizeof line);
  char *objective = strstr(line, OBJECTIVE_PAIR "=");
  if (objective) memset(objective, ' ', strcspn(objective, ","));
  profile_parse(line, cases);
}

latune_status precompile_stored(latune_context *context, const struct operation_case *c) {
  const struct runtime *runtime = &context->runtime;
  struct device *device = context->device;
  struct profile cases = {0};
  char volume[VOLUME_TEXT_BYTES];
  bool stored = false;
  int code;
  if (omp_get_max_threads() > 1) TRY(find_code(runtime, c, &code, &stored));
  if (!stored) return LATUNE_OK;
  const struct program needed = case_program(c, code);
  if (device->backend->is_compiled(device, &needed)) return LATUNE_OK;
  const struct key place = {.device = device->model.name,
                            .volume = (char *)lattice_format(c->lattice, volume)};
  struct winner_walk walk = {.list = &runtime->winners};
  for (const struct winner *entry;
       cases.count <= MOST_STORED_CASES && (entry = winner_next(&walk));)
    if (keys_share_place(&entry->key, &place)) add_stored_case(&entry->key, &cases);
  const latune_status status =
      cases.count <= MOST_STORED_CASES ? compile_cases(runtime, &cases, false) : LATUNE_OK;
  free(cases.entries);
  return status;
}

/* On a split lattice a stencil stands for all its parts. */
static latune_status add_launched(const latune_context *context, struct operation_case c,
                                  struct profile *cases) {
  if (!case_operation(&c)->link_count || !context->place.split) return profile_add(cases, &c, 0);
  c.split = (uint8_t)context->place.split;
  for (c.part = 0; c.part < STENCIL_PARTS; c.part++) TRY(profile_add(cases, &c, 0));
  return LATUNE_OK;
}

latune_status precompile_parts(latune_context *context, const struct operation_case *c) {
  struct profile parts = {0};
  latune_status status = add_launched(context, *c, &parts);
  if (status == LATUNE_OK) status = compile_cases(&context->runtime, &parts, true);
  free(parts.entries);
  return status;
}

latune_status latune_precompile(latune_context *context, const char *keys) {
  latune_status status;
  struct profile named = {0}, cases = {0};
  char *text = NULL;
  if (!context || !keys)
    return FAIL(LATUNE_ERROR_ARGUMENT, "latune_precompile needs a context and keys, not NULL");
  const double start = clock_seconds();
  TRY(text_set(&text, keys));
  CHECK(profile_parse(text, &named));
  for (size_t i = 0; i < named.count; i++) CHECK(add_launched(context, named.entries[i].c, &cases));
  CHECK(compile_cases(&context->runtime, &cases, true));
done:
  context->runtime.preparing_seconds += clock_seconds() - start;
  free(cases.entries);
  free(named.entries);
  free(text);
  return status;
}
