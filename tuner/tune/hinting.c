#include "tuner/tune/hinting.h"

#include "core/types/space_json.h"
#include "tuner/tune/challenge.h"
#include "tuner/tune/duel.h"

/* A limit above what a kernel needs lets the compiler keep more loads in flight, and one below lets
 * an SM hold more warps. With these it holds 64, 48, 32, 20, 16 and 8. */
static const uint8_t register_limits[] = {32, 40, 64, 96, 128, 255};

enum { SM_REGISTERS = 65536, LEADERS = 4, MOST_ENTRIES = 40 };

/* How many of the default's compiles a search leaves time for, and the most of its limit. */
static const double RESERVED_COMPILES = 2, MOST_RESERVED_SHARE = 0.1;

/* Entry 0 is a copy of the winner. Each has to beat those before it clearly, so the known come
 * first, and then the plainest. */
struct hinting {
  struct tuning_job *job;
  struct tunable *tunable;
  struct run *run;
  struct trial entries[MOST_ENTRIES];
  size_t plain[MOST_ENTRIES];        /* the run's trial of each one's point without hints */
  uint64_t identities[MOST_ENTRIES]; /* of their candidates */
  size_t count, known_count, screened_count;
};

/* Other objectives are measured in steps of their own, and fixed samples record a whole space. */
static bool applies(const struct tuning_job *job) {
  const struct hint_kinds allowed = job->runner->tunable->allowed_hints;
  const struct run *run = &job->trials.run;
  return (allowed.restricts || allowed.registers) && run->raced && !run->objective &&
         !job->settings->scoring.scorer;
}

static bool explores(const struct tuning_job *job) {
  return job->settings->approach == APPROACH_SEARCH || job->settings->approach == APPROACH_RACE;
}

static double compile_seconds(const struct run *run, size_t trial) {
  return fmax(1e-6 * run->trials[trial].compile_us, 0);
}

double hinting_share(const struct tuning_job *job) {
  const struct run *run = &job->trials.run;
  if (!applies(job) || !explores(job)) return 0;
  return fmin(MOST_RESERVED_SHARE,
              RESERVED_COMPILES * compile_seconds(run, run->default_trial) / job->seconds);
}

/* Compiling is most of this step's cost, so it counts here even in a program's limit. */
static double seconds_left(const struct tuning_job *job) {
  return job->start + job->seconds - clock_seconds();
}

static latune_status enter(struct hinting *hinting, size_t plain, struct hints hints) {
  struct trials *trials = &hinting->job->trials;
  const struct words *faults = trials->rules->faults;
  size_t point;
  char *params;
  if (trials->twins[plain]) plain = trials->twins[plain] - 1;
  hints = hints_within(hints, hinting->tunable->allowed_hints);
  if (!has_hints(hints) || hinting->count == MOST_ENTRIES ||
      hinting->run->trials[plain].status != TRIAL_OK)
    return LATUNE_OK;
  TRY(trials_hint_point(trials, hinting->run->trials[plain].point, hints, &point));
  for (size_t i = 0; i < hinting->count; i++)
    if (hinting->entries[i].point == point) return LATUNE_OK;
  TRY(space_params(&hinting->tunable->space, point, &params));
  const struct words *vouched = hinting->job->settings->vouched;
  const bool has_faulted = faults && words_contain(faults, params),
             is_vouched = vouched && words_contain(vouched, params);
  free(params);
  if (has_faulted) return LATUNE_OK;
  struct trial *entry = &hinting->entries[hinting->count];
  *entry = trial_at(point);
  entry->reference = hinting->run->trials[plain].reference, entry->is_vouched = is_vouched;
  hinting->plain[hinting->count++] = plain;
  return trials_anticipate(trials, point);
}

static latune_status enter_known(struct hinting *hinting) {
  const struct tuning_job *job = hinting->job;
  for (size_t i = 0; i < job->known_count; i++)
    TRY(enter(hinting, job->trials.after[job->known[i].point] - 1, job->known[i].hints));
  hinting->known_count = hinting->count;
  return LATUNE_OK;
}

/* The limits above the winner's registers that its block has room for, and the nearest below. */
static latune_status enter_limits(struct hinting *hinting, bool restricts) {
  const struct trial *winner = &hinting->entries[0];
  for (size_t i = 0; i < COUNT_OF(register_limits); i++) {
    const uint8_t limit = register_limits[i];
    const bool is_far_below =
        i + 1 < COUNT_OF(register_limits) && register_limits[i + 1] < winner->code.registers;
    if (!is_far_below && limit * winner->block <= SM_REGISTERS)
      TRY(enter(hinting, hinting->run->winner, (struct hints){restricts, limit}));
  }
  return LATUNE_OK;
}

/* Gives the hints to the winner, and to the fastest other finalists. */
static latune_status enter_leaders(struct hinting *hinting, struct hints hints) {
  const struct run *run = hinting->run;
  double last_us = 0;
  TRY(enter(hinting, run->winner, hints));
  for (int place = 1; place < LEADERS; place++) {
    size_t next = NO_INDEX;
    for (size_t i = 0; i < run->trial_count; i++)
      if (run->trials[i].finalist && i != run->winner && run->trials[i].time_us > last_us &&
          (next == NO_INDEX || run->trials[i].time_us < run->trials[next].time_us))
        next = i;
    if (next == NO_INDEX) break;
    last_us = run->trials[next].time_us;
    TRY(enter(hinting, next, hints));
  }
  return LATUNE_OK;
}

/* A hint that leaves the code as it was needs no launch. A binary records its limit, so there it is
 * the number of registers that shows whether the compiler took any notice. */
