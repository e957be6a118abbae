#include "advise/schedule.h"

#include <math.h>

/* For the program and the tuning together, and for the tuning at least. The last kernel may
 * overrun this. */
static const double WHOLE_SECONDS = 40, LEAST_TUNING_SECONDS = 20;

/* So much of that is not planned for, so that a stall costs counters and not kernels. A disk that
 * is writing the captures can hold up the database for seconds. */
static const double RESERVE_SECONDS = 6;

/* A search that is shorter than this tries too little. */
static const double LEAST_SEARCH_SECONDS = 0.3;

/* The searches keep this share of the time even if the least kernels then go without. */
static const double LEAST_SEARCH_SHARE = 0.25;

/* It stands for the fixed cost of one more kernel, so that there is a mean before any is done. */
static const double USUAL_FIXED_SECONDS = 0.5;

/* A longer kernel has more to gain, but its candidates are no more in number. One that lost its
 * time counts as short. */
static double weight_of(double kernel_seconds) { return sqrt(fmax(kernel_seconds, 1e-6)); }

struct schedule schedule_after(double program_seconds) {
  return (struct schedule){.seconds_left =
                               fmax(WHOLE_SECONDS - program_seconds, LEAST_TUNING_SECONDS) -
                               RESERVE_SECONDS};
}

void schedule_add(struct schedule *schedule, double kernel_seconds) {
  schedule->weight_left += weight_of(kernel_seconds);
  schedule->kernels_left++;
}

struct allowance schedule_turn(struct schedule *schedule, double kernel_seconds) {
  const double left = schedule->seconds_left, weight = weight_of(kernel_seconds);
  const double fixed =
      (schedule->fixed_seconds + USUAL_FIXED_SECONDS) / (double)(schedule->kernels_done + 1);
  const double spare =
      fmax(left - fixed * (double)schedule->kernels_left, LEAST_SEARCH_SHARE * left);
  const double share = spare * weight / fmax(schedule->weight_left, weight);
  schedule->weight_left -= weight;
  schedule->kernels_left--;
  return (struct allowance){fmax(share, LEAST_SEARCH_SECONDS),
                            schedule->kernels_done ? left + RESERVE_SECONDS : INFINITY,
                            share < LEAST_SEARCH_SECONDS};
}

void schedule_charge(struct schedule *schedule, double seconds, double search_seconds) {
  schedule->seconds_left -= seconds;
  schedule->fixed_seconds += fmax(seconds - search_seconds, 0);
  schedule->kernels_done++;
}
