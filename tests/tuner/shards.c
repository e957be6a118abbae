/* A process's place among a launcher's ranks, from synthetic environments. */
#include "core/base/words.h"
#include "tests/support/support.h"
#include "tuner/sweep/shard.h"

#include <unistd.h>

static struct shard shard_in(const char *settings) {
  struct words words = {0};
  struct shard shard;
  assert_ok(words_split(&words, settings, " "));
  clearenv();
  for (size_t i = 0; i < words.count; i++) putenv(words.items[i]);
  assert_ok(shard_find(NULL, &shard));
  clearenv();
  words_free(&words);
  return shard;
}

static void each_launcher_gives_the_rank_on_the_node(void **state) {
  (void)state;
  const char *const environments[] = {
      "OMPI_COMM_WORLD_RANK=6 OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_LOCAL_RANK=2 SLURM_LOCALID=0",
      "PMI_RANK=6 PMI_SIZE=8 MPI_LOCALRANKID=2", "PMI_RANK=6 PMI_SIZE=8 PMI_LOCAL_RANK=2",
      "PMI_RANK=6 PMI_SIZE=8 PALS_LOCAL_RANKID=2",
      "SLURM_PROCID=6 SLURM_STEP_NUM_TASKS=8 SLURM_LOCALID=2"};
  for (size_t i = 0; i < COUNT_OF(environments); i++) {
    const struct shard shard = shard_in(environments[i]);
    assert_true(shard.index == 6 && shard.count == 8 && shard.local_rank == 2);
  }
}

static void a_task_started_from_an_interactive_shell_is_a_shard(void **state) {
  (void)state;
  char settings[128];
  snprintf(settings, sizeof settings,
           "SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=40000 SLURM_TASK_PID=%d",
           getpid());
  assert_int_equal(shard_in(settings).count, 4);
}

static void a_shell_is_no_shard_under_crays_plug_in_but_a_rank_of_pals_is(void **state) {
  (void)state;
#define SHELL "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=40000 SLURM_TASK_PID=1 "
  const struct shard typed =
      shard_in(SHELL "PALS_RANKID=0 PALS_LOCAL_RANKID=0 PMI_LOCAL_RANK=0 PMI_RANK=0 PMI_SIZE=4");
  assert_true(typed.count == 1 && typed.has_peers);
  assert_int_equal(shard_in(SHELL "PALS_RANKID=1 PMI_LOCAL_RANK=1 PMI_RANK=1 PMI_SIZE=4").index, 1);
  assert_int_equal(shard_in(SHELL "PALS_RANKID=0 PMI_LOCAL_RANK=0 PMI_RANK=0 PMI_SIZE=2").count, 2);
  assert_int_equal(shard_in(SHELL "MPI_LOCALRANKID=0 PMI_RANK=0 PMI_SIZE=4").count, 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_launcher_gives_the_rank_on_the_node),
      cmocka_unit_test(a_shell_is_no_shard_under_crays_plug_in_but_a_rank_of_pals_is),
      cmocka_unit_test(a_task_started_from_an_interactive_shell_is_a_shard)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
