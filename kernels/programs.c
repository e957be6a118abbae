#include "kernels/programs.h"

latune_status case_add_programs(const struct device *device, const struct operation_case *c,
                                const struct words *codes, struct program_set *set) {
  const struct code_list offered = case_codes(device, c);
  const struct field_shape shape = case_field_shape(c, 0);
  TRY(program_set_add(set, field_random_program(&shape)));
  for (int which = 0; which < case_operation(c)->link_count; which++)
    TRY(program_set_add(set, gauge_random_program(c->precision, case_link_reals(c, which))));
  for (int step = 0; c->split && step < part_count(c->part >= PART_INTERIOR); step++) {
    struct operation_case companion = *c;
    companion.part = (uint8_t)part_at(c->part >= PART_INTERIOR, step);
    TRY(program_set_add(set, case_program(&companion, 0)));
  }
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
