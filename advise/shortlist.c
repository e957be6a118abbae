#include "advise/shortlist.h"

#include "core/problem/knobs.h"
#include "core/types/space_json.h"

enum { MOST_LISTED = 3 };

/* Times within this factor count as equal. */
static const double CLOSE = 1.02;

latune_status add_code_knob(const struct variants *variants, const struct words *names,
                            struct problem *problem) {
  struct problem_knob *knob;
  if (!variants->count) return LATUNE_OK;
  problem->code.others = variants->binaries, problem->code.other_count = variants->count;
  TRY(problem_add_knob(problem, CODE_KNOB, &knob));
  TRY(problem_knob_add(knob, TEXT_VALUE(OWN_CODE)));
  for (size_t i = 0; i < (names ? names->count : variants->count); i++)
    TRY(problem_knob_add(knob, TEXT_VALUE(names ? names->items[i] : variants->binaries[i].name)));
  return LATUNE_OK;
}

latune_status point_with_code(struct space *space, size_t point, const char *name, size_t *other) {
  char params[64];
  snprintf(params, sizeof params, "{\"" CODE_KNOB "\":\"%s\"}", name);
  return space_adopt_loosely(space, params, point, other);
}

/* It is infinite if that code fails. */
static latune_status time_code(struct replay *replay, const char *name, double *time_us) {
  struct tunable *tunable = &replay->kernel.tunable;
  struct trial trial;
  size_t point;
  TRY(point_with_code(&tunable->space, tunable->default_point, name, &point));
  TRY(replay_try(replay, point, &trial));
  *time_us = trial_is_timed(&trial) ? trial.time_us : INFINITY;
  return LATUNE_OK;
}

/* Each edit has to earn its place in the advice, so it counts against a variant. */
static double handicap(struct ptx_edit edit) {
  return (edit.is_read_only ? CLOSE : 1) * (edit.registers || edit.blocks ? CLOSE : 1);
}

/* Read-only loads that gain nothing at this launch may with another, so they stay if they do no
 * harm. */
static latune_status choose(const struct variants *variants, double own_us, double *costs,
                            size_t count, struct words *names) {
  const size_t plain = variants_find_edit(variants, (struct ptx_edit){.is_read_only = true});
  while (names->count < MOST_LISTED) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
      if (costs[i] < costs[best]) best = i;
    if (!(costs[best] < own_us)) break;
    TRY(words_add(names, variants->binaries[best].name));
    costs[best] = INFINITY;
  }
  const bool keeps_plain = !names->count && plain < count && costs[plain] < CLOSE * CLOSE * own_us;
  return keeps_plain ? words_add(names, variants->binaries[plain].name) : LATUNE_OK;
}

latune_status shortlist_variants(struct replay *replay, const struct variants *variants,
                                 double seconds, struct words *names,
                                 struct code_findings *findings) {
  const double deadline = clock_seconds() + seconds;
  double own_us, costs[MOST_VARIANTS];
  size_t count = 0;
  if (!variants->count) return LATUNE_OK;
  TRY(time_code(replay, OWN_CODE, &own_us));
  do {
    TRY(time_code(replay, variants->binaries[count].name, &costs[count]));
    costs[count] *= fmax(handicap(variants->edits[count]), CLOSE);
    findings->tried += isfinite(costs[count]) != 0;
  } while (++count < variants->count && clock_seconds() < deadline);
  if (findings->tried) return choose(variants, own_us, costs, count, names);
  return text_set(&findings->untried,
                  "what its PTX assembles to fails at this launch, or gives another output");
}
