#include "tuner/measure/cupti/selection.h"

#include "core/device/metrics.h"

/* RTX 50 cards have these names for two of the usual counters. Runs store the usual names. */
static const char *const other_names[][2] = {{"dram__bytes_read.sum", "dram__bytes_op_read.sum"},
                                             {"dram__bytes_write.sum", "dram__bytes_op_write.sum"}};

/* A refusal spoils the host object, so it is then made again with the counters so far. */
static latune_status try_adding(struct cupti_host *host, const struct words *added,
                                const char *name, bool *accepted) {
  *accepted = cupti_host_add(host, name) == CUPTI_SUCCESS;
  if (*accepted) return LATUNE_OK;
  cupti_host_close(host);
  CUptiResult result = cupti_host_open(host);
  for (size_t i = 0; result == CUPTI_SUCCESS && i < added->count; i++)
    result = cupti_host_add(host, added->items[i]);
  return result == CUPTI_SUCCESS ? LATUNE_OK
                                 : FAIL(LATUNE_ERROR_UNAVAILABLE,
                                        "CUPTI gave error %d after refusing %s", (int)result, name);
}

latune_status counters_select(struct cupti_host *host, const struct words *wanted,
                              struct counter_selection *selection) {
  struct words *spellings = &selection->spellings;
  TRY(NEW(selection->places, wanted->count));
  for (size_t i = 0; i < wanted->count; i++) {
    const char *name = wanted->items[i];
    bool accepted;
    TRY(try_adding(host, spellings, name, &accepted));
    for (size_t row = 0; !accepted && row < COUNT_OF(other_names); row++)
      if (strcmp(name, other_names[row][0]) == 0)
        TRY(try_adding(host, spellings, name = other_names[row][1], &accepted));
    if (!accepted) TRY(metric_check_known(wanted->items[i]));
    if (accepted) selection->places[spellings->count] = i;
    TRY(accepted ? words_add(spellings, name) : words_add(&selection->missing, wanted->items[i]));
  }
  return LATUNE_OK;
}

void counter_selection_free(struct counter_selection *selection) {
  words_free(&selection->spellings);
  words_free(&selection->missing);
  free(selection->places);
  *selection = (struct counter_selection){0};
}
