/* A forked child that uses or closes its parent's context. CUDA does not survive a fork, so this is
 * for the CPU device. */
#include "api/context.h"
#include "kernels/profile.h"
#include "tests/support/summing.h"

#include <omp.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 60 };

/* True in the child, which must end with end_child. The parent waits, and requires its success. */
static bool in_child(void) {
  int result;
  fflush(NULL);
  const pid_t child = fork();
  if (!child) {
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    alarm(HANG_SECONDS);
    return true;
  }
  assert_int_equal(waitpid(child, &result, 0), child);
  require(result == 0, "the child ended with status %#x", result);
  return false;
}

static _Noreturn void end_child(latune_context *context) {
  latune_close(context);
  _exit(warning_count);
}

static double norm_of(latune_context *context, const latune_field *x) {
  double norm;
  assert_ok(latune_norm2(context, x, &norm));
  return norm;
}

static void a_child_gets_its_parents_answers_from_an_old_context_or_a_new(void **state) {
  (void)state;
  latune_context *context = open_context(LATUNE_POLICY_DEFAULT);
  const latune_field *x = random_field(context, 8, 1);
  const double norm = norm_of(context, x);
  if (in_child()) {
    assert_true(norm_of(context, x) == norm);
    latune_close(context);
    context = open_context(LATUNE_POLICY_DEFAULT);
    assert_true(norm_of(context, random_field(context, 8, 1)) == norm);
    end_child(context);
  }
  assert_true(norm_of(context, x) == norm);
  latune_close(context);
}

static void what_a_child_times_with_one_thread_is_not_stored(void **state) {
  (void)state;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_field *x = random_field(context, 4, 1);
  norm_of(context, x);
  if (in_child()) {
    assert_ok(latune_ax(context, 2, x));
    assert_int_equal(info_of(context).origin, LATUNE_ORIGIN_TUNED);
    end_child(context);
  }
  latune_close(context);
  assert_int_equal(run_sql("SELECT count(*) FROM run"), 1);
}

static void each_call_is_in_the_profile_once(void **state) {
  (void)state;
  struct profile profile = {0};
  setenv("LATUNE_PROFILE", "keys", 1);
  latune_context *context = open_context(LATUNE_POLICY_DEFAULT);
  unsetenv("LATUNE_PROFILE");
  const latune_field *x = random_field(context, 2, 1);
  for (int i = 0; i < 10; i++) norm_of(context, x);
  if (in_child()) end_child(context);
  assert_int_equal(access("keys", F_OK), -1);
  if (in_child()) {
    for (int i = 0; i < 3; i++) norm_of(context, x);
    end_child(context);
  }
  latune_close(context);
  assert_ok(profile_read("keys", &profile));
  assert_int_equal(profile.count, 1);
  assert_int_equal(profile.entries[0].calls, 13);
  free(profile.entries);
}

static void a_child_has_its_own_worker_and_leaves_its_parents_alone(void **state) {
  (void)state;
  struct summing summing;
  write_sum_source();
  summing_open(&summing, LATUNE_POLICY_TUNE, sum_options(SUM_VALUES));
  summing_launch(&summing, 512);
  struct worker *worker = &summing.context->runtime.worker;
  const pid_t parents = worker->process;
  bool fresh;
  assert_true(parents);
  if (in_child()) end_child(summing.context);
  assert_int_equal(send(worker->channel, "", 0, MSG_NOSIGNAL), 0); /* it is not shut down */
  if (in_child()) {
    assert_ok(worker_ensure(worker, &fresh));
    assert_true(fresh && worker->process != parents);
    worker_stop(worker);
    summing_launch(&summing, 256);
    assert_true(worker->process && worker->process != parents);
    end_child(summing.context);
  }
  summing_launch(&summing, 128);
  summing_close(&summing);
  assert_int_equal(warning_count, 0);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_child_gets_its_parents_answers_from_an_old_context_or_a_new),
      SCRATCH_TEST(what_a_child_times_with_one_thread_is_not_stored),
      SCRATCH_TEST(each_call_is_in_the_profile_once),
      SCRATCH_TEST(a_child_has_its_own_worker_and_leaves_its_parents_alone)};
  (void)argc;
  omp_set_num_threads(2);
  open_test_device(2, (char *[]){argv[0], "cpu"});
  return close_test_device(cmocka_run_group_tests(tests, NULL, NULL));
}
