/* How the processor time and memory of show, merge and opening grow from 0.5 to 5 million trials.
 * It writes synthetic databases in the current directory, and removes them. */
#include "bench/synthetic.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define INPUT "synthetic-input.db"
#define MERGED "synthetic-merged.db"

struct usage {
  double seconds, mebibytes;
};

static struct usage measure(char *const *command) {
  struct rusage used;
  int status;
  const pid_t child = fork();
  if (child == 0) {
    if (freopen("/dev/null", "w", stdout)) execv(command[0], command);
    _exit(EXIT_FAILURE);
  }
  if (child < 0 || wait4(child, &status, 0, &used) < 0 || status != 0) {
    fprintf(stderr, "%s %s failed\n", command[0], command[1]);
    exit(EXIT_FAILURE);
  }
  return (struct usage){(double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                            1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec),
                        (double)used.ru_maxrss / 1024};
}

/* A child starts with its parent's memory, so the parent leaves all work to copies of itself. */
static int work(const char *tunings) {
  long long count;
  must(parse_integer(tunings, "the tunings to write", 0, 100000, &count));
  latune_context *context = bench_context(count ? "" : INPUT, LATUNE_POLICY_DEFAULT);
  if (count) write_database(context->device, INPUT, (int)count);
  const bool failed = !count && !context->winners.count;
  latune_close(context);
  return failed;
}

int main(int argc, char **argv) {
  if (argc == 3 && strcmp(argv[1], "--work") == 0) return work(argv[2]);
  if (argc != 2 || access(INPUT, F_OK) == 0 || access(MERGED, F_OK) == 0)
    must(FAIL(LATUNE_ERROR_ARGUMENT, "usage, in an empty directory: bench_scaling PATH_OF_LATUNE"));
  const char *names[] = {"open", "show", "merge"};
  char *commands[][6] = {{"/proc/self/exe", "--work", "0"},
                         {argv[1], "show", "--db", INPUT},
                         {argv[1], "merge", INPUT, "--db", MERGED}};
  struct usage used[2][COUNT_OF(commands)];
  for (int large = 0; large < 2; large++) {
    measure((char *[]){"/proc/self/exe", "--work", large ? "25000" : "2500", NULL});
    for (size_t i = 0; i < COUNT_OF(commands); i++) used[large][i] = measure(commands[i]);
    if (remove(INPUT) != 0 || remove(MERGED) != 0) return EXIT_FAILURE;
  }
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    printf("%-5s %.3f s to %.3f s (%.1fx), %.0f MiB to %.0f MiB (%.1fx)\n", names[i],
           used[0][i].seconds, used[1][i].seconds, used[1][i].seconds / used[0][i].seconds,
           used[0][i].mebibytes, used[1][i].mebibytes, used[1][i].mebibytes / used[0][i].mebibytes);
  return EXIT_SUCCESS;
}
