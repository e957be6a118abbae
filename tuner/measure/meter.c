#include "tuner/measure/meter.h"

#include "core/base/stopwatch.h"
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

/* The first steps still hold some of what ran before. */
enum { SETTLING_STEPS = 2, MOST_STEPS = 512 };

/* The device idles for microseconds between batches, which is nothing beside this length. */
static const double BATCH_US = 10e3, MOST_LAUNCHES = 1 << 16;
static const double STUCK_SECONDS = 3;

struct step {
  double seconds, joules;
  struct card_state state;
};

/* A reading takes milliseconds, in which a queue of short launches would run dry. So a thread of
 * its own watches the counter. */
struct watch {
  const struct nvml *nvml;
  atomic_bool stop;
  atomic_size_t count;
  struct step steps[MOST_STEPS];
};

static void *watch_counter(void *context) {
  struct watch *watch = context;
  double last = nvml_joules(watch->nvml);
  while (!watch->stop && watch->count < MOST_STEPS) {
    const double before = clock_seconds(), joules = nvml_joules(watch->nvml);
    const double seconds = (before + clock_seconds()) / 2;
    if (joules > last) {
      watch->steps[watch->count] = (struct step){seconds, joules, nvml_state(watch->nvml)};
      watch->count++;
    }
    if (!isnan(joules)) last = joules;
    nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
  }
  return NULL;
}

/* The steps from `first` to before `end` lie within `seconds`, which held that many launches. */
struct window {
  size_t first, end;
  double seconds, launches;
};

/* Runs whole batches, one at least, until the counter has made `wanted` steps in all. */
static latune_status run_until(struct watch *watch, struct timer *timer, struct batch *batch,
                               size_t wanted, struct window *window) {
  const double start = clock_seconds();
  struct stopwatch still = stopwatch_start(STUCK_SECONDS / 4);
  double time_us;
  *window = (struct window){.first = watch->count, .end = watch->count};
  do {
    TRY(timer_launch_freely(timer, batch, &time_us));
    window->launches += batch->launches;
    window->seconds = clock_seconds() - start;
    batch->launches = (int)fmin(ceil(BATCH_US / fmax(time_us, 0.1)), MOST_LAUNCHES);
    stopwatch_read(&still);
    if (watch->count > window->end) window->end = watch->count, still.seconds = 0;
    if (still.seconds > STUCK_SECONDS)
      return FAIL(LATUNE_ERROR_UNAVAILABLE,
                  "energy cannot be measured here: the counter stood still for %g s",
                  STUCK_SECONDS);
  } while (window->end < wanted);
  return LATUNE_OK;
}

static struct energy conclude(const struct step *steps, size_t count, double launch_seconds) {
  const struct step *last = &steps[count - 1];
  struct energy energy = {0};
  double watts[MOST_STEPS], clocks[MOST_STEPS], temperatures[MOST_STEPS];
  for (size_t i = 1; i < count; i++) {
    watts[i - 1] =
        (steps[i].joules - steps[i - 1].joules) / (steps[i].seconds - steps[i - 1].seconds);
    clocks[i - 1] = steps[i].state.clock_mhz, temperatures[i - 1] = steps[i].state.celsius;
    energy.throttled |= steps[i].state.throttled;
  }
  const struct reading power = {(last->joules - steps->joules) / (last->seconds - steps->seconds),
                                reading_of(watts, count - 1).uncertainty};
  energy.readings[QUANTITY_POWER] = power;
  energy.readings[QUANTITY_ENERGY] =
      (struct reading){power.value * launch_seconds, power.uncertainty * launch_seconds};
  energy.readings[QUANTITY_CLOCK] = reading_of(clocks, count - 1);
  energy.readings[QUANTITY_TEMPERATURE] = reading_of(temperatures, count - 1);
  return energy;
}

static latune_status measure(struct watch *watch, struct timer *timer, struct batch batch,
                             int steps, struct energy *energy) {
  struct window window;
  batch.launches = 1, batch.warm_up = false;
  TRY(run_until(watch, timer, &batch, SETTLING_STEPS, &window));
  const size_t wanted = window.end + (size_t)steps + 2;
  if (wanted > MOST_STEPS)
    return FAIL(LATUNE_ERROR_LAUNCH, "one launch takes too long for its energy to be measured");
  TRY(run_until(watch, timer, &batch, wanted, &window));
  *energy = conclude(&watch->steps[window.first], window.end - window.first,
                     window.seconds / window.launches);
  return LATUNE_OK;
}

latune_status meter_check(const struct timer *timer, const struct rig *rig) {
  if (!timer->is_cold && !rig->traits.one_at_a_time) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "energy is measured over launches with nothing between them, so %s",
              timer->is_cold ? "it needs a hot cache"
                             : "the kernel has to be safe on its own output; if it is, say so with "
                               "--repeatable or LATUNE_REPEATABLE");
}

latune_status meter_measure(const struct nvml *nvml, struct timer *timer, struct batch batch,
                            int steps, struct energy *energy) {
  struct watch watch = {.nvml = nvml};
  pthread_t thread;
  if (pthread_create(&thread, NULL, watch_counter, &watch) != 0) return FAIL_MEMORY();
  const latune_status status = measure(&watch, timer, batch, steps, energy);
  watch.stop = true;
  pthread_join(thread, NULL);
  return status;
}
