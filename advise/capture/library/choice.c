#include "advise/capture/library/choice.h"

#include "advise/capture/journal.h"

/* What is not needed may take so many seconds, and this share of the program's own time besides.
 * The dearest guess is not counted: it pays for storing a large input, which later ones share. A
 * renewal may meet such an input all changed, so it needs that much to spare. */
static const double FREE_SECONDS[] = {
    [MOTIVE_GUESS] = 1, [MOTIVE_RENEWAL] = 0.25, [MOTIVE_LOOK] = 0.25};
static const double SHARE_OF_OWN_TIME = 0.2;

/* A shape replaces one with a capture as the main one once it leads by this factor. */
static const double CLEAR_LEAD = 1.25;

/* After a kernel's first few shapes, new ones are looked at ever more rarely. */
enum { FIRST_SHAPES = 4 };

static double spent_seconds[MOTIVE_LOOK + 1], dearest_guess_seconds;

void choice_charge(enum motive motive, double seconds) {
  spent_seconds[motive] += seconds;
  if (motive == MOTIVE_GUESS) dearest_guess_seconds = fmax(dearest_guess_seconds, seconds);
}

static bool can_afford(enum motive motive, double seconds) {
  const double dearest_guesses = motive == MOTIVE_GUESS ? -1 : motive == MOTIVE_RENEWAL;
  for (size_t i = 0; i < COUNT_OF(spent_seconds); i++) seconds -= spent_seconds[i];
  return spent_seconds[motive] + dearest_guesses * dearest_guess_seconds <=
         FREE_SECONDS[motive] + SHARE_OF_OWN_TIME * seconds;
}

/* Launches 1, 2, 8, 32 and so on. */
static uint64_t next_after(uint64_t launches) { return launches == 1 ? 2 : 4 * launches; }

/* A program may queue all its launches before the first has ended. */
bool choice_count_launch(struct launch_shape *shape, double seconds) {
  shape->kernel->launched_shapes += !shape->launches++;
  if (!shape->kernel->is_wanted || shape->launches < MAX(shape->next_look, 2)) return false;
  shape->next_look = next_after(shape->launches);
  return !*shape->kept.marker.name && 4 * shape->timed_launches < shape->launches &&
         can_afford(MOTIVE_LOOK, seconds);
}

static double threads_of(const struct launch_shape *shape) {
  double threads = 1;
  for (size_t d = 0; d < 3; d++)
    threads *= (double)shape->extents.grid[d] * shape->extents.block[d];
  return threads;
}

static bool is_needed(const struct launch_shape *shape) {
  const struct kernel *kernel = shape->kernel;
  const struct launch_shape *kept = kernel_main_kept(kernel);
  if (!kept && tally_has_names()) return true;
  return kernel_may_have(kernel, LEAST_SHARE) &&
         2 * shape->nanoseconds >= kernel->heaviest_nanoseconds &&
         (double)shape->nanoseconds > CLEAR_LEAD * (kept ? (double)kept->nanoseconds : 0);
}

static bool is_promising(const struct launch_shape *shape) {
  const struct kernel *kernel = shape->kernel;
  const size_t rank = kernel->launched_shapes;
  if (shape->launches > 1) return !kernel->kept_count && kernel_may_have(kernel, LEAST_MINOR_SHARE);
  return rank <= FIRST_SHAPES || threads_of(shape) > 2 * kernel->most_threads ||
         ((rank & (rank - 1)) == 0 && kernel_may_have(kernel, LEAST_MINOR_SHARE));
}

/* A capture that changed nothing proves little, so another is worth a guess. */
static enum motive motive_for(const struct launch_shape *shape) {
  if (!*shape->kept.marker.name)
    return is_needed(shape) ? MOTIVE_NEED : is_promising(shape) ? MOTIVE_GUESS : MOTIVE_NONE;
  if (shape != kernel_main_kept(shape->kernel) || !kernel_may_have(shape->kernel, LEAST_SHARE))
    return MOTIVE_NONE;
  return shape->kept.changed_words ? MOTIVE_RENEWAL : MOTIVE_GUESS;
}

enum motive choice_make(struct launch_shape *shape, double seconds) {
  struct kernel *kernel = shape->kernel;
  const enum motive motive =
      kernel->is_wanted && shape->launches >= shape->next_due ? motive_for(shape) : MOTIVE_NONE;
  if (motive == MOTIVE_NONE) return motive;
  if (motive == MOTIVE_NEED || can_afford(motive, seconds)) {
    shape->next_due = next_after(shape->launches);
    kernel->most_threads = fmax(kernel->most_threads, threads_of(shape));
    return motive;
  }
  if (kernel->most_threads == 0 && !kernel->was_put_off) {
    error_format("its time was not known when it ran, and capturing had held the program up for "
                 "long enough; choose it with --kernel");
    store_note_error("refusal", kernel->symbol);
    kernel->was_put_off = true;
  }
  return MOTIVE_NONE;
}
