/* How much slower short launches on the CPU device are beside one busy process for each core. A
 * fair share of the machine would make that about 2. */
#include "bench/bench.h"
#include "core/base/resources.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

static const double SECONDS = 2;

static double launches_per_second(latune_context *context, latune_field *x) {
  const double start = clock_seconds();
  double sum, count = 0;
  while (clock_seconds() - start < SECONDS) {
    must(latune_norm2(context, x, &sum));
    count++;
  }
  return count / SECONDS;
}

static void start_busy_process(void) {
  if (fork() != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (;;) clock_seconds();
}

int main(void) {
  latune_field *x;
  setenv("LATUNE_DEVICE", "cpu", 1);
  latune_context *context = bench_context("", LATUNE_POLICY_DEFAULT);
  must(latune_field_create(context, (latune_lattice){{4, 4, 4, 8}}, LATUNE_WILSON, LATUNE_EVEN,
                           LATUNE_SINGLE, &x));
  must(latune_field_randomize(context, x, 1));
  const double alone = launches_per_second(context, x);
  for (size_t i = granted_cores(); i > 0; i--) start_busy_process();
  const double crowded = launches_per_second(context, x);
  printf("%s: %.0f launches a second alone and %.0f crowded, a ratio of %.1f\n",
         context->device->model.name, alone, crowded, alone / crowded);
  latune_close(context);
}
