/* How the processor time and memory of show, merge and opening grow from 0.5 to 5 million trials.
 * It writes synthetic databases in the current directory, and removes them. */
#include "bench/synthetic.h"
#include "core/base/parsing.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define SMALL "synthetic-small.db"
#define LARGE "synthetic-large.db"
#define MERGED "synthetic-merged.db"

enum { MOST_ROUNDS = 21 };

struct spending {
  double seconds, mebibytes;
};

static struct spending measure(char *const *command) {
  struct rusage used;
  int status;
  fflush(stdout); /* or the child would print it again */
  const pid_t child = fork();
  if (child == 0) {
    if (freopen("/dev/null", "w", stdout)) execv(command[0], command);
    _exit(EXIT_FAILURE);
  }
  if (child < 0 || wait4(child, &status, 0, &used) < 0 || status != 0) {
    fprintf(stderr, "%s %s failed\n", command[0], command[1]);
    exit(EXIT_FAILURE);
  }
  return (struct spending){(double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                               1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec),
                           (double)used.ru_maxrss / 1024};
}

/* A child starts with its parent's memory, so the parent leaves all work to copies of itself. */
static int work(const char *tunings, const char *path) {
  long long count;
  must(parse_integer(tunings, "the tunings to write", 0, 100000, &count));
  latune_context *context = bench_context(count ? "" : path, LATUNE_POLICY_DEFAULT);
  if (count) write_database(context->device, path, (int)count);
  const bool failed =
      !count && !winner_next(&(struct winner_walk){.list = &context->runtime.winners});
  latune_close(context);
  return failed;
}

/* Runs a command on the two databases in turns. Its fourth word is left for the database. */
static void compare(const char *name, char **command, size_t rounds) {
  double seconds[2][MOST_ROUNDS], mebibytes[2] = {0};
  for (size_t i = 0; i < 2 * rounds; i++) {
    command[3] = i % 2 ? LARGE : SMALL;
    const struct spending used = measure(command);
    seconds[i % 2][i / 2] = used.seconds;
    mebibytes[i % 2] = MAX(mebibytes[i % 2], used.mebibytes);
    if (access(MERGED, F_OK) == 0 && remove(MERGED) != 0) exit(EXIT_FAILURE);
  }
  const double small = summarize(seconds[0], rounds).median,
               large = summarize(seconds[1], rounds).median;
  printf("%-5s %.3f s to %.3f s (%.1fx), %.0f MiB to %.0f MiB (%.1fx)\n", name, small, large,
         large / small, mebibytes[0], mebibytes[1], mebibytes[1] / mebibytes[0]);
}

int main(int argc, char **argv) {
  if (argc == 4 && strcmp(argv[1], "--work") == 0) return work(argv[2], argv[3]);
  if (argc != 2 || access(SMALL, F_OK) == 0 || access(LARGE, F_OK) == 0 ||
      access(MERGED, F_OK) == 0)
    must(FAIL(LATUNE_ERROR_ARGUMENT, "usage, in an empty directory: bench_scaling PATH_OF_LATUNE"));
  measure((char *[]){"/proc/self/exe", "--work", "2500", SMALL, NULL});
  measure((char *[]){"/proc/self/exe", "--work", "25000", LARGE, NULL});
  compare("open", (char *[5]){"/proc/self/exe", "--work", "0"}, MOST_ROUNDS);
  compare("show", (char *[5]){argv[1], "show", "--db"}, MOST_ROUNDS);
  compare("merge", (char *[5]){argv[1], "merge", "--db=" MERGED}, 3);
  return remove(SMALL) != 0 || remove(LARGE) != 0;
}
