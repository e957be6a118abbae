#include "api/builtin/tunable.h"

#include "core/types/objective.h"
#include "kernels/operands.h"
#include "kernels/sums.h"

static latune_status load_target(struct builtin *builtin, int code) {
  if (builtin->targets[code].function) return LATUNE_OK;
  return case_target(builtin->tunable.device, &builtin->c, code, &builtin->targets[code]);
}

static latune_status make(struct tunable *tunable, size_t point, struct candidate *candidate) {
  struct builtin *builtin = (struct builtin *)tunable;
  struct launch_rule rule;
  TRY(launch_space_rule(&tunable->space, &builtin->codes, point, &rule));
  TRY(load_target(builtin, rule.code));
  return rule_resolve(tunable->device, builtin->targets[rule.code], rule, &candidate->launch);
}

static latune_status enqueue(const struct rig *rig, const struct candidate *candidate) {
  struct builtin *builtin = rig->state;
  return operation_enqueue(rig->device, &candidate->launch, builtin->outgrows_cache,
                           &builtin->arguments);
}

static latune_status find_default(struct tunable *tunable) {
  struct builtin *builtin = (struct builtin *)tunable;
  TRY(load_target(builtin, 0));
  return launch_space_intern(&tunable->space, &builtin->codes,
                             rule_default(tunable->device, builtin->targets[0]),
                             &tunable->default_point);
}

static latune_status list_points(struct tunable *tunable) {
  struct builtin *builtin = (struct builtin *)tunable;
  struct space *space = &tunable->space;
  const struct knob *code_knob = &space->knobs[space_find_role(space, KNOB_CODE)];
  if (space->searched) return LATUNE_OK;
  space->point_count = 0; /* stored winners that were passed over are not to be searched */
  for (int code = 0, next = 0; (size_t)next < code_knob->searched; code++) {
    if (strcmp(builtin->codes.names[code], code_knob->values[next].label) != 0) continue;
    next++;
    TRY(load_target(builtin, code));
    TRY(launch_space_fill(tunable->device, builtin->targets[code], &builtin->codes, code, space));
  }

  if (!code_knob->searched)
    return FAIL(LATUNE_ERROR_ARGUMENT, "the space is empty: it has none of the chosen code "
                                       "variants here; `latune list codes` shows them");
  if (!space->searched)
    return FAIL(LATUNE_ERROR_ARGUMENT, "the space is empty: the chosen blocks need more registers "
                                       "than an SM has; include smaller ones, such as 128");
  return find_default(tunable);
}

latune_status builtin_outline(struct device *device, const struct operation_case *c,
                              const struct launch_choices *choices, bool cold,
                              const char *objective, struct builtin *builtin) {
  static const struct code_methods methods = {find_default, list_points, .make = make};
  const struct case_cost cost = case_cost(c);
  struct tunable *tunable = &builtin->tunable;
  struct space standard = {0};
  *builtin = (struct builtin){
      .c = *c, .codes = case_codes(device, c), .outgrows_cache = case_outgrows_cache(device, c)};
  *tunable = (struct tunable){.device = device,
                              .flops = cost.flops,
                              .bytes = cost.bytes,
                              .footprint_bytes = (double)cost.footprint_bytes,
                              .objective = objective,
                              .methods = &methods};
  TRY(case_key(c, device->model.name, cold, objective, &tunable->key));
  TRY(launch_space_knobs(device, choices, &builtin->codes, &tunable->space));
  TRY(objective_check(objective, &tunable->space, NULL));
  const latune_status status =
      launch_space_knobs(device, &(struct launch_choices){0}, &builtin->codes, &standard);
  tunable->narrowed = status == LATUNE_OK && !space_includes(&tunable->space, &standard);
  space_free(&standard);
  return status;
}

latune_status builtin_describe(struct device *device, const struct operation_case *c,
                               const struct launch_choices *choices, bool cold,
                               const char *objective, struct builtin *builtin) {
  TRY(builtin_outline(device, c, choices, cold, objective, builtin));
  builtin->tunable.source_hash = case_source_hash(device, c);
  return LATUNE_OK;
}

_Static_assert(MAX_RIG_BUFFERS > MAX_FIELDS * MAX_SOURCES, "a call's fields and sums must fit");

/* A view of one parity of a batch has the other parity between its sources. That is not the
 * kernel's to save and restore, since another stream may be writing it. */
static void list_field(struct rig *rig, const struct latune_field *field, bool also_read) {
  const bool has_gaps =
      field->storage.bytes > field->sources * field_source(field, 0)->storage.bytes;
  for (uint32_t source = 0; source < (has_gaps ? field->sources : 1); source++) {
    const struct storage *storage = &(has_gaps ? field_source(field, source) : field)->storage;
    rig->buffers[rig->count++] = (struct rig_buffer){.memory = (char *)storage->records.data,
                                                     .bytes = storage->bytes,
                                                     .role = also_read ? LATUNE_INOUT : LATUNE_OUT};
  }
}

/* An interior or a boundary keeps the other's sites, as if it read them. */
static void list_written(struct rig *rig, const struct operation_call *call,
                         const struct operation_case *c) {
  const struct operation *operation = &operations[call->operation];
  if (c->part == PART_PACK) {
    rig->buffers[rig->count++] =
        (struct rig_buffer){call->halos, case_halo_bytes(c), .role = LATUNE_OUT};
    return;
  }
  for (int f = 0; f < operation->field_count; f++) {
    if (!(operation->written >> f & 1) || !call->fields[f]) continue;
    bool also_read = c->part != PART_WHOLE; /* in this role or another */
    for (int g = 0; g < operation->field_count; g++)
      also_read |= operation->read >> g & 1 && call->fields[g] &&
                   fields_overlap(call->fields[g], call->fields[f]);
    list_field(rig, call->fields[f], also_read);
  }
  const size_t sums = case_sum_count(c);
  if (sums)
    rig->buffers[rig->count++] =
        call->device_result
            ? (struct rig_buffer){(char *)call->device_result, sums * sizeof(double),
                                  .role = LATUNE_OUT}
            : (struct rig_buffer){(char *)call->sums->sent, sums * sizeof *call->sums->sent,
                                  .role = LATUNE_OUT};
}

void builtin_bind(struct builtin *builtin, const struct operation_call *call) {
  builtin->rig =
      (struct rig){builtin->tunable.device, builtin->tunable.key.kernel, .is_borrowed = true,
                   .is_in_place = true,     .enqueue = enqueue,          .state = builtin};
  case_operation(&builtin->c)->family->pack(call, &builtin->c, &builtin->arguments);
  list_written(&builtin->rig, call, &builtin->c);
}

void builtin_free(struct builtin *builtin) {
  key_free(&builtin->tunable.key);
  space_free(&builtin->tunable.space);
}