static bool is_new(const struct hinting *hinting, size_t index) {
  const struct space *space = &hinting->tunable->space;
  const struct trial *entry = &hinting->entries[index],
                     *plain = &hinting->run->trials[hinting->plain[index]];
  const struct hints hints = space_hints(space, entry->point);
  bool repeats = entry->code.code_hash == plain->code.code_hash ||
                 (!hints.restricts && entry->code.registers == plain->code.registers);
  for (size_t i = 1; i < index; i++)
    repeats |= hinting->identities[i] == hinting->identities[index] ||
               (hints.registers && hinting->plain[i] == hinting->plain[index] &&
                space_hints(space, hinting->entries[i].point).restricts == hints.restricts &&
                hinting->entries[i].code.registers == entry->code.registers);
  return !repeats;
}

static latune_status screen(struct hinting *hinting, size_t index) {
  struct runner *runner = hinting->job->runner;
  struct trial *entry = &hinting->entries[index];
  struct candidate candidate;
  double unused;
  const latune_status status = tunable_candidate(hinting->tunable, entry->point, &candidate);
  if (status != LATUNE_OK) return trial_absorb(entry, status);
  entry->code = candidate.binary->facts;
  entry->compile_us = 1e6 * candidate.binary->compile_seconds;
  trial_set_launch(entry, &candidate.launch);
  hinting->identities[index] = candidate.identity;
  return is_new(hinting, index) ? runner->methods->measure(runner, STEP_SCREEN, entry, &unused)
                                : LATUNE_OK;
}

/* Takes the entries in order. Only the known ones are waited for beyond the time limit. */
static latune_status screen_new(struct hinting *hinting) {
  const struct tuning_job *job = hinting->job;
  struct tunable *tunable = hinting->tunable;
  for (size_t *next = &hinting->screened_count; *next < hinting->count;) {
    if (*next >= hinting->known_count && seconds_left(job) < 0) break;
    TRY(progress_poll(job->settings->progress));
    TRY(tunable->methods->is_ready(tunable, hinting->entries[*next].point)
            ? screen(hinting, (*next)++)
            : tunable->methods->compile_on(tunable));
  }
  return LATUNE_OK;
}

/* All that is likely to matter is compiled at once. The other leaders get a limit only if it has
 * done best on the winner. */
static latune_status explore(struct hinting *hinting) {
  const struct trial *best = hinting->entries;
  TRY(enter_leaders(hinting, (struct hints){.restricts = true}));
  TRY(enter_limits(hinting, false));
  TRY(enter_limits(hinting, true));
  TRY(screen_new(hinting));
  for (size_t i = 1; i < hinting->count; i++)
    if (hinting->entries[i].time_us < best->time_us) best = &hinting->entries[i];
  return best->time_us * CLEAR_GAIN < hinting->entries[0].time_us
             ? enter_leaders(hinting, space_hints(&hinting->tunable->space, best->point))
             : LATUNE_OK;
}

/* The plain point stands in where buffers overlap, and in a header. So it has to be right too. */
static latune_status challenge_both(struct hinting *hinting, size_t index) {
  struct trial *entry = &hinting->entries[index],
               *plain = &hinting->run->trials[hinting->plain[index]];
  TRY(challenge(hinting->job->runner, entry));
  if (entry->status == TRIAL_OK) TRY(challenge(hinting->job->runner, plain));
  if (plain->status != TRIAL_OK) entry->status = plain->status;
  return LATUNE_OK;
}

static latune_status keep(struct hinting *hinting, size_t index) {
  hinting->entries[index].finalist = true;
  return trials_add(&hinting->job->trials, &hinting->entries[index]);
}

/* A known point that is about as fast may serve this size in a range, so it is kept too. */
static latune_status crown(struct hinting *hinting, size_t best) {
  struct run *run = hinting->run;
  for (size_t i = 1; hinting->job->settings->marks_runners_up && i < hinting->known_count; i++) {
    if (i == best || !is_clearly_faster(&hinting->entries[i], hinting->entries)) continue;
    TRY(challenge_both(hinting, i));
    if (hinting->entries[i].status == TRIAL_OK) TRY(keep(hinting, i));
  }
  TRY(keep(hinting, best));
  run->winner = run->trial_count - 1;
  for (size_t i = 0; i < run->trial_count; i++) run->trials[i].tied = i == run->winner;
  return LATUNE_OK;
}

static latune_status decide(struct hinting *hinting, int samples) {
  struct trial *entries = hinting->entries;
  size_t best;
  TRY(duel(hinting->job, entries, hinting->count, samples));
  do {
    best = 0;
    for (size_t i = 1; i < hinting->count; i++)
      if (is_clearly_faster(&entries[i], &entries[best])) best = i;
    if (!best) return LATUNE_OK;
    TRY(challenge_both(hinting, best));
  } while (entries[best].status != TRIAL_OK);
  return crown(hinting, best);
}

latune_status try_hints(struct tuning_job *job, int samples) {
  latune_status status;
  struct run *run = &job->trials.run;
  if (!applies(job)) return LATUNE_OK;
  struct hinting hinting = {job, job->runner->tunable, run, .count = 1, .screened_count = 1};
  CHECK(trial_copy(&run->trials[run->winner], hinting.entries));
  hinting.entries[0].point = run->trials[run->winner].point;
  CHECK(enter_known(&hinting));
  if (explores(job) && seconds_left(job) > compile_seconds(run, run->winner))
    CHECK(explore(&hinting));
  CHECK(screen_new(&hinting));
  hinting.tunable->methods->abandon(hinting.tunable);
  CHECK(decide(&hinting, samples));
done:
  for (size_t i = 0; i < hinting.count; i++)
    free(hinting.entries[i].detail), free(hinting.entries[i].extra);
  return status;
}
