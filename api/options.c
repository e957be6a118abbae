#include "api/options.h"

#include "core/base/parsing.h"
#include "core/base/sized.h"
#include "core/device/device.h"

const char *setting(const char *variable) {
  const char *value = getenv(variable);
  return value && *value ? value : NULL;
}

latune_status read_ranks(const latune_ranks *given, latune_ranks *ranks) {
  TRY(read_sized(given, ranks, "latune_ranks"));
  if (ranks->rank < 0 || ranks->rank >= ranks->count)
    return FAIL(LATUNE_ERROR_ARGUMENT, "there is no rank %d among %d", ranks->rank, ranks->count);
  if (ranks->count > 1 && (!ranks->sum || !ranks->broadcast))
    return FAIL(LATUNE_ERROR_ARGUMENT, "several ranks need both a sum and a broadcast callback");
  return LATUNE_OK;
}

latune_status complete_options(latune_options *options) {
  static const char *const policies[] = {"tune", "nearest", "default", "error"};
  const char *policy = setting("LATUNE_POLICY"), *device = setting("LATUNE_DEVICE");
  size_t row = options->policy;
  if (row >= COUNT_OF(policies))
    return FAIL(LATUNE_ERROR_ARGUMENT, "the policy must be one of the LATUNE_POLICY_ values");
  if (!(options->tuning_seconds > 0))
    return FAIL(LATUNE_ERROR_ARGUMENT, "tuning_seconds must be more than 0");
  if (!(options->deadline_seconds >= 0))
    return FAIL(LATUNE_ERROR_ARGUMENT, "deadline_seconds must be 0 or more");
  if (policy) TRY(name_find(NAME_TABLE(policies), "LATUNE_POLICY", policy, &row));
  options->policy = (latune_policy)row;
  if (setting("LATUNE_OBJECTIVE")) options->objective = setting("LATUNE_OBJECTIVE");
  return device && options->device == LATUNE_DEVICE_AUTOMATIC
             ? device_parse(device, &options->device)
             : LATUNE_OK;
}
