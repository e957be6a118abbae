/* A synthetic stand-in for NVML, for the CPU device. Its power is whatever a kernel last passed to
 * synthetic_draw, and its counter moves every 10 ms. $SYNTHETIC_METER may be "unsupported" or
 * "stuck". Nothing that it says is a measurement. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SUCCESS = 0, NOT_SUPPORTED = 3, NOT_FOUND = 6, POWER_CAP = 4, CAP_WATTS = 650 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static double watts = 100, joules, shown_joules, counted_at, shown_at;

static int is_set_to(const char *manner) {
  const char *value = getenv("SYNTHETIC_METER");
  return value && strcmp(value, manner) == 0;
}

/* Brings the counter up to now, and then changes the power unless `new_watts` is 0. Gives the
 * state. */
struct state {
  double joules, watts;
};
static struct state advance(double new_watts, int is_read) {
  struct timespec time;
  pthread_mutex_lock(&lock);
  clock_gettime(CLOCK_MONOTONIC, &time);
  const double now = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
  if (counted_at > 0) joules += watts * (now - counted_at);
  counted_at = now;
  if (new_watts > 0) watts = new_watts;
  if (is_read && now - shown_at > 0.01) shown_joules = joules, shown_at = now;
  const struct state state = {shown_joules, watts};
  pthread_mutex_unlock(&lock);
  return state;
}

void synthetic_draw(double new_watts) { advance(new_watts, 0); }

int nvmlInit_v2(void) { return SUCCESS; }
int nvmlShutdown(void) { return SUCCESS; }
const char *nvmlErrorString(int result) {
  return result == NOT_FOUND ? "Not Found" : "Not Supported";
}

int nvmlDeviceGetHandleByUUID(const char *uuid, void **card) {
  *card = &lock;
  return strcmp(uuid, "cpu") == 0 ? SUCCESS : NOT_FOUND;
}

int nvmlDeviceGetTotalEnergyConsumption(void *card, unsigned long long *millijoules) {
  (void)card;
  *millijoules = is_set_to("stuck") ? 0 : (unsigned long long)(1e3 * advance(0, 1).joules);
  return is_set_to("unsupported") ? NOT_SUPPORTED : SUCCESS;
}

int nvmlDeviceGetClockInfo(void *card, int domain, unsigned *mhz) {
  (void)card;
  *mhz = 1234;
  return domain == 1 ? SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetTemperature(void *card, int sensor, unsigned *celsius) {
  (void)card;
  *celsius = 56;
  return sensor == 0 ? SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *card, unsigned long long *reasons) {
  (void)card;
  *reasons = advance(0, 0).watts > CAP_WATTS ? POWER_CAP : 0;
  return SUCCESS;
}
