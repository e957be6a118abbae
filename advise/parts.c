#include "advise/parts.h"

#include "advise/shortlist.h"
#include "core/base/statistics.h"

/* A launch that is longer than this varies too little to need more than one sample. */
static const double STEADY_US = 2000;

/* The unedited PTX is mentioned beside edits only if it gains this much. */
static const double TELLING_REBUILD = 1.03;

/* The edited source may use more of its limit than the edited PTX did, and has to launch even then.
 * Each of an SM's four schedulers has a quarter of the registers, and gives a thread eight at a
 * time. */
static int launchable_registers(int registers, unsigned threads) {
  enum { SCHEDULERS = 4, LANE_REGISTERS = 512, STEP = 8 };
  const int warps = (int)divide_up(MAX(threads, 1), (uint64_t)SCHEDULERS * WARP_LANES);
  return MIN(registers, LANE_REGISTERS / warps / STEP * STEP);
}

void parts_find(const struct run *run, const struct variants *variants, struct parts *parts) {
  const struct space *space = &run->space;
  const size_t knob = space_find_knob(space, CODE_KNOB), winner = run->trials[run->winner].point;
  const size_t index = knob == NO_INDEX
                           ? variants->count
                           : variants_find_name(variants, space_value(space, winner, knob)->label);
  const bool has_code = index < variants->count;
  *parts = (struct parts){0};
  if (has_code) parts->edit = variants->edits[index];
  parts->edit.registers =
      launchable_registers(parts->edit.registers, run->trials[run->winner].block);
  parts->has[PART_LAUNCH] =
      space_distance(space, winner, run->trials[run->default_trial].point) > has_code;
  parts->has[PART_REBUILD] =
      has_code && variants_find_edit(variants, (struct ptx_edit){0}) < variants->count;
  parts->has[PART_READ_ONLY] = parts->edit.is_read_only;
  parts->has[PART_REGISTERS] = parts->edit.registers || parts->edit.blocks;
}

/* A variant that is missing had the code of the one before it. */
static const char *code_after(const struct variants *variants, enum part part) {
  size_t index = variants_find_edit(variants, (struct ptx_edit){.is_read_only = true});
  if (part < PART_READ_ONLY || index == variants->count)
    index = variants_find_edit(variants, (struct ptx_edit){0});
  return part > PART_LAUNCH && index < variants->count ? variants->binaries[index].name : OWN_CODE;
}

/* It is NaN if the launch fails. */
static latune_status time_point(struct replay *replay, size_t point, double *time_us) {
  double samples[3];
  size_t count = 0;
  struct trial trial;
  *time_us = NAN;
  do {
    TRY(replay_try(replay, point, &trial));
    if (!trial_is_timed(&trial)) return LATUNE_OK;
    samples[count++] = trial.time_us;
  } while (count < COUNT_OF(samples) && trial.time_us < STEADY_US);
  *time_us = summarize(samples, count).median;
  return LATUNE_OK;
}

/* The times of one replay compare with each other, but not with the race's, which met another
 * cache. So the winner is timed again, as a yardstick. */
static latune_status time_parts(struct replay *replay, const struct variants *variants,
                                size_t winner, const struct gain *gain, const struct parts *parts,
                                enum part last, double times_us[PART_COUNT]) {
  double winner_us = 0;
  size_t point;
  for (enum part part = PART_LAUNCH; part < last; part++) {
    if (!parts->has[part]) continue;
    if (winner_us == 0) TRY(time_point(replay, winner, &winner_us));
    TRY(point_with_code(&replay->kernel.tunable.space, winner, code_after(variants, part), &point));
    TRY(time_point(replay, point, &times_us[part]));
    times_us[part] =
        (times_us[part] - gain->overhead_us) * gain->best_us / (winner_us - gain->overhead_us);
  }
  times_us[last] = gain->best_us;
  return LATUNE_OK;
}

latune_status parts_weigh(struct replay *replay, const struct variants *variants, size_t winner,
                          struct gain *gain, struct parts *parts) {
  enum part last = PART_REGISTERS;
  double before_us = gain->present_us, times_us[PART_COUNT] = {0};
  while (last > PART_LAUNCH && !parts->has[last]) last--;
  TRY(time_parts(replay, variants, winner, gain, parts, last, times_us));
  if (last > PART_LAUNCH && times_us[PART_LAUNCH] > 0 &&
      gain_settle_for(gain, times_us[PART_LAUNCH]))
    *parts = (struct parts){.has[PART_LAUNCH] = true}, last = PART_LAUNCH;
  for (enum part part = PART_LAUNCH; part < last; part++) {
    if (!parts->has[part]) continue;
    parts->gains[part] = times_us[part] > 0 ? before_us / times_us[part] : NAN;
    parts->has[part] = part != PART_REBUILD || parts->gains[part] >= TELLING_REBUILD;
    if (parts->has[part] && times_us[part] > 0) before_us = times_us[part];
  }
  parts->gains[last] = before_us / gain->best_us;
  return LATUNE_OK;
}
