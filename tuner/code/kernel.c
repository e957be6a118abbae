#include "tuner/code/kernel.h"

#include "core/base/source_hash.h"
#include "core/problem/identity.h"
#include "core/problem/knobs.h"

latune_status kernel_list_points(struct tunable *tunable) {
  struct user_kernel *kernel = kernel_of(tunable);
  struct space *space = &tunable->space, listed = *space;
  size_t count, default_point = 0;
  if (kernel->enumerated) return LATUNE_OK;
  listed.points = NULL, listed.point_count = 0;
  listed.hinted = NULL, listed.hinted_count = 0;
  latune_status status = shape_enumerate(&kernel->shape, kernel->progress, &listed, &count);
  if (status == LATUNE_OK)
    status =
        space_intern_point(&listed, space_point(space, tunable->default_point), 0, &default_point);
  free(status == LATUNE_OK ? space->points : listed.points);
  TRY(status);
  free(space->hinted);
  *space = listed;
  tunable->default_point = default_point;
  kernel->enumerated = true;
  return LATUNE_OK;
}

/* The reference kernel is compiled with the default's knobs, but with its own block. */
static latune_status move_to_reference(struct shape *shape, struct launch *launch) {
  struct scope *scope = &shape->scope;
  TRY(shape_reference_launch(shape, launch));
  for (size_t k = 0; k < scope->knob_count + 3; k++)
    for (size_t d = 0; d < 3; d++)
      if (strcmp(scope->variables[k].name, block_names[d]) == 0 ||
          strcmp(scope->variables[k].name, kernel_tuner_block_names[d]) == 0)
        scope->variables[k].value = INTEGER_VALUE(launch->block[d]);
  return LATUNE_OK;
}

latune_status kernel_launch_at(struct user_kernel *kernel, size_t point, struct launch *launch) {
  const struct tunable *tunable = &kernel->tunable;
  const bool is_reference = point == REFERENCE_POINT;
  TRY(shape_launch(&kernel->shape,
                   space_point(&tunable->space, is_reference ? tunable->default_point : point),
                   tunable->device->model.processors, launch));
  return is_reference ? move_to_reference(&kernel->shape, launch) : LATUNE_OK;
}

latune_status kernel_plain_usage(struct tunable *tunable, size_t point, struct usage *usage) {
  TRY(kernel_launch_at(kernel_of(tunable), point, &usage->launch));
  return text_set(&usage->kernel, tunable->key.kernel);
}

static latune_status check_limits(const struct device *device, const struct binary *binary,
                                  const struct launch *launch) {
  const size_t shared_bytes = (size_t)binary->facts.static_shared_bytes + launch->shared_bytes;
  if (binary->max_block &&
      launch->block[0] * launch->block[1] * launch->block[2] > (unsigned)binary->max_block)
    return FAIL(
        LATUNE_ERROR_LAUNCH,
        "with %d registers and its launch bounds, it can have at most %d threads in a block",
        binary->facts.registers, binary->max_block);
  if (device_is_gpu(device) && shared_bytes > device->shared_bytes_per_block)
    return FAIL(LATUNE_ERROR_LAUNCH, "it needs %zu bytes of shared memory, and a block can have %u",
                shared_bytes, device->shared_bytes_per_block);
  return LATUNE_OK;
}

latune_status kernel_complete(const struct user_kernel *kernel, struct candidate *candidate) {
  const struct launch *launch = &candidate->launch;
  const unsigned numbers[] = {launch->shared_bytes, (unsigned)launch->carveout_percent};
  uint64_t hash = hash_text(candidate->binary->facts.code_hash, candidate->binary->entry);
  if (problem_has_grid(&kernel->problem))
    hash = hash_bytes(hash, launch->block, sizeof launch->block);
  hash = hash_bytes(hash, launch->grid, sizeof launch->grid);
  hash = hash_bytes(hash, launch->cluster, sizeof launch->cluster);
  hash = hash_bytes(hash, candidate->tiles, kernel->shape.tiles.count * sizeof *candidate->tiles);
  candidate->identity = hash_bytes(hash, numbers, sizeof numbers);
  return check_limits(kernel->tunable.device, candidate->binary, launch);
}

uint64_t hash_source(uint64_t hash, const char *text, const struct binary *binary) {
  hash = hash_lines(hash, text ? text : "");
  hash = hash_bytes(hash, &binary->facts.source_hash, sizeof binary->facts.source_hash);
  return hash_bytes(hash, &binary->compiler_major, sizeof binary->compiler_major);
}

latune_status kernel_set_source_hash(struct user_kernel *kernel, uint64_t hash) {
  TRY(problem_hash_settings(&kernel->problem, &hash));
  kernel->tunable.source_hash = hash;
  return LATUNE_OK;
}
