/* What the benchmarks share. */
#pragma once

#include "api/context.h"
#include "core/base/statistics.h"

static inline void must(latune_status status) {
  if (status == LATUNE_OK) return;
  fprintf(stderr, "%s\n", error_message());
  exit(EXIT_FAILURE);
}

/* A context on the automatic device, which is left current as an application's would be. */
static inline latune_context *bench_context(const char *database, latune_policy policy) {
  latune_options options = LATUNE_OPTIONS_INIT;
  latune_context *context;
  bool switched;
  options.database = database;
  options.policy = policy;
  must(latune_open(&options, &context));
  must(context->device->backend->enter(context->device, &switched));
  return context;
}
