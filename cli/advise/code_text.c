#include "cli/advise/code_text.h"

#include "cli/common/messages.h"

const char *limit_attribute(const struct advice *advice, char text[48]) {
  const struct ptx_edit edit = advice->parts.edit;
  *text = '\0';
  if (edit.registers) snprintf(text, 48, "__maxnreg__(%d)", edit.registers);
  if (edit.blocks)
    snprintf(text, 48, "__launch_bounds__(%d, %d)", advice->code.bounded_threads, edit.blocks);
  return text;
}

/* A symbol that is not mangled tells no types. */
bool is_member(const struct advice *advice, const struct ptx_pointer *pointer) {
  const struct signature *signature = &advice->kernel->signature;
  return pointer->at || (pointer->parameter < signature->parameters.count &&
                         !signature_type(signature, pointer->parameter).is_pointer);
}

/* nvcc makes nothing of __restrict__ on a member. */
static void print_read_only(FILE *file, const struct advice *advice) {
  const struct ptx_arguments *all = &advice->code.read_only;
  const struct words *types = &advice->kernel->signature.parameters;
  fputs("Make these read-only, provided that they never overlap what the kernel writes:\n", file);
  for (const struct ptx_pointer *pointer = all->pointers; pointer < all->pointers + all->count;
       pointer++) {
    fprintf(file, "              parameter %zu", pointer->parameter + 1);
    if (is_member(advice, pointer)) {
      fprintf(file, ", the pointer at its byte %zu: read through it with __ldg\n", pointer->at);
      continue;
    }
    if (pointer->parameter < types->count) {
      fputs(", ", file);
      print_plain(file, types->items[pointer->parameter], false);
    }
    fputs(": mark it const __restrict__\n", file);
  }
}

static void print_limit(FILE *file, const struct advice *advice) {
  const struct run *run = &advice->run;
  char attribute[48];
  fprintf(file, "Put %s %s. It then has %d registers; now it has %d.\n",
          limit_attribute(advice, attribute),
          advice->parts.edit.blocks ? "in place of its launch bounds" : "before the kernel's name",
          run->trials[run->winner].code.registers, run->trials[run->default_trial].code.registers);
}

void print_parts(FILE *file, const struct advice *advice) {
  const struct parts *parts = &advice->parts;
  if (!parts_change_code(parts)) return;
  fputs("  What to change, and what each step gains after those above it:\n", file);
  for (enum part part = PART_LAUNCH; part < PART_COUNT; part++) {
    if (!parts->has[part]) continue;
    if (isnan(parts->gains[part]))
      fputs("            ", file);
    else
      fprintf(file, "    %5.2fx  ", parts->gains[part]);
    if (part == PART_LAUNCH) fputs("Use the better launch.\n", file);
    if (part == PART_REBUILD)
      fprintf(file, "Build it with this toolkit and -arch=%s, which gives other code.\n",
              advice->run.model.arch);
    if (part == PART_READ_ONLY) print_read_only(file, advice);
    if (part == PART_REGISTERS) print_limit(file, advice);
  }
}

void print_code_findings(FILE *file, const struct code_findings *findings) {
  if (!findings->untried && !findings->unmarked) return;
  fputs(findings->untried ? "  No other code was tried: " : "  No loads were made read-only: ",
        file);
  print_plain(file, findings->untried ? findings->untried : findings->unmarked, false);
  fputs(".\n", file);
}

void print_bottleneck(FILE *file, struct bottleneck bottleneck) {
  static const char *const causes[] = {
      [BOTTLENECK_START] = "being so short that starting it counts most",
      [BOTTLENECK_BLOCKS] = "having fewer blocks than the GPU has SMs",
      [BOTTLENECK_LATENCY] = "latency"};
  if (bottleneck.kind == BOTTLENECK_UNKNOWN) return;
  if (bottleneck.kind == BOTTLENECK_THROUGHPUT) {
    fprintf(file, "  It is limited by %s throughput, and runs at %.0f%% of that peak.\n",
            bottleneck.unit, bottleneck.percent);
    return;
  }
  fprintf(file, "  It is limited by %s: its busiest unit, %s, runs at %.0f%% of its peak",
          causes[bottleneck.kind], bottleneck.unit, bottleneck.percent);
  if (bottleneck.kind == BOTTLENECK_LATENCY && !isnan(bottleneck.occupancy_percent))
    fprintf(file, ", with %.0f%% occupancy", bottleneck.occupancy_percent);
  fputs(".\n", file);
}
