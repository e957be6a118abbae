/* Advice for people to read. */
#include "cli/advise/code_text.h"
#include "cli/advise/names.h"
#include "cli/advise/output.h"
#include "cli/common/messages.h"
#include "cli/common/table.h"
#include "core/device/metrics.h"

enum { MOST_ROWS = 20, PLAIN_SHARED_BYTES = 48 << 10 };

/* A counter is shown if it changed by this factor. */
static const double TELLING_RATIO = 1.1;

static const char *format_seconds(double seconds, char text[24]) {
  const int unit = (seconds < 0.9995) + (seconds < 0.9995e-3);
  snprintf(text, 24, seconds < 999 ? "%.3g %s" : "%.0f %s", seconds * pow(1e3, unit),
           (const char *[]){"s", "ms", "us"}[unit]);
  return text;
}

static const char *format_extents(const unsigned extents[3], char text[40]) {
  snprintf(text, 40,
           extents[2] > 1   ? "%ux%ux%u"
           : extents[1] > 1 ? "%ux%u"
                            : "%u",
           extents[0], extents[1], extents[2]);
  return text;
}

static void add_row(struct table *table, const struct recording *recording,
                    const struct recorded_kernel *kernel) {
  char text[40], name[TABLE_NAME_BYTES];
  table_number(table, 1, 100 * kernel->seconds / recording->seconds, "%");
  table_cell(table, "%s", format_seconds(kernel->seconds, text));
  table_number(table, 0, kernel->launches, "");
  table_cell(table, "%s", format_extents(kernel->shapes->grid, text));
  table_cell(table, "%s", format_extents(kernel->shapes->block, text));
  table_cell(table, "%.0zu", kernel->shape_count - 1);
  table_cell(table, "%s", table_name(recording, kernel, name));
}

static latune_status print_times(FILE *file, const struct advice_list *list) {
  const struct recording *recording = list->recording;
  struct table table = {.alignment = "rrrrrrl"};
  char wall[24], busy[24];
  size_t rows = 0;
  fprintf(
      file,
      "latune: the program ran for %s with capturing; its %.0f launch%s took %s on the GPU.\n\n",
      format_seconds(list->program_seconds, wall), recording->launches,
      recording->launches == 1 ? "" : "es", format_seconds(recording->seconds, busy));
  table_headings(&table, "share,time,launches,grid,block,other shapes,kernel");
  for (; rows < MIN(recording->kernel_count, MAX(MOST_ROWS, list->count)) &&
         recording->kernels[rows].shape_count;
       rows++)
    add_row(&table, recording, &recording->kernels[rows]);
  TRY(table_write(&table, file));
  if (rows < recording->kernel_count && recording->kernels[rows].shape_count)
    fprintf(file, "and %zu more kernels, which --format json lists\n",
            recording->kernel_count - rows);
  return LATUNE_OK;
}

static void print_launch(FILE *file, const char *label, const struct launch *launch,
                         double time_us) {
  char time[24];
  fprintf(file, "  %-7s %7s  <<<dim3(%u, %u, %u), dim3(%u, %u, %u), %u>>>", label,
          format_seconds(1e-6 * time_us, time), launch->grid[0], launch->grid[1], launch->grid[2],
          launch->block[0], launch->block[1], launch->block[2], launch->shared_bytes);
  if (launch->carveout_percent != CARVEOUT_AUTOMATIC)
    fprintf(file, ", carve-out %d%%", launch->carveout_percent);
  fputc('\n', file);
}

static void print_edits(FILE *file, const struct advice *advice) {
  const struct launch *present = &advice->present.launch, *best = &advice->best.launch;
  const size_t shared_bytes =
      best->shared_bytes + (size_t)advice->run.trials[advice->run.winner].code.static_shared_bytes;
  if (best->shared_bytes != present->shared_bytes)
    fputs("  The added shared memory goes unused: it keeps fewer blocks on an SM at once.\n", file);
  if (best->shared_bytes != present->shared_bytes && shared_bytes > PLAIN_SHARED_BYTES)
    fprintf(file,
            "  First call cudaFuncSetAttribute(kernel, "
            "cudaFuncAttributeMaxDynamicSharedMemorySize, %u).\n",
            best->shared_bytes);
  if (best->carveout_percent != present->carveout_percent)
    fprintf(file,
            "  First call cudaFuncSetAttribute(kernel, "
            "cudaFuncAttributePreferredSharedMemoryCarveout, %d).\n",
            best->carveout_percent);
}

static void print_counters(FILE *file, const struct run *run) {
  size_t shown = 0;
  for (size_t i = 0; i < run->metric_names.count; i++) {
    const char *name = run->metric_names.items[i];
    const double now = run_metric(run, run->default_trial, name),
                 then = run_metric(run, run->winner, name);
    if (!(fmax(now, then) > TELLING_RATIO * fmin(now, then))) continue;
    fprintf(file, "%s    %s: %.3g -> %.3g\n", shown++ ? "" : "  What changes:\n",
            metric_description(name), now, then);
  }
  if (!shown)
    fputs(run->metric_count ? "  No counter changes by a tenth.\n"
                            : "  No counters were read, so the cause is not known.\n",
          file);
}

static void print_doubts(FILE *file, const struct advice *advice) {
  static const double TELLING_SHARE = 0.1, UNLIKE_RATIO = 1.5, UNLIKE_US = 3;
  const double usual_us = advice->usual_us, present_us = advice->gain.present_us;
  char usual[24];
  if (advice->alike.overlapped_seconds > TELLING_SHARE * advice->alike.seconds)
    fprintf(file, "  That leaves out the %.0f%% of their time in which other launches run too.\n",
            100 * advice->alike.overlapped_seconds / advice->alike.seconds);
  if (usual_us > 0 &&
      fmax(usual_us, present_us) > UNLIKE_RATIO * fmin(usual_us, present_us) + UNLIKE_US)
    fprintf(
        file,
        "  In the program this launch takes %s on average, so it may gain more or less there.\n",
        format_seconds(1e-6 * usual_us, usual));
}

