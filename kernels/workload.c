#include "kernels/workload.h"

#include <ctype.h>

/* Distinct, so that a mix-up shows; and small, so that repeated launches stay finite. */
static const double scalars[MAX_SCALARS][2] = {{0.625, -0.3}, {-0.45, 0.7}, {0.35, 0.15}};

static latune_status add_field(struct workload *workload, int f, bool awkward) {
  const struct operation_case *c = &workload->c;
  struct field_shape shape = case_field_shape(c, f);
  shape.padding = awkward ? 12 * (uint32_t)(f + 1) : 0;
  if (!c->full && awkward != (case_operation(c)->link_count && f == STENCIL_IN))
    shape.parity = LATUNE_ODD;
  TRY(field_create(workload->device, &shape, NULL, &workload->fields[f]));
  workload->call.fields[f] = workload->fields[f];
  /* Padding reads as NaN, which would show in any result that it entered. */
  const struct storage *storage = &workload->fields[f]->storage;
  return awkward ? workload->device->backend->fill(workload->device, storage->records.data, 0xff,
                                                   storage->bytes)
                 : LATUNE_OK;
}

static latune_status add_links(struct workload *workload, int which, bool awkward) {
  const struct operation_case *c = &workload->c;
  const struct gauge_shape shape = {.lattice = c->lattice,
                                    .precision = c->precision,
                                    .kind = link_kind_of(case_operation(c), which),
                                    .recon = case_link_reals(c, which),
                                    .anisotropy = awkward ? 0.8 : 1,
                                    .antiperiodic = awkward,
                                    .naik = awkward ? -0.75 : 1};
  TRY(gauge_create(workload->device, &shape, &workload->links[which]));
  workload->call.links[which] = workload->links[which];
  return gauge_randomize(workload->links[which], (uint64_t)which);
}

latune_status workload_create(struct device *device, const struct operation_case *c,
                              enum workload_layout layout, struct workload *workload) {
  const struct operation *operation = case_operation(c);
  *workload = (struct workload){
      .device = device, .c = *c, .call = {.operation = c->operation, .dagger = c->dagger}};
  for (int f = 0; f < case_field_count(c); f++)
    TRY(add_field(workload, f, layout == LAYOUT_AWKWARD));
  for (int which = 0; which < operation->link_count; which++)
    TRY(add_links(workload, which, layout == LAYOUT_AWKWARD));
  for (const char *name = operation->scalars; *name; name++) {
    const int index = tolower(*name) - 'a';
    workload->call.scalars[index][0] = scalars[index][0];
    workload->call.scalars[index][1] = isupper(*name) ? scalars[index][1] : 0;
  }
  if (operation->sums) {
    TRY(sum_buffers_create(device, 1, &workload->sums));
    workload->call.sums = &workload->sums;
  }
  return workload_refill(workload);
}

void workload_destroy(struct workload *workload) {
  if (!workload->device) return;
  for (int f = 0; f < MAX_FIELDS; f++) field_destroy(workload->fields[f]);
  for (size_t which = 0; which < COUNT_OF(workload->links); which++)
    gauge_destroy(workload->links[which]);
  sum_buffers_destroy(workload->device, &workload->sums);
  *workload = (struct workload){0};
}

latune_status workload_refill(struct workload *workload) {
  for (int f = 0; f < MAX_FIELDS; f++)
    if (workload->fields[f]) TRY(field_randomize(workload->fields[f], (uint64_t)f + 1));
  return LATUNE_OK;
}

latune_status workload_run(struct workload *workload, struct launch_rule rule,
                           double sums[MAX_SUMS]) {
  struct device *device = workload->device;
  const struct operation *operation = case_operation(&workload->c);
  struct operation_case c;
  struct launch_target target;
  struct launch launch;
  union packed_arguments arguments;
  TRY(operation->family->classify(&workload->call, &c));
  TRY(case_target(device, &c, rule.code, &target));
  rule.block = MIN(rule.block, target.function->max_block);
  TRY(rule_resolve(device, target, rule, &launch));
  operation->family->pack(&workload->call, &c, &arguments);
  sums_expect(&workload->sums, operation->sums);
  TRY(operation_enqueue(device, &launch, true,
                        &arguments)); /* so that checks see both directions */
  if (workload->call.device_result)
    return device_copy_now(device, sums, workload->call.device_result,
                           (size_t)operation->sums * sizeof *sums);
  int64_t limbs[MAX_SUMS * LIMBS];
  TRY(sums_await(device, &workload->sums, operation->sums, limbs));
  sums_round(operation, limbs, case_sites(&c), sums);
  return LATUNE_OK;
}

latune_status case_add_programs(const struct device *device, const struct operation_case *c,
                                const struct words *codes, struct program_set *set) {
  const struct code_list offered = case_codes(device, c);
  const struct field_shape shape = case_field_shape(c, 0);
  TRY(program_set_add(set, field_random_program(&shape)));
  for (int which = 0; which < case_operation(c)->link_count; which++)
    TRY(program_set_add(set, gauge_random_program(c->precision, case_link_reals(c, which))));
  for (size_t code = 0; code < offered.count; code++)
    if (code == 0 || !codes->count || words_contain(codes, offered.names[code]))
      TRY(program_set_add(set, case_program(c, (int)code)));
  return LATUNE_OK;
}

latune_status cases_precompile(struct device *device, const struct operation_case *cases,
                               size_t count, const struct words *codes) {
  latune_status status = LATUNE_OK;
  struct program_set set = {0};
  for (size_t i = 0; i < count && device_is_gpu(device); i++)
    CHECK(case_add_programs(device, &cases[i], codes, &set));
  device->backend->precompile(device, set.programs, set.count);
done:
  program_set_free(&set);
  return status;
}
