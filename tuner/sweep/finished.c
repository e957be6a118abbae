#include "tuner/sweep/finished.h"

#include "db/db.h"

/* A search with a time limit ends somewhat before it. */
static const double SPENT_SHARE = 0.75;

/* Whether the compiler reads the same for a point as it did for a trial with that hash. */
static latune_status reads_same(struct tunable *tunable, size_t point, uint64_t source_hash,
                                bool *same) {
  struct candidate candidate;
  const latune_status status = tunable_candidate(tunable, point, &candidate);
  *same = candidate.binary && candidate.binary->facts.source_hash == source_hash;
  return status == LATUNE_ERROR_COMPILE || status == LATUNE_ERROR_LAUNCH ? LATUNE_OK : status;
}

/* A candidate may include a header that the default does not, so the winner is compiled again, and
 * one trial for each different set of inputs. */
static latune_status is_current(struct tunable *tunable, const struct run *run,
                                const size_t *matches, bool *current) {
  latune_status status = LATUNE_OK;
  uint64_t *seen = NULL;
  size_t count = 0;
  *current = true;
  for (const struct trial *trial = run->trials; *current && trial < run->trials + run->trial_count;
       trial++) {
    size_t at = 0;
    while (at < count && seen[at] != trial->code.source_hash) at++;
    const bool is_winner = (size_t)(trial - run->trials) == run->winner;
    if ((at < count && !is_winner) || !trial->code.source_hash || matches[trial->point] == NO_INDEX)
      continue;
    CHECK(GROW(seen, count));
    seen[count++] = trial->code.source_hash;
    CHECK(reads_same(tunable, matches[trial->point], trial->code.source_hash, current));
  }
done:
  free(seen);
  return status;
}

/* A run that took no knob to set the work has called all other work wrong. */
static bool rejects_other_work(const struct tunable *tunable, const struct run *run,
                               const size_t *matches) {
  bool has_wrong = false;
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    const size_t point = matches[trial->point];
    if (point == NO_INDEX ||
        work_is_equal(&tunable->work, &tunable->space, point, tunable->default_point))
      continue;
    if (trial->status == TRIAL_OK) return false;
    has_wrong |= trial->status == TRIAL_WRONG;
  }
  return has_wrong && tunable->work.kind != WORK_IS_NAMED;
}

static bool may_have_its_hints(const struct tunable *tunable, const struct run *run) {
  for (size_t i = 0; i < run->space.hinted_count; i++)
    if (!hints_are_allowed(run->space.hinted[i].hints, tunable->allowed_hints)) return false;
  return true;
}

/* Says whether a run is still true, with a winner among the points that are wanted now, and whether
 * it has tried all of those. */
static latune_status compare(struct tunable *tunable, const struct run *run, bool *stands,
                             bool *tried_all) {
  latune_status status;
  const struct space *wanted = &tunable->space;
  size_t *matches, tried = 0;
  if (!wanted->searched) {
    *stands = true, *tried_all = space_includes(&run->space, wanted) && run_is_complete(run);
    return LATUNE_OK;
  }
  CHECK(NEW(matches, run->space.point_count));
  CHECK(space_match(&run->space, wanted, matches));
  for (size_t point = 0; point < run->space.point_count; point++)
    tried += matches[point] < wanted->searched && !has_hints(space_hints(&run->space, point));
  *tried_all = tried == wanted->searched;
  *stands = run->winner == NO_INDEX || matches[run->trials[run->winner].point] != NO_INDEX;
  *stands =
      *stands && may_have_its_hints(tunable, run) && !rejects_other_work(tunable, run, matches);
  if (*stands) CHECK(is_current(tunable, run, matches, stands));
done:
  free(matches);
  return status;
}

/* A budget spent on a wider space is spread thinner, so it counts only for the same space. */
static bool searched_enough(const struct sweep_settings *settings, const struct space *wanted,
                            const struct run *run, bool tried_all, bool can_count) {
  const bool same_space =
      space_includes(wanted, &run->space) && space_includes(&run->space, wanted) &&
      (!wanted->searched || MAX(run->space_size, run->space.searched) == wanted->searched);
  const struct tune_settings *tuning = &settings->tuning;
  const bool spent =
      (tuning->limits.budget && run->evaluated >= tuning->limits.budget) ||
      (tuning->seconds > 0 && run->tuning_seconds >= SPENT_SHARE * tuning->seconds) ||
      (tuning->approach == APPROACH_CARRY && strcmp(run->strategy, STRATEGY_CARRIED) == 0);
  bool counted = tuning->counted != COUNTED_ALL || run->metrics_for_all;
  for (size_t i = 0; i < settings->metrics.count; i++)
    counted &= words_contain(&run->metric_names, settings->metrics.items[i]);
  return (tried_all || (spent && same_space)) && (counted || !can_count) &&
         run->samples >= tuning->trials.samples &&
         (!tuning->trials.most_samples || run->samples <= tuning->trials.most_samples);
}

/* After an edit has been undone, the source has a finished run, but `show` and the header still
 * give the edit's winner, which may be wrong for it. Only a new run can take that one's place. */
static latune_status is_outranked_by_other_code(struct tunable *tunable, struct db *db,
                                                const struct run *best, bool *outranked) {
  const uint64_t source_hash = best->trials ? best->trials[best->winner].code.source_hash : 0;
  size_t point = NO_INDEX;
  bool same = true;
  TRY(db_has_later_source(db, &tunable->key, tunable->source_hash, outranked));
  if (source_hash) TRY(run_find_trial(best, best->winner, &tunable->space, &point));
  if (point != NO_INDEX) TRY(reads_same(tunable, point, source_hash, &same));
  *outranked |= !same;
  return LATUNE_OK;
}

latune_status sweep_find_finished(const struct sweep_settings *settings, struct tunable *tunable,
                                  struct db *db, bool can_count, bool *finished, struct run *run) {
  latune_status status;
  struct run_list runs;
  struct run *found = NULL;
  bool outranked = false;
  *finished = false;
  if (settings->retune) return LATUNE_OK;
  CHECK(db_list_runs(db, &tunable->key, tunable->source_hash,
                     tunable->space.searched ? RUNS_STANDING : RUNS_STANDING_HEADINGS, &runs));
  for (size_t i = 0; i < runs.count && !found; i++) {
    bool stands, tried_all;
    CHECK(compare(tunable, &runs.items[i], &stands, &tried_all));
    if (stands && searched_enough(settings, &tunable->space, &runs.items[i], tried_all, can_count))
      found = &runs.items[i];
  }
  if (found) CHECK(is_outranked_by_other_code(tunable, db, runs.items, &outranked));
  *finished = found && !outranked;
  if (*finished && run) *run = *found, *found = (struct run){0};
done:
  run_list_free(&runs);
  return status;
}

latune_status sweep_list_checkpoints(struct tunable *tunable, struct db *db,
                                     struct run_list *list) {
  TRY(db_list_runs(db, &tunable->key, tunable->source_hash, RUNS_CHECKPOINTS, list));
  for (size_t i = list->count; i-- > 0;) {
    bool stands, unused;
    TRY(compare(tunable, &list->items[i], &stands, &unused));
    if (stands) continue;
    run_free(&list->items[i]);
    memmove(&list->items[i], &list->items[i + 1], (--list->count - i) * sizeof *list->items);
  }
  return LATUNE_OK;
}