static void print_gain(FILE *file, const struct advice *advice) {
  char saved[24];
  print_launch(file, "better", &advice->best.launch, advice->gain.best_us);
  print_edits(file, advice);
  print_parts(file, advice);
  if (advice->alike.launches > 0)
    fprintf(file,
            "  If its %.0f launch%s with this block gain%s as much, that saves %s: %.2fx on all "
            "GPU time.\n",
            advice->alike.launches, advice->alike.launches == 1 ? "" : "es",
            advice->alike.launches == 1 ? "s" : "", format_seconds(advice->saved_seconds, saved),
            advice->program_gain);
  print_doubts(file, advice);
  print_counters(file, &advice->run);
}

static void print_findings(FILE *file, const struct advice *advice) {
  static const char *const findings[] = {
      [BLOCK_MATTERS] =
          "It depends on its block size: other blocks gave another output, or failed.",
      [BLOCK_HAS_SHARED] =
          "It is taken to depend on its block size, since it uses shared memory or a cluster.",
      [BLOCK_IS_UNPROVEN] =
          "Its block was kept: this launch changes too little to show that another is right."};
  const struct freedom *freedom = &advice->freedom;
  const struct launch *present = &advice->present.launch;
  size_t failed = 0;
  for (size_t i = 0; i < advice->run.trial_count; i++)
    failed += advice->run.trials[i].status != TRIAL_OK &&
              advice->run.trials[i].status != TRIAL_LAUNCH_FAILED;
  if (freedom->finding != BLOCK_IS_FREE) fprintf(file, "  %s\n", findings[freedom->finding]);
  for (size_t d = 0; d < 3 && freedom->finding == BLOCK_IS_FREE; d++)
    if (!freedom->may.change_block[d] && (size_t)present->grid[d] * present->block[d] > 1)
      fprintf(file, "  It depends on its block size along %c, which was kept.\n", (int)('x' + d));
  if (advice->bottleneck.kind == BOTTLENECK_BLOCKS && !advice->gain.is_worthwhile &&
      !freedom->may.have_any_grid)
    fputs("  Its number of threads was kept, since no other was shown to be right.\n", file);
  if (failed)
    fprintf(file,
            "  %zu of %zu launches gave another output or failed, so not every shape is right.\n",
            failed, advice->run.trial_count);
  if (advice->deviation > 0)
    fprintf(file,
            "  Its reals differ from the program's by up to %.1g of their size, as rounding may.\n",
            advice->deviation);
}

static void print_line(FILE *file, const char *start, const char *text) {
  fputs(start, file);
  print_plain(file, text, false);
  fputc('\n', file);
}

static void print_kernel(FILE *file, const struct advice *advice) {
  print_line(file, "\n", advice->kernel->signature.name);
  if (advice->refusal) {
    print_line(file, "  Not tuned: ", advice->refusal);
    return;
  }
  if (advice->gain.is_worthwhile)
    fprintf(file, "  %s is %.2f +- %.2f times as fast.\n",
            !parts_change_code(&advice->parts) ? "Another launch"
            : advice->parts.has[PART_LAUNCH]   ? "Other code with another launch"
                                               : "Other code",
            advice->gain.ratio, ceil(100 * advice->gain.uncertainty) / 100);
  else if (advice->code.tried)
    fprintf(file,
            "  Nothing to gain: none of %zu other launches and %zu variant%s of its code is "
            "clearly faster.\n",
            advice->run.trial_count - 1, advice->code.tried, advice->code.tried == 1 ? "" : "s");
  else
    fprintf(file, "  Nothing to gain: none of %zu other launches is clearly faster.\n",
            advice->run.trial_count - 1);
  print_launch(file, "present", &advice->present.launch, advice->gain.present_us);
  if (advice->gain.is_worthwhile) print_gain(file, advice);
  if (!advice->gain.is_worthwhile) print_bottleneck(file, advice->bottleneck);
  print_findings(file, advice);
  print_code_findings(file, &advice->code);
  if (advice->rejection) print_line(file, "  Rejected: ", advice->rejection);
  if (advice->saved) print_line(file, "  Saved as ", advice->saved);
  if (advice->unsaved) print_line(file, "  Not saved: ", advice->unsaved);
}

latune_status print_advice(FILE *file, const struct advice_list *list) {
  size_t tuned = 0, worthwhile = 0;
  if (!list->recording->kernel_count) {
    fputs("latune: no kernel was seen to run, so there is nothing to advise on.\n", file);
    return LATUNE_OK;
  }
  if (list->recording->launches > 0) TRY(print_times(file, list));
  for (size_t i = 0; i < list->count; i++) {
    print_kernel(file, &list->items[i]);
    tuned += !list->items[i].refusal, worthwhile += list->items[i].gain.is_worthwhile;
  }
  if (list->stopped) print_line(file, "\nThis advice is incomplete: ", list->stopped);
  if (worthwhile)
    fprintf(file,
            "\nTogether: %.2fx on all GPU time. Each launch was checked on one input of this run, "
            "and at its size only,\nso run the program's own tests after the change.\n",
            total_gain(list));
  else
    fputs(tuned ? "\nThere is nothing to gain from other launches of the kernels that were tuned.\n"
                : "\nNo kernel was tuned.\n",
          file);
  return LATUNE_OK;
}
